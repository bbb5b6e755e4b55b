package policy

import (
	"maps"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/tree"
)

// Read reads a policy file. With problems, the policy holds what could be read
// and must not be relied on. An error means that the file could not be fetched.
func Read(path string, file tree.File) (*Policy, []contract.Problem, error) {
	data, err := document.Fetch(path, file)
	var parsed *document.File
	if err == nil {
		parsed, err = document.Parse(path, data)
	}
	if problem, ok := contract.AsProblem(err); ok {
		return &Policy{}, []contract.Problem{problem}, nil
	}
	if err != nil {
		return nil, nil, err
	}
	d := &decoder{problems: parsed.Problems}
	p := &Policy{}
	for i, doc := range parsed.Documents {
		if i > 0 {
			d.report(doc.Pos, "The policy has a second document.", "Join the two, and remove the `---` between them.")
			break
		}
		p.Statements = statementsOf(doc)
		d.policy(p, doc)
	}
	return p, d.problems, nil
}

func (d *decoder) policy(p *Policy, doc *document.Node) {
	keys := d.settings(&p.edits)
	maps.Copy(keys, keyReaders{
		"branches":  func(n *document.Node) { p.Branches = d.globs(n) },
		"contracts": func(n *document.Node) { p.Contracts = d.globs(n) },
		"ignore":    func(n *document.Node) { p.Ignore = d.globs(n) },
		"admins":    func(n *document.Node) { p.Admins = d.handles(n) },
		// An empty list admits no repository, so it must not be nil.
		"consumer_repositories": func(n *document.Node) { p.consumerRepositories = append(Globs{}, d.globs(n)...) },
		"owners": func(n *document.Node) {
			p.owners = map[string][]Handle{}
			for _, e := range d.entries(n) {
				p.owners[strings.ToLower(e.Key)] = d.handles(e.Value)
			}
		},
		"consumers": func(n *document.Node) {
			for _, item := range n.Items() {
				p.Consumers = append(p.Consumers, d.consumer(item))
			}
		},
		"samples": func(n *document.Node) {
			for _, item := range n.Items() {
				p.Samples = append(p.Samples, d.sample(item))
			}
		},
		"sources": func(n *document.Node) {
			for _, item := range n.Items() {
				p.Sources = append(p.Sources, d.source(item))
			}
		},
		"overrides": func(n *document.Node) {
			for _, item := range n.Items() {
				p.overrides = append(p.overrides, d.override(item))
			}
		},
	})
	d.object(doc, keys)
}

func (d *decoder) override(n *document.Node) override {
	var o override
	keys := d.settings(&o.edits)
	keys["paths"] = func(n *document.Node) { o.paths = d.globs(n) }
	d.object(n, keys, "paths")
	return o
}
