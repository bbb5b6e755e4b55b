package query

import (
	"iter"
	"strings"
)

type kind uint8

const (
	// nothing is what lies before the first node and after the last.
	nothing kind = iota
	// word may be a keyword, and identifier cannot: it has quotes, or follows a dot.
	word
	identifier
	stringLiteral
	number
	// parameter is a value that the caller supplies, such as $1 or @day.
	parameter
	symbol
	hole
	parens
	brackets
	braces
)

// A node is a token, or a pair of brackets with all that they enclose.
type node struct {
	kind kind
	// isPosition is set for a parameter such as $3 or #3 that may be the third column of a table.
	isPosition bool
	// isQuoted is set for a name in double quotes. The warehouses that have other marks ignore letter case.
	isQuoted bool
	// written is the text without its quotes. key is the same in lower case, and is only set for names and symbols.
	written, key string
	offset, end  int
	inner        nodes
}

// is reports whether the node is a keyword or a symbol.
func (n *node) is(key string) bool { return n.key == key && (n.kind == word || n.kind == symbol) }

// in reports whether the node is one of some keywords or symbols.
func (n *node) in(keys set) bool { return (n.kind == word || n.kind == symbol) && keys[n.key] }

func (n *node) isName() bool { return n.kind == word || n.kind == identifier }

// endsOperand reports whether an expression can end with the node.
func (n *node) endsOperand() bool {
	return n.kind != nothing && n.kind != symbol && !n.in(infixWords) && !n.in(prefixWords)
}

type nodes []node

var noNode node

// at returns a node of the kind nothing for an index that is out of range.
func (ns nodes) at(i int) *node {
	if i < 0 || i >= len(ns) {
		return &noNode
	}
	return &ns[i]
}

func (ns nodes) last() *node { return ns.at(len(ns) - 1) }

// from returns the nodes from an index on, which may be out of range.
func (ns nodes) from(i int) nodes { return ns[min(i, len(ns)):] }

// has reports whether some keywords or symbols follow each other from an index on.
func (ns nodes) has(i int, keys ...string) bool {
	for j, key := range keys {
		if !ns.at(i + j).is(key) {
			return false
		}
	}
	return true
}

// find returns the index of the first keyword or symbol of that text, or the length.
func (ns nodes) find(key string) int {
	for i := range ns {
		if ns[i].is(key) {
			return i
		}
	}
	return len(ns)
}

// skip returns the first index from i on that holds none of some keywords.
func (ns nodes) skip(i int, keys set) int {
	for ns.at(i).in(keys) {
		i++
	}
	return i
}

// split yields the runs of nodes between separators, other than empty ones.
func (ns nodes) split(separator string) iter.Seq[nodes] {
	return func(yield func(nodes) bool) {
		for rest := ns; len(rest) > 0; {
			end := rest.find(separator)
			if end > 0 && !yield(rest[:end]) {
				return
			}
			rest = rest.from(end + 1)
		}
	}
}

// pathEnd returns the index after the names, joined by dots, that start at i.
func (ns nodes) pathEnd(i int) int {
	for i++; ns.at(i).is(".") && ns.at(i+1).isName(); {
		i += 2
	}
	return i
}

// keys returns the names among the nodes.
func (ns nodes) keys() []string {
	keys := make([]string, 0, (len(ns)+1)/2)
	for i := range ns {
		if ns[i].isName() {
			keys = append(keys, ns[i].key)
		}
	}
	return keys
}

// firstHole returns the first hole outside of brackets, or nil.
func (ns nodes) firstHole() *node {
	for i := range ns {
		if ns[i].kind == hole {
			return &ns[i]
		}
	}
	return nil
}

// isQuery reports whether the content of some brackets is a query, and no expression or join.
func (ns nodes) isQuery() bool {
	first, second := ns.at(0), ns.at(1)
	switch {
	case first.kind == parens:
		return (len(ns) == 1 || second.in(setOperators) || second.is("order") || second.is("limit")) && first.inner.isQuery()
	case first.kind == hole:
		return ns.find("select") < len(ns)
	case first.is("values"):
		return second.kind == parens || second.kind == number || second.kind == stringLiteral
	case first.is("table"), first.is("pivot"), first.is("unpivot"):
		return second.isName() && !second.in(infixWords) || second.kind == parens && !first.is("table") && ns.find("on") < len(ns)
	}
	return first.is("select") || first.is("with") || first.is("from")
}

type set map[string]bool

// words makes a set of the words of a text.
func words(text string) set {
	all := set{}
	for key := range strings.FieldsSeq(text) {
		all[key] = true
	}
	return all
}
