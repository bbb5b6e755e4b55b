package consumers

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/tree"
)

// An Organisation is the repositories of an installation, as their default branches stand.
// A repository is given as "owner/name", under any name that it has had.
type Organisation interface {
	// Indexed reports whether every repository has been read once.
	Indexed(context.Context) (bool, error)
	// Declarations returns the declarations about a repository's contracts, including those in its own policy.
	Declarations(ctx context.Context, repository string) ([]policy.Consumer, error)
	// Readings returns what the files of all repositories, the one under review included, read of the relations that have any of
	// those lineage.Relation.Keys.
	Readings(ctx context.Context, keys []string) ([]Reading, error)
	// Unread returns the repositories that may declare more than Declarations knows of.
	Unread(context.Context) ([]contract.Home, error)
	// Repositories returns the repositories that are neither forks nor archived.
	Repositories(context.Context) ([]Repository, error)
	// Find returns the zero Home for a repository that is not in the organisation.
	Find(ctx context.Context, repository string) (contract.Home, error)
	// Names returns every name that a repository has had.
	Names(context.Context, contract.Home) ([]string, error)
	// PrivateNames returns every name that a private repository has had.
	PrivateNames(context.Context) ([]string, error)
	// Tree returns the files on a repository's default branch.
	Tree(context.Context, contract.Home) (tree.Tree, error)
}

// A Repository is a member of an Organisation.
type Repository struct {
	contract.Home
	DefaultBranch string
}

// An Outside is the other repositories of an organisation, as the reports of one repository may show them.
type Outside struct {
	*Secrecy
	// Organisation is nil where there is no index of other repositories, as on the command line.
	Organisation Organisation
	repository   string
}

// NewOutside returns the view from one repository, whose reports may be public.
func NewOutside(o Organisation, repository string, isPublic bool) *Outside {
	return &Outside{Secrecy: newSecrecy(o, isPublic), Organisation: o, repository: repository}
}

// Declarations returns what the organisation declares about this repository's contracts. Nothing in it is concealed yet.
func (o *Outside) Declarations(ctx context.Context) ([]policy.Consumer, error) {
	return o.declaredAbout(ctx, o.repository)
}

func (o *Outside) declaredAbout(ctx context.Context, repository string) ([]policy.Consumer, error) {
	if o.Organisation == nil {
		return nil, nil
	}
	return o.Organisation.Declarations(ctx, repository)
}

// Admit takes the result of Declarations. It returns, fit to be shown, the declarations that a policy accepts and does not have
// already. The policy is the organisation's if isDefault is set.
func (o *Outside) Admit(ctx context.Context, p *policy.Policy, isDefault bool, declared []policy.Consumer) ([]policy.Consumer, error) {
	var admitted []policy.Consumer
	for _, d := range declared {
		isAdmitted, err := o.admits(ctx, p, isDefault, d)
		if err != nil {
			return nil, err
		}
		if isAdmitted {
			admitted = append(admitted, d)
		}
	}
	return o.imported(ctx, admitted)
}

func (o *Outside) admits(ctx context.Context, p *policy.Policy, isDefault bool, d policy.Consumer) (bool, error) {
	isFromOwnPolicy := strings.EqualFold(d.Home.Name, o.repository)
	isFromDefaults := isDefault && path.Base(d.Home.Name) == policy.DefaultsRepository
	if isFromOwnPolicy || isFromDefaults {
		// The policy has the declaration already, but it applies there only if it calls this repository by its present name.
		usesEarlierName := d.Repository != "" && !strings.EqualFold(d.Repository, o.repository)
		return usesEarlierName, nil
	}
	return o.MayDeclare(ctx, p, d.Home)
}

// MayDeclare reports whether a policy lets a repository declare consumers, under any name that the repository has had.
func (o *Outside) MayDeclare(ctx context.Context, p *policy.Policy, home contract.Home) (bool, error) {
	if p.Admits(home.Name) {
		return true, nil
	}
	names, err := o.Organisation.Names(ctx, home)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(names, p.Admits), nil
}

// Readings returns what the index has under some keys: the readings in this repository, and those in the other repositories that a
// policy admits. Nothing in them is concealed yet.
func (o *Outside) Readings(ctx context.Context, p *policy.Policy, keys []string) (own, others []Reading, _ error) {
	all, err := o.Organisation.Readings(ctx, keys)
	if err != nil {
		return nil, nil, err
	}
	isAdmitted := map[contract.Home]bool{}
	for _, r := range all {
		if strings.EqualFold(r.Home.Name, o.repository) {
			own = append(own, r)
			continue
		}
		if _, isKnown := isAdmitted[r.Home]; !isKnown {
			isAdmitted[r.Home], err = o.MayDeclare(ctx, p, r.Home)
			if err != nil {
				return nil, nil, err
			}
		}
		if isAdmitted[r.Home] {
			others = append(others, r)
		}
	}
	return own, others, nil
}

// Self returns this repository, and whether an index has its queries. That holds for no fork, and for none that could not be read.
func (o *Outside) Self(ctx context.Context) (_ contract.Home, isIndexed bool, _ error) {
	if o.Organisation == nil {
		return contract.Home{}, false, nil
	}
	isSelf := func(home contract.Home) bool { return strings.EqualFold(home.Name, o.repository) }
	unread, err := o.Organisation.Unread(ctx)
	if err != nil || slices.ContainsFunc(unread, isSelf) {
		return contract.Home{}, false, err
	}
	all, err := o.Organisation.Repositories(ctx)
	for _, r := range all {
		if isSelf(r.Home) {
			return r.Home, true, err
		}
	}
	return contract.Home{}, false, err
}

// Unread returns the other repositories that a policy lets declare consumers, and that the index has not read in full.
func (o *Outside) Unread(ctx context.Context, p *policy.Policy) ([]contract.Home, error) {
	all, err := o.Organisation.Unread(ctx)
	if err != nil {
		return nil, err
	}
	var unread []contract.Home
	for _, home := range all {
		if strings.EqualFold(home.Name, o.repository) {
			continue
		}
		mayDeclare, err := o.MayDeclare(ctx, p, home)
		if err != nil {
			return nil, err
		}
		if mayDeclare {
			unread = append(unread, home)
		}
	}
	return unread, nil
}

// imported returns declarations of other repositories as this one may show them.
func (o *Outside) imported(ctx context.Context, declarations []policy.Consumer) ([]policy.Consumer, error) {
	shown := make([]policy.Consumer, len(declarations))
	for i, d := range declarations {
		d.Origin, d.Repository, d.Pos.Path = contract.InOtherRepository, o.repository, o.PolicyLabel(d.Home)
		if o.Hides(d.Home) {
			private, err := o.privateNames(ctx)
			if err != nil {
				return nil, err
			}
			d = o.conceal(d, private)
		}
		shown[i] = d
	}
	return shown, nil
}

// PolicyLabel returns what reports call the policy file of another repository. It is only for display: a declaration's Origin
// says where it comes from.
func (o *Outside) PolicyLabel(home contract.Home) string {
	if o.Hides(home) {
		return "a private repository:" + policy.Path
	}
	return home.Name + ":" + policy.Path
}
