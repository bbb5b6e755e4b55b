// Package policy reads .github/countersign.yml, which says what is enforced and
// who consumes which contract.
package policy

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/countersign/countersign/internal/contract"
)

// Path is where a repository keeps its policy.
const Path = ".github/countersign.yml"

// A Policy is the content of a policy file. Its zero value is the default policy.
type Policy struct {
	// Branches are those on which the policy is enforced. None means all.
	Branches Globs
	// Contracts are the files to review. None means the usual places.
	Contracts Globs
	Ignore    Globs
	Consumers []Consumer
	Admins    []Handle
	// Content is equal for two files that differ only in formatting.
	Content string

	owners    map[string][]Handle
	edits     []func(*Settings)
	overrides []override
}

// A Consumer is a declaration in the policy.
type Consumer struct {
	contract.Consumer
	// Contract is an id, a path or a glob.
	Contract string
	// Repository is set where the contract lives in a particular one.
	Repository string
}

// Names reports whether the declaration is about c, which lives in repository.
func (d Consumer) Names(repository string, c *contract.Contract) bool {
	if d.Repository != "" && !strings.EqualFold(d.Repository, repository) {
		return false
	}
	return strings.EqualFold(d.Contract, c.ID) || strings.EqualFold(d.Contract, c.Family()) ||
		strings.EqualFold(d.Contract, c.Label()) || Globs{d.Contract}.Match(c.Path())
}

// Settings are the part of a policy that can differ from path to path.
type Settings struct {
	// ReportOnly says everything and blocks nothing.
	ReportOnly bool
	// Rules overrules levels by rule id. contract.None ignores a rule.
	Rules         map[string]contract.Level
	Compatibility contract.Direction
	// BumpFrom is the lowest level whose missing bump fails.
	BumpFrom       contract.Level
	FallbackOwners []Handle
}

// never is a BumpFrom that no change reaches.
const never = contract.Major + 1

type override struct {
	paths Globs
	edits []func(*Settings)
}

// For returns the settings for a file. Of several overrides, the last one wins.
func (p *Policy) For(path string) Settings {
	s := Settings{Rules: map[string]contract.Level{}, BumpFrom: contract.Minor}
	edits := slices.Clone(p.edits)
	for _, o := range p.overrides {
		if o.paths.Match(path) {
			edits = append(edits, o.edits...)
		}
	}
	for _, edit := range edits {
		edit(&s)
	}
	return s
}

// Enforces reports whether the policy blocks merges into a branch. An unknown
// branch, which is empty, counts as enforced.
func (p *Policy) Enforces(branch string) bool {
	return branch == "" || len(p.Branches) == 0 ||
		slices.ContainsFunc(p.Branches, func(glob string) bool { return doublestar.MatchUnvalidated(glob, branch) })
}

// Handles returns the handles that names stand for, in order and without
// repeats, and the names that stand for none.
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

// Globs is a list of patterns such as contracts/**/*.yaml.
type Globs []string

// Match reports whether any pattern matches the path, or a folder above it.
func (g Globs) Match(path string) bool {
	return slices.ContainsFunc(g, func(glob string) bool {
		glob = strings.Trim(strings.TrimPrefix(glob, "./"), "/")
		if matched, _ := doublestar.Match(glob, path); matched {
			return true
		}
		// A wildcard at the end stays within its folder, as it does in a shell.
		matched, _ := doublestar.Match(glob+"/**", path)
		return matched && !strings.HasSuffix(glob, "*")
	})
}

// A Handle is a GitHub user or team, as @user or @org/team in lower case. Its
// characters are safe in Markdown and in URLs.
type Handle string

var handle = regexp.MustCompile(`^@[a-z0-9]([a-z0-9-]|_[a-z0-9]){0,60}(/[a-z0-9]([a-z0-9-]|[._][a-z0-9]){0,100})?$`)

// ParseHandle reads a handle, and reports whether the text is one.
func ParseHandle(text string) (Handle, bool) {
	text = strings.ToLower(text)
	return Handle(text), handle.MatchString(text)
}

// Split returns the user or organisation, and the team if it is one.
func (h Handle) Split() (account, team string) {
	account, team, _ = strings.Cut(string(h[1:]), "/")
	return account, team
}
