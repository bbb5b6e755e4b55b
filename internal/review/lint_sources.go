package review

import (
	"context"

	"github.com/countersign/countersign/internal/review/drift"
	"github.com/countersign/countersign/internal/tree"
)

// lintSources warns of the drift that a tree has already, which holds up no pull request.
func (l *linter) lintSources(ctx context.Context, files tree.Tree) error {
	survey := drift.NewSurvey(files, l.policy, l.contracts)
	for _, f := range l.findings {
		sources, warnings, err := survey.Lint(ctx, f.New)
		if err != nil {
			return err
		}
		f.Sources = sources
		l.found.note(warnings...)
	}
	unknown, err := survey.UnknownEntries(ctx, l.contracts)
	l.found.note(unknown...)
	return err
}
