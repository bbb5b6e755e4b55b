package jsonschema

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/document"
	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/format/element"
	"github.com/countersign/countersign/internal/valueset"
)

// A graph is a schema with all that it refers to.
type graph struct {
	src  *format.Source
	root *schema
	// outer is the document that an embedded schema stands in.
	outer    *document.Node
	schemas  []*schema
	keywords int
	// definitions are those of the root's own file.
	definitions []document.Entry

	parsed    map[*document.Node]*schema
	resources map[string]*resource
	linked    map[*schema]bool
	sets      map[*schema]*valueset.Set
	constants map[*schema]map[string]valueset.Value
}

// A resource is a file, or a schema with an $id: what references are relative to.
type resource struct {
	node    *document.Node
	base    *url.URL
	draft   draft
	anchors map[string]*document.Node
}

func load(src *format.Source, n, outer *document.Node) (*graph, error) {
	g := &graph{
		src: src, outer: outer, parsed: map[*document.Node]*schema{}, resources: map[string]*resource{},
		linked: map[*schema]bool{}, sets: map[*schema]*valueset.Set{}, constants: map[*schema]map[string]valueset.Value{},
	}
	g.root = g.parse(n, nil)
	if err := g.link(g.root); err != nil {
		return nil, err
	}
	// A fault in a definition that nothing uses is a fault of its file all the same.
	for _, e := range g.definitions {
		if err := g.link(g.parsed[e.Value]); err != nil {
			return nil, err
		}
	}
	state := map[*schema]bool{}
	for _, s := range g.schemas {
		g.cutCycles(s, state)
	}
	return g, nil
}

func (g *graph) isOwn(pos contract.Position) bool { return pos.Path == g.src.Path }

// enter returns the resource that a schema lies in, which is new for the top of a
// file and for a schema with an $id.
func (g *graph) enter(n *document.Node, in *resource) *resource {
	isTop := in == nil
	if isTop {
		in = &resource{base: &url.URL{Scheme: "file", Path: path.Join("/", n.Pos.Path)}}
	}
	own := &resource{node: n, base: in.base, draft: in.draft, anchors: map[string]*document.Node{}}
	if d, declared := draftOf(n); declared {
		own.draft = d
	}
	id := n.Exact("$id").Value
	if id == nil && own.draft <= draft4 {
		id = n.Exact("id").Value
	}
	address, anchor, _ := strings.Cut(id.Text(), "#")
	// Up to draft 7, a reference overrides an id beside it.
	overridden := !isTop && own.draft != undeclared && own.draft <= draft7 && n.Exact("$ref").Value != nil
	if u, err := url.Parse(address); err == nil && address != "" && !overridden {
		own.base = in.base.ResolveReference(u)
	} else if !isTop {
		own = in
	}
	if g.resources[own.base.String()] == nil {
		g.resources[own.base.String()] = own
	}
	for _, name := range []string{anchor, n.Exact("$anchor").Value.Text(), n.Exact("$dynamicAnchor").Value.Text()} {
		own.anchors[name] = n
	}
	return own
}

// link resolves the references of a schema and of all that it leads to.
func (g *graph) link(s *schema) error {
	if g.linked[s] {
		return nil
	}
	g.linked[s] = true
	g.src.Report(s.problems...)
	for i, k := range s.keywords {
		if forms[k.name].shape == aText && forms[k.name].inPlace {
			target, err := g.resolve(k, s.resource)
			if err != nil {
				return err
			}
			k.name, k.schemas = "$ref", []*schema{target}
			if target == nil {
				s.keywords[i] = unknownKeyword("$ref: "+k.value.Text(), k.pos)
				continue
			}
		}
		for _, sub := range k.schemas {
			if err := g.link(sub); err != nil {
				return err
			}
		}
	}
	return nil
}

// resolve returns the schema that a reference means, or nil if it cannot be had.
func (g *graph) resolve(k *keyword, in *resource) (*schema, error) {
	ref := contract.Text{Value: k.value.Text(), Pos: k.value.Pos}
	address, fragment, _ := strings.Cut(ref.Value, "#")
	if address != "" {
		var err error
		in, err = g.resourceAt(address, ref, in)
		if in == nil {
			return nil, err
		}
	}
	n := in.anchors[fragment]
	if fragment == "" || strings.HasPrefix(fragment, "/") {
		if n = g.src.Descend(in.node, fragment); n == nil && address == "" && g.isOwn(ref.Pos) {
			n = g.src.Descend(g.outer, fragment)
		}
	}
	if !isSchema(n) {
		g.src.Report(format.Dangling(ref, "leads to no schema"))
		return nil, nil
	}
	// A dynamic reference goes to the outermost schema with the same anchor.
	anchor := map[string]string{"$dynamicRef": "$dynamicAnchor", "$recursiveRef": "$recursiveAnchor"}[k.name]
	if mark := n.Exact(anchor).Value; anchor != "" && (mark.Text() == fragment && mark != nil || mark.Value() == true) {
		outermost := g.root.resource.anchors[fragment]
		if fragment == "" {
			outermost = g.root.resource.node
		}
		in = g.root.resource
		if outermost.Exact(anchor).Value.Text() != mark.Text() {
			// Which schema is meant then depends on the way that led here.
			s := g.newSchema(k.pos, in)
			s.keywords = []*keyword{unknownKeyword(k.name+": "+ref.Value, k.pos)}
			s.keywords[0].schemas = []*schema{g.parse(n, in)}
			return s, nil
		}
		n = outermost
	}
	return g.parse(n, in), nil
}

// resourceAt finds what an address names: a schema at hand, a file beside this
// one, or a file of the repository that has the address as its $id.
func (g *graph) resourceAt(address string, ref contract.Text, from *resource) (*resource, error) {
	u, err := url.Parse(address)
	if err != nil {
		g.src.Report(format.Dangling(ref, "is no valid address"))
		return nil, nil //nolint:nilerr // It is reported.
	}
	absolute := from.base.ResolveReference(u)
	if known := g.resources[absolute.String()]; known != nil {
		return known, nil
	}
	name := path.Join(path.Dir(ref.Pos.Path), u.Path)
	if u.IsAbs() || path.IsAbs(u.Path) || !g.src.Exists(name) {
		if name, err = g.fileWithID(absolute, ref.Pos.Path); err != nil {
			return nil, err
		}
	}
	if name == "" || !format.Referable(name) {
		// Below a remote $id, a relative address that names no file is remote too.
		if from.base.Scheme == "file" && !path.IsAbs(u.Path) || document.IsDocument(u.Path) && !u.IsAbs() {
			g.src.Locate(ref, address)
		}
		return nil, nil
	}
	file, err := g.src.Parse(name)
	if err != nil {
		return nil, err
	}
	if len(file.Documents) == 0 {
		g.src.Report(format.Dangling(ref, "names an empty file"))
		return nil, nil
	}
	if g.parsed[file.Documents[0]] == nil {
		// A file that names no draft is read in that of the file which refers to it.
		own := g.parse(file.Documents[0], &resource{node: file.Documents[0], draft: from.draft, anchors: map[string]*document.Node{},
			base: &url.URL{Scheme: "file", Path: path.Join("/", name)}})
		return own.resource, nil
	}
	return g.parsed[file.Documents[0]].resource, nil
}

// schemaFolder matches the outermost folder of a path that is named for schemas.
var schemaFolder = regexp.MustCompile(`(?i)^(.*?/)??[^/]*(schemas?|contracts?)/`)

// fileWithID looks among the files that are named like the end of an id, the
// nearest first, and then in all the folder of schemas. It returns "" if there is none.
func (g *graph) fileWithID(id *url.URL, from string) (string, error) {
	whole := cmp.Or(id.Opaque, id.Path)
	last := whole[strings.LastIndexAny(whole, "/:")+1:]
	if strings.HasSuffix(id.Host, "json-schema.org") || last == "" {
		return "", nil
	}
	suffixes := []string{last}
	if !document.IsDocument(last) {
		suffixes = []string{last + ".json", last + ".schema.json", last + ".yaml", last + ".yml", last + ".schema.yaml"}
	}
	var searches []format.Search
	for _, folder := range g.src.Above(from) {
		for _, suffix := range suffixes {
			searches = append(searches, format.Search{Folder: folder, Suffix: "/" + suffix})
		}
	}
	if folder := schemaFolder.FindString(from); folder != "" && g.src.Covers(path.Clean(folder)) {
		searches = append(searches, format.Search{Folder: path.Clean(folder), Suffix: path.Ext(from)})
	}
	for _, search := range searches {
		ids, err := idsIn(g.src, search)
		if err != nil {
			return "", err
		}
		if name := cmp.Or(ids[id.String()], ids[id.Path]); name != "" {
			return name, nil
		}
	}
	return "", nil
}

// idsIn returns the files that a search finds by their ids.
func idsIn(src *format.Source, search format.Search) (map[string]string, error) {
	return format.Shared(src, fmt.Sprint("ids in ", search), func(src *format.Source) (map[string]string, error) {
		ids := map[string]string{}
		for _, name := range src.Search(search.Folder, search.Suffix) {
			data, err := src.Peek(name)
			if _, isProblem := format.AsProblem(err); err != nil && !isProblem {
				return nil, err
			}
			// What is wrong with another file is reported when that one is read.
			if file, err := document.Parse(name, data); err == nil && len(file.Documents) > 0 {
				doc := file.Documents[0]
				id := strings.TrimSuffix(cmp.Or(doc.Exact("$id").Value, doc.Exact("id").Value).Text(), "#")
				ids[id] = cmp.Or(ids[id], name)
			}
		}
		delete(ids, "")
		return ids, nil
	})
}

// cutCycles reports and removes each reference by which a schema applies itself to
// the same value, since no validator could finish with it. In state, the schemas
// being walked are true.
func (g *graph) cutCycles(s *schema, state map[*schema]bool) {
	if _, visited := state[s]; visited || !g.linked[s] {
		return
	}
	state[s] = true
	for i, k := range s.keywords {
		if !forms[k.name].inPlace && k.name != unknown {
			continue
		}
		if slices.ContainsFunc(k.schemas, func(sub *schema) bool { return state[sub] }) {
			text := k.name
			if element.IsScalar(k.value) {
				text = k.value.Text()
			}
			g.src.ReportCycle(contract.Text{Value: text, Pos: k.pos})
			s.keywords[i] = unknownKeyword(text, k.pos)
		}
		for _, sub := range s.keywords[i].schemas {
			g.cutCycles(sub, state)
		}
	}
	state[s] = false
}
