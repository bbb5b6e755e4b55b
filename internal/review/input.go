package review

import (
	"context"
	"path"
	"strings"
	"time"

	"github.com/countersign/countersign/internal/data/input"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/lineage"
	"github.com/countersign/countersign/internal/review/approval"
	"github.com/countersign/countersign/internal/review/consumers"
	"github.com/countersign/countersign/internal/source"
	"github.com/countersign/countersign/internal/tree"
)

// An Input is a proposed change.
type Input struct {
	// Base is the tip of the branch to be merged into, and MergeBase the commit from which Head set out.
	Base, MergeBase, Head tree.Tree
	Unlisted              Unlisted
	// Trunk, if set, is the tip of the branch that a stack of changes is meant for.
	// The policy is read from there, and Branch is its name.
	Trunk tree.Tree
	// Repository is "owner/name", and Branch the base's name, where they are known.
	Repository, Branch string
	// WebURL is the address below which repositories are shown, such as https://github.com. Without it, reports have no links.
	WebURL string
	// IsDefaultBranch is set where the base is known to be the branch whose policy counts in other repositories.
	IsDefaultBranch bool
	// Public is set for a repository whose reports must not name a private one.
	Public bool
	Now    time.Time

	// Policy, if set, is used in place of the repository's own.
	Policy *PolicyFile
	// DefaultPolicy, if set, fetches the policy of a repository that has none. It returns nil if there is no such policy either.
	DefaultPolicy func(context.Context) (*PolicyFile, error)
	// Anywhere has contracts looked for beyond the usual places.
	Anywhere bool

	// Organisation, History and Memory are nil where they cannot be had.
	Organisation consumers.Organisation
	History      tree.History
	Memory       Memory
	// Directory, if set, is asked who other than the Authors can approve. Without it, every handle is taken to be able to.
	Directory approval.Directory
	Authors   approval.Authors
}

// Unlisted finds, in each commit of a change, the files that its tree has left out. All three are nil where the trees are whole.
type Unlisted struct{ Base, MergeBase, Head tree.Lookup }

// A Memory keeps the catalog of a repository's base from one review to the next, so that only what has changed is read again.
type Memory interface {
	// Recall returns nil if it has no catalog for a scope.
	Recall(scope string) *discover.Catalog
	Keep(scope string, c *discover.Catalog)
}

// governingTree returns the tree that says what is enforced, and who may approve.
func (in Input) governingTree() tree.Tree {
	if in.Trunk != nil {
		return in.Trunk
	}
	return in.Base
}

// MayRead reports whether a review may read a file of that name. It is the one rule by which the app and the commands pass over
// files, and it goes by the last step of a path alone. Symbolic links, their targets and submodules count whatever they are called.
func MayRead(name string) bool {
	name = path.Base(name)
	return discover.Relevant(name) || lineage.MayNeed(name) || source.MayNeed(name) || isData(name) ||
		name == "CODEOWNERS" || strings.EqualFold(name, changelogName)
}

// isData reports whether a file of that name can be a sample.
func isData(name string) bool { return input.FormatOf(name) != "" }
