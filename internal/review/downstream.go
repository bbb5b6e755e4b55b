package review

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/policy"
)

// A Link says that data flows from one contract or consumer to another.
type Link struct{ From, To Node }

// A Node is a contract or a consumer. Its Home is set in another repository.
type Node struct {
	Name string
	Home contract.Home
}

// mostLinks keeps a graph small enough to be read.
const mostLinks = 24

// downstream follows the data of a finding's affected consumers. It returns
// nothing unless one of them passes it on.
func (a *assessor) downstream(f *Finding, affected []consumer) []Link {
	type arrival struct {
		from Node
		to   consumer
	}
	var links []Link
	var queue []arrival
	for _, c := range affected {
		queue = append(queue, arrival{Node{Name: f.Old.Label()}, c})
	}
	link := func(from, to Node) (isNew bool) {
		isNew = from != to && !slices.Contains(links, Link{from, to})
		if isNew {
			links = append(links, Link{from, to})
		}
		return isNew
	}
	for ; len(queue) > 0 && len(links) < mostLinks; queue = queue[1:] {
		c := queue[0].to
		node := Node{c.name, c.home}
		if !link(queue[0].from, node) {
			continue
		}
		for _, name := range c.products() {
			for _, next := range a.consumersOfProduct(c.home, name) {
				link(node, Node{name, c.home})
				queue = append(queue, arrival{Node{name, c.home}, next})
			}
		}
	}
	if len(links) <= len(affected) {
		return nil
	}
	return links
}

// products returns the contracts that a consumer may produce.
func (c consumer) products() (names []string) {
	for _, d := range c.declarations {
		names = append(names, d.Produces...)
	}
	if len(names) == 0 {
		return []string{c.name}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (a *assessor) consumersOfProduct(home contract.Home, name string) []consumer {
	var declarations []contract.Consumer
	switch {
	case home.ID == 0:
		for _, c := range a.base {
			if (policy.Consumer{Contract: name}).Names("", c) {
				declarations = append(declarations, declarationsOf(a.policy, a.repository, c)...)
			}
		}
	case home.Name != "":
		for _, d := range a.imported(a.declaredAbout(home.Name)) {
			if strings.EqualFold(d.Contract, name) {
				declarations = append(declarations, d.Consumer)
			}
		}
	}
	return gather(a.policy, declarations)
}
