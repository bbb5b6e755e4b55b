// Package policy reads .github/countersign.yml, which says what is enforced and
// who consumes which contract.
package policy

import (
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Path is where a repository keeps its policy.
const Path = ".github/countersign.yml"

// A Policy is the content of a policy file. Its zero value is the default policy.
type Policy struct {
	// Branches match the branches on which the policy is enforced. If there are none, it is enforced on all.
	Branches Globs
	// Contracts match the files to review. If there are none, the usual places are searched.
	Contracts Globs
	Ignore    Globs
	Consumers []Consumer
	Samples   []Sample
	Sources   []Source
	Admins    []Handle
	// Statements are the file's settings and list entries, whatever their
	// formatting and order. An edit is the statements that come and go.
	Statements []Statement

	// owners maps the names that contracts give their owners, in lower case, to handles.
	owners map[string][]Handle
	// consumerRepositories, if not nil, are the only repositories that may declare consumers.
	consumerRepositories Globs
	// edits make the settings for all paths out of the defaults. The edits of overrides come on top.
	edits     []settingsEdit
	overrides []override
}

// DefaultsRepository names the repository whose policy is the default for all others of its owner.
const DefaultsRepository = ".github"

// Enforces reports whether the policy blocks merges into a branch. An unknown
// branch, which is empty, counts as enforced.
func (p *Policy) Enforces(branch string) bool {
	return branch == "" || len(p.Branches) == 0 ||
		slices.ContainsFunc(p.Branches, func(glob string) bool { return doublestar.MatchUnvalidated(glob, branch) })
}

// Handles returns the handles that names stand for, sorted and without repeats. It also returns the names that stand for no handle.
func (p *Policy) Handles(names ...string) (handles []Handle, unmapped []string) {
	set := map[Handle]bool{}
	for _, name := range names {
		mapped := p.owners[strings.ToLower(name)]
		if h, ok := ParseHandle(name); ok && mapped == nil {
			mapped = []Handle{h}
		}
		if len(mapped) == 0 {
			unmapped = append(unmapped, name)
		}
		for _, h := range mapped {
			set[h] = true
		}
	}
	return slices.Sorted(maps.Keys(set)), unmapped
}
