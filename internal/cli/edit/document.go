package edit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
)

// A page is the text of a YAML or JSON file, to which keys are added in the style of their neighbours.
type page struct {
	text
	isJSON bool
	// step is one level of indentation.
	step string
}

// A spot is a value in a document.
type spot struct {
	node *document.Node
	// key is the position of the value's key, and is zero for an item of a list.
	key      contract.Position
	isInFlow bool
}

// nodeStart matches the anchor and the tag that may stand before a value.
var nodeStart = regexp.MustCompile(`^(?:[&!]\S*\s+)*`)

func (p page) start(n *document.Node) int {
	offset := p.offset(n.Pos)
	return offset + len(nodeStart.FindString(p.from(offset)))
}

func (p page) isFlow(n *document.Node) bool {
	rest := p.from(p.start(n))
	return strings.HasPrefix(rest, "{") || strings.HasPrefix(rest, "[")
}

// add returns the splices that give a value the pairs which it lacks. A scalar becomes a map that has it under scalarKey.
func (p page) add(s spot, pairs []pair, scalarKey string) []splice {
	switch s.node.Kind() {
	case document.Map:
		return p.merge(s.node, pairs)
	case document.Scalar:
		return p.expand(s, pairs, scalarKey)
	case document.Null:
		if !s.isInFlow && s.key.Line > 0 {
			return []splice{insert(p.lineEnd(p.offset(s.key)), indented(blockLines(pairs, p.step), indentOf(s.key)+p.step))}
		}
	case document.List:
	}
	return nil
}

func (p page) merge(n *document.Node, pairs []pair) (splices []splice) {
	var missing []pair
	for _, wanted := range pairs {
		e := n.Exact(wanted.key)
		isOn, isFlag := e.Value.Bool()
		switch {
		case e.Value == nil:
			missing = append(missing, wanted)
		case wanted.pairs != nil:
			splices = append(splices, p.add(spot{e.Value, e.Pos, p.isFlow(n)}, wanted.pairs, "")...)
		case wanted.items != nil:
			splices = append(splices, p.appendItems(e, wanted.items)...)
		case isFlag && !isOn && wanted.literal == "true":
			start := p.start(e.Value)
			splices = append(splices, splice{start, start + len(e.Value.Raw()), wanted.literal})
		}
	}
	if missing == nil {
		return splices
	}
	return append(splices, p.appendPairs(n, missing))
}

func (p page) appendPairs(n *document.Node, pairs []pair) splice {
	if p.isFlow(n) {
		return p.appendMembers(n, flowMembers(pairs, p.isJSON))
	}
	// The new keys follow the plain ones at the top, so that they stand near the name and not below nested fields. Merged keys stand
	// elsewhere.
	after := p.start(n)
	for _, e := range n.Entries() {
		if e.Value.Kind() != document.Scalar || e.Pos.Line < n.Pos.Line || p.isOpenEnded(e) {
			break
		}
		after = p.offset(e.Pos)
	}
	return insert(p.blockEnd(after), indented(blockLines(pairs, p.step), strings.Repeat(" ", len(p.startOfLine(after)))))
}

// isOpenEnded reports whether a value is a block of text that a line below it would change: one that keeps its blank lines, or that
// ends the file without a line end.
func (p page) isOpenEnded(e document.Entry) bool {
	header := p.from(p.start(e.Value))
	isBlock := strings.HasPrefix(header, "|") || strings.HasPrefix(header, ">")
	return isBlock && (strings.HasSuffix(e.Value.Raw(), "\n\n") || p.blockEnd(p.offset(e.Pos)) == len(p.text))
}

// appendItems adds to a list the maps that it lacks. Their first pair tells them apart.
func (p page) appendItems(list document.Entry, items [][]pair) []splice {
	items = slices.DeleteFunc(slices.Clone(items), func(item []pair) bool { return itemLike(list.Value, item) != nil })
	indent := indentOf(list.Pos) + p.step
	switch {
	case len(items) == 0:
		return nil
	case p.isFlow(list.Value):
		return []splice{p.appendMembers(list.Value, flowItems(items, p.isJSON))}
	case list.Value.Kind() == document.List:
		indent = p.startOfLine(p.start(list.Value))
	}
	return []splice{insert(p.blockEnd(p.offset(list.Pos)), indented(itemLines(items, p.step), indent))}
}

// appendMembers adds to what stands between brackets. The members get a line each if the first one there has its own.
func (p page) appendMembers(n *document.Node, members []string) splice {
	inside := p.start(n) + 1
	end, _ := p.scan(inside, p.token(), "")
	space := " "
	if first := ownLine.FindStringSubmatch(p.from(inside)); first != nil {
		space = first[1]
	}
	added := strings.Join(members, ","+space)
	switch {
	case end == inside:
		return insert(end, added)
	case p.text[end-1] == ',':
		return insert(end, space+added+",")
	}
	return insert(end, ","+space+added)
}

var ownLine = regexp.MustCompile(`^\s*(\n[ \t]*)`)

func (p page) token() *regexp.Regexp {
	if p.isJSON {
		return jsonToken
	}
	return yamlToken
}

// expand turns a short form, such as "total: decimal", into a map.
func (p page) expand(s spot, pairs []pair, scalarKey string) []splice {
	start := p.offset(s.node.Pos)
	if s.isInFlow {
		end, _ := p.scan(start, p.token(), ",")
		opening := "{" + flowMembers([]pair{{key: scalarKey}}, p.isJSON)[0]
		return []splice{insert(start, opening), insert(end, ", "+strings.Join(flowMembers(pairs, p.isJSON), ", ")+"}")}
	}
	lines := blockLines(pairs, p.step)
	if s.key.Line == 0 {
		return []splice{insert(start, scalarKey+": "), insert(p.lineEnd(start), indented(lines, indentOf(s.node.Pos)))}
	}
	indent := indentOf(s.key) + p.step
	afterColon := len(strings.TrimRight(string(p.text[:start]), " \t"))
	return []splice{insert(afterColon, "\n"+indent+scalarKey+":"), insert(p.blockEnd(p.offset(s.key)), indented(lines, indent))}
}

func indentOf(pos contract.Position) string { return strings.Repeat(" ", pos.Column-1) }

// indented returns lines as they are inserted at the end of another.
func indented(lines []string, indent string) string {
	return "\n" + indent + strings.Join(lines, "\n"+indent)
}

var firstNesting = regexp.MustCompile(`(?m)^\w+:[ \t]*\n( +)\w`)

// stepOf returns the indentation by which a YAML text nests its maps.
func stepOf(t text) string {
	if match := firstNesting.FindStringSubmatch(string(t)); match != nil {
		return match[1]
	}
	return "  "
}

// spotsAt returns the values below n that a field at a position may have been read from, the innermost first. Formats differ in
// whether a field stands at its key, at its name or at its map.
func (p page) spotsAt(n *document.Node, pos contract.Position) (spots []spot) {
	var members []spot
	for _, e := range n.Entries() {
		members = append(members, spot{node: e.Value, key: e.Pos})
	}
	if n.Kind() == document.List {
		for _, item := range n.Items() {
			members = append(members, spot{node: item})
		}
	}
	for _, m := range members {
		spots = append(spots, p.spotsAt(m.node, pos)...)
		if m.key == pos || m.node.Pos == pos || m.node.Get("name") != nil && m.node.Get("name").Pos == pos {
			m.isInFlow = p.isFlow(n)
			spots = append(spots, m)
		}
	}
	return spots
}
