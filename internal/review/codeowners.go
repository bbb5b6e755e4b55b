package review

import (
	"errors"
	"slices"
	"strings"

	"github.com/hmarr/codeowners"

	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/tree"
)

// CodeOwnersPaths are where GitHub looks for CODEOWNERS, in order.
var CodeOwnersPaths = []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}

// CodeOwners are the rules of a repository's CODEOWNERS.
type CodeOwners codeowners.Ruleset

// ReadCodeOwners returns the rules of a tree. It skips what GitHub skips: a symbolic link, a file over 3 MB, and invalid lines.
func ReadCodeOwners(files tree.Tree) (CodeOwners, error) {
	const maxBytes = 3 << 20
	i := slices.IndexFunc(CodeOwnersPaths, func(path string) bool { return has(files, path) })
	if i < 0 {
		return nil, nil
	}
	file := files[CodeOwnersPaths[i]]
	if file.Link || file.Size > maxBytes {
		return nil, nil
	}
	// A file from git has no size until it is read.
	data, err := file.Read()
	if len(data) > maxBytes || errors.Is(err, tree.ErrTooLarge) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var rules CodeOwners
	for line := range strings.Lines(string(document.Decode(data))) {
		if rule, err := codeowners.ParseFile(strings.NewReader(line)); err == nil {
			rules = append(rules, rule...)
		}
	}
	return rules, nil
}

// Of returns the code owners of a file as they are written: as handles or as e-mail addresses.
func (c CodeOwners) Of(path string) []string {
	rule, err := codeowners.Ruleset(c).Match(path)
	if err != nil || rule == nil {
		return nil
	}
	var names []string
	for _, owner := range rule.Owners {
		names = append(names, owner.String())
	}
	return names
}

// handlesOf returns the handles of a file's code owners. The policy maps those that are given by e-mail address.
func (c CodeOwners) handlesOf(path string, p *policy.Policy) []policy.Handle {
	handles, _ := p.Handles(c.Of(path)...)
	return handles
}
