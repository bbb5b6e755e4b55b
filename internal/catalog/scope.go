package catalog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/document"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/odps"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/tree"
)

// A Scope says where contracts are looked for. Content has the last word.
type Scope struct {
	Policy *policy.Policy
	// Anywhere replaces the usual places by all files with a format's ending.
	Anywhere bool
}

var (
	contractName = regexp.MustCompile(`(?i)(^|[/._-])(odcs|data[_-]?contract)[^/]*$`)
	usualPlace   = regexp.MustCompile(`(?i)(^|/)((data[_-]?)?contracts?|odcs|schemas)/|contract[^/]*$`)
	// borrowed are the folders of other people's files, and of what tools make.
	borrowed = regexp.MustCompile(`(^|/)(vendor|third[_-]party|dbt_packages|target|testdata|site-packages)/`)
)

// String is equal for two scopes that include the same files.
func (s Scope) String() string {
	return fmt.Sprintf("%q %q %t", s.Policy.Contracts, s.Policy.Ignore, s.Anywhere)
}

// Includes reports whether a file of a tree may hold a contract.
func (s Scope) Includes(files tree.Finder, name string) bool { return len(s.formats(files, name)) > 0 }

// formats returns those that a file is read in. Outside the places for contracts
// of all kinds, that is only a format whose own usual name the file has.
func (s Scope) formats(files tree.Finder, name string) []format.Format {
	switch {
	case !hasContractEnding(name) || name == policy.Path || s.Policy.Ignore.Match(name):
		return nil
	case s.Policy.Contracts.Match(name):
		return formats
	case strings.HasPrefix(name, ".github/") || strings.Contains(name, "node_modules/"):
		return nil
	case len(s.Policy.Contracts) > 0 && odps.Format.Usual(files, name) && !borrowed.MatchString(name):
		// A product is no contract, so it need not be listed as one.
		return []format.Format{odps.Format}
	case len(s.Policy.Contracts) > 0:
		return nil
	case s.Anywhere || usualPlace.MatchString(name) || contractName.MatchString(name):
		return formats
	case borrowed.MatchString(name):
		return nil
	}
	return slices.DeleteFunc(slices.Clone(formats), func(f format.Format) bool { return f.Usual == nil || !f.Usual(files, name) })
}

func hasContractEnding(name string) bool {
	return document.IsDocument(name) || document.HasEnding(name, ".avsc", ".avdl", ".avpr", ".proto")
}

// Lists reports whether the policy itself names a file as a contract.
func (s Scope) Lists(name string) bool {
	return hasContractEnding(name) && name != policy.Path && s.Policy.Contracts.Match(name) && !s.Policy.Ignore.Match(name)
}

// Relevant reports whether a file of that name can be a contract, the policy, or
// something that a contract refers to.
func Relevant(name string) bool { return format.Referable(name) }
