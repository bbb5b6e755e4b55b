package review

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/catalog"
	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/tree"
)

// An Organisation is the repositories of an installation, as their default
// branches stand. A repository is "owner/name", under any name that it has had.
type Organisation interface {
	// Indexed reports whether all of them have been read once.
	Indexed() (bool, error)
	// Declarations returns those about a repository's contracts, its own too.
	Declarations(repository string) ([]policy.Consumer, error)
	// Find returns the zero Home for a repository that is not among them.
	Find(repository string) (contract.Home, error)
	// Names returns all that a repository has had.
	Names(contract.Home) ([]string, error)
	Tree(contract.Home) (tree.Tree, error)
}

// declaredAbout returns the declarations about a repository.
func (a *assessor) declaredAbout(repository string) []policy.Consumer {
	if a.in.Organisation == nil {
		return nil
	}
	declarations, err := a.in.Organisation.Declarations(repository)
	a.fail(err)
	return declarations
}

// imported returns declarations of other repositories as this one may show them.
// A public one must not tell which private repository they are in.
func (a *assessor) imported(declarations []policy.Consumer) []policy.Consumer {
	declarations = slices.Clone(declarations)
	aliases := map[Node]string{}
	for i := range declarations {
		d := &declarations[i]
		d.Repository, d.Pos.Path = a.repository, d.Home.Name+":"+policy.Path
		if !d.Home.Private || !a.in.Public {
			continue
		}
		telling := strings.ToLower(path.Base(d.Home.Name))
		tells := func(name string) bool { return strings.Contains(strings.ToLower(name), telling) }
		if own := (Node{strings.ToLower(d.Name), d.Home}); tells(d.Name) {
			aliases[own] = cmp.Or(aliases[own], fmt.Sprint("consumer ", len(aliases)+1))
			d.Name = aliases[own]
		}
		d.Owners = slices.DeleteFunc(slices.Clone(d.Owners), func(owner string) bool { return !strings.HasPrefix(owner, "@") })
		d.Home.Name, d.Pos.Path, d.Produces = "", "a private repository:"+policy.Path, nil
	}
	return declarations
}

// admit gives a policy the consumers that it lets other repositories declare, and
// those that the products of a catalog do.
func (a *assessor) admit(p *loadedPolicy, outside []policy.Consumer, files *catalog.Catalog) {
	admitted := slices.DeleteFunc(slices.Clone(outside), func(d policy.Consumer) bool {
		isOwn := strings.EqualFold(d.Home.Name, a.repository)
		if isOwn || p.isDefault && path.Base(d.Home.Name) == policy.DefaultsRepository {
			// The policy has it already, unless it calls this repository by an earlier name.
			return d.Repository == "" || strings.EqualFold(d.Repository, a.repository)
		}
		if p.Admits(d.Home.Name) {
			return false
		}
		names, err := a.in.Organisation.Names(d.Home)
		return a.fail(err) || !slices.ContainsFunc(names, p.Admits)
	})
	p.Policy = p.With(append(portsOf(files), a.imported(admitted)...)...)
}

// portsOf returns the input ports of products as declarations. A port's version
// picks among versions side by side, and else only says what was current once.
func portsOf(files *catalog.Catalog) (ports []policy.Consumer) {
	sorted := files.Sorted()
	for _, f := range sorted {
		for _, product := range f.Products {
			for _, port := range product.Inputs {
				d := policy.Consumer{Consumer: product.Consumer, Contract: port.Contract, Port: true}
				d.Pos = port.Pos
				v, isVersion := contract.ParseVersion(port.Version)
				if isVersion && slices.ContainsFunc(catalog.Contracts(sorted), func(c *contract.Contract) bool {
					major, _ := c.Major()
					return major == v.Major() && d.Names("", c)
				}) {
					d.Version, d.Loose = fmt.Sprint(v.Major(), ".x"), true
				}
				ports = append(ports, d)
			}
		}
	}
	return ports
}

// awaitIndex holds up breaks for as long as their consumers may be unknown.
func (a *assessor) awaitIndex() {
	breaks := a.breaks(func(*Finding) bool { return true })
	if a.Unseeing = a.in.Organisation == nil && len(breaks) > 0; a.Unseeing || len(breaks) == 0 {
		return
	}
	if !a.indexed {
		a.Waits = append(a.Waits, &Wait{For: FirstIndex, Breaks: breaks})
	}
}

// isAbroad reports whether the policy's own file declares a consumer of another
// repository's contract.
func (a *assessor) isAbroad(d policy.Consumer) bool {
	return d.Pos.Path == policy.Path && d.Repository != "" && !strings.EqualFold(d.Repository, a.repository)
}

// checkAbroad warns of new declarations that name what another repository lacks.
func (a *assessor) checkAbroad(p policies) {
	if a.in.Organisation == nil || !p.edited || p.after.broken() {
		return
	}
	if slices.ContainsFunc(p.after.Consumers, a.isAbroad) && (a.in.Head[policy.Path].Size > policy.MostExportedBytes || p.after.declared > policy.MostExported) {
		a.note(contract.Problem{
			Code: contract.LimitExceeded, Pos: contract.Start(policy.Path), Remedy: "Join declarations with globs, or move some to another repository.",
			Message: "The policy is larger than 1 MB or has more than 1,000 consumers, so other repositories would not see them.",
		})
		return
	}
	producers := map[string]*assessor{}
	for _, d := range p.after.Consumers {
		isKnown := slices.ContainsFunc(p.before.Consumers, func(e policy.Consumer) bool {
			return e.Repository == d.Repository && e.Contract == d.Contract && e.Version == d.Version && slices.Equal(e.Fields, d.Fields)
		})
		if isKnown || !a.isAbroad(d) {
			continue
		}
		producer, looked := producers[d.Repository]
		if !looked {
			producer = a.visit(d)
			producers[d.Repository] = producer
		}
		if producer != nil {
			a.note(producer.faultsOf(d)...)
		}
	}
}

// visit reads the repository that a declaration names. It returns nil if there is
// nothing to compare with, or if what it holds must not be told here.
func (a *assessor) visit(d policy.Consumer) *assessor {
	warn := func(message, remedy string) {
		a.note(contract.Problem{Code: contract.UnknownRepository, Warning: true, Pos: d.Pos, Message: message, Remedy: remedy})
	}
	home, err := a.in.Organisation.Find(d.Repository)
	switch isHidden := a.in.Public && (home.Private || home.ID == 0); {
	case a.fail(err), home.ID == 0 && !a.indexed:
		return nil
	case isHidden:
		warn(fmt.Sprintf("The consumer %s names a repository that is not public, so its declaration is not checked here.", quote(d.Name)),
			"Compare it with what `countersign lint` lists there.")
		return nil
	case home.ID == 0:
		warn(fmt.Sprintf("The consumer %s names the repository %s, which the app cannot see.", quote(d.Name), quote(d.Repository)),
			"Correct the name, or have the app installed there.")
		return nil
	}
	files, err := a.in.Organisation.Tree(home)
	if a.fail(err) {
		return nil
	}
	theirs, err := policyIn(files, Input{DefaultPolicy: a.in.DefaultPolicy})
	if a.fail(err) {
		return nil
	}
	if !theirs.Admits(a.repository) {
		warn(fmt.Sprintf("%s does not let this repository declare consumers.", quote(d.Repository)), "Ask its admins to list this one under `consumer_repositories`.")
	}
	producer := newAssessor(theirs.Policy, Input{Repository: d.Repository})
	read, err := catalog.Load(files, producer.scope)
	if a.fail(err) {
		return nil
	}
	producer.base = catalog.Contracts(read.Sorted())
	return producer
}

// faultsOf says what a declaration names that the base does not have.
func (a *assessor) faultsOf(d policy.Consumer) []contract.Problem {
	named := slices.DeleteFunc(slices.Clone(a.base), func(c *contract.Contract) bool { return !d.Names(a.repository, c) })
	if len(named) == 0 {
		problem, _ := unknownContract(d, a.base)
		return []contract.Problem{problem}
	}
	var versions []string
	for _, c := range named {
		versions = append(versions, versionOf(c))
	}
	if named = slices.DeleteFunc(named, func(c *contract.Contract) bool { return !isOnVersion(d.Consumer, c) }); len(named) == 0 {
		return []contract.Problem{{
			Code: contract.UnknownVersion, Warning: true, Pos: d.Pos,
			Message: fmt.Sprintf("The consumer %s is declared for %s, and %s is at %s, so it is asked about nothing.",
				quote(d.Name), quote(d.Version), quote(d.Contract), contract.QuoteAll(versions[:min(len(versions), 5)])),
			Remedy: "Correct or remove its `version`.",
		}}
	}
	unknown := slices.DeleteFunc(slices.Clone(d.Fields), func(field string) bool {
		return field == "*" || slices.ContainsFunc(named, func(c *contract.Contract) bool { return newUsage(d.Consumer).addFrom(c, field) })
	})
	if len(unknown) > 0 {
		return []contract.Problem{unknownFields(d.Consumer, named[0], unknown)}
	}
	return nil
}
