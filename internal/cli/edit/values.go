package edit

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/format/document"
)

// This file guards the values of a document, also those that mean nothing to a contract and so show in no comparison.

// contradicts reports whether a map has another text under the key of one of the pairs, such as another successor.
func contradicts(n *document.Node, pairs []pair) bool {
	return slices.ContainsFunc(pairs, func(wanted pair) bool {
		value := n.Exact(wanted.key).Value
		if value == nil {
			return false
		}
		if strings.HasPrefix(wanted.literal, `"`) {
			return textPair(wanted.key, value.Raw()).literal != wanted.literal
		}
		return contradicts(value, wanted.pairs) || slices.ContainsFunc(wanted.items, func(item []pair) bool {
			return contradicts(itemLike(value, item), item[1:])
		})
	})
}

// itemLike returns the map of a list that has the first pair of an item, or nil.
func itemLike(list *document.Node, item []pair) *document.Node {
	for _, n := range list.Items() {
		if n.Get(item[0].key).Text() == strings.Trim(item[0].literal, `"`) {
			return n
		}
	}
	return nil
}

// keepsValues reports whether a document still has each of its scalars after some splices.
func keepsValues(name string, t text, splices []splice) bool {
	edited, err := apply(name, []byte(t), splices)
	if err != nil {
		return false
	}
	missing := scalarsOf(name, []byte(t))
	for _, scalar := range scalarsOf(name, edited) {
		if len(missing) > 0 && missing[0] == scalar {
			missing = missing[1:]
		}
	}
	return len(missing) == 0
}

// scalarsOf lists the scalars of a file in order, except for a "no", which a mark may switch on.
func scalarsOf(name string, data []byte) (scalars []string) {
	var visit func(n *document.Node)
	visit = func(n *document.Node) {
		switch n.Kind() {
		case document.Scalar:
			if isOn, isFlag := n.Bool(); isOn || !isFlag {
				scalars = append(scalars, n.Raw())
			}
		case document.List:
			for _, item := range n.Items() {
				visit(item)
			}
		case document.Map:
			for _, e := range n.Entries() {
				visit(e.Value)
			}
		case document.Null:
		}
	}
	if file, err := document.Parse(name, data); err == nil {
		for _, n := range file.Documents {
			visit(n)
		}
	}
	return scalars
}
