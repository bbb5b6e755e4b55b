package postgres

// This file describes the catalog's relations in the terms of package schema.

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
)

// maxChain bounds the steps from a view's column down to a table's, since replaced views can form a circle.
const maxChain = 1000

func (d *database) Tables(isWanted func(name string) bool) []*schema.Table {
	var tables []*schema.Table
	for r := range d.allRelations() {
		if r.namespace != temporaryNamespace && !r.isPartition() && (isWanted == nil || isWanted(r.name)) {
			tables = append(tables, r.export())
		}
	}
	return tables
}

func (r *relation) export() *schema.Table {
	t := &schema.Table{
		Name: r.name, FormerNames: slices.Clone(r.formerNames), IsView: r.isView(), Pos: r.pos, Comment: r.comment, IsOpen: r.isOpen,
		Uses: r.uses(),
	}
	if r.namespace != defaultNamespace {
		t.Namespace = r.namespace
	}
	for _, c := range r.columns {
		t.Columns = append(t.Columns, c.export())
	}
	var others [][]string
	for key, columns := range r.keys() {
		if key.kind == primaryKey && t.PrimaryKey == nil {
			t.PrimaryKey = columnNames(columns)
		} else {
			others = append(others, columnNames(columns))
		}
	}
	for _, c := range r.constraints {
		if c.implied != nil {
			t.ImpliedKeys = append(t.ImpliedKeys, columnNames(c.implied))
		}
	}
	for _, names := range others {
		isSame := func(other []string) bool { return slices.Equal(names, other) }
		if !isSame(t.PrimaryKey) && !slices.ContainsFunc(t.UniqueKeys, isSame) {
			t.UniqueKeys = append(t.UniqueKeys, names)
		}
	}
	return t
}

// keys yields each key that holds for the relation, with the relation's own columns for it. Those of a view are its base's.
func (r *relation) keys() iter.Seq2[*constraint, []*column] {
	return func(yield func(*constraint, []*column) bool) {
		for holder, steps := r, 0; holder != nil && steps < maxChain; holder, steps = holder.base, steps+1 {
			for _, key := range holder.constraints {
				if columns := r.showing(key.columns); key.isKey() && columns != nil && !yield(key, columns) {
					return
				}
			}
		}
	}
}

// showing returns the relation's columns that show some others, or nil unless it shows them all.
func (r *relation) showing(originals []*column) (columns []*column) {
	for _, original := range originals {
		c := find(r.columns, func(c *column) bool {
			chain := c.chain()
			return slices.Contains(chain, original) && !slices.ContainsFunc(chain, func(step *column) bool { return step.isOuter })
		})
		if c == nil {
			return nil
		}
		columns = append(columns, c)
	}
	return columns
}

func (r *relation) hasKeyAmong(columns []*column) bool {
	for holder, steps := r, 0; holder != nil && steps < maxChain; holder, steps = holder.base, steps+1 {
		for _, key := range holder.constraints {
			if key.isKey() && !slices.ContainsFunc(key.columns, func(needed *column) bool {
				return !slices.ContainsFunc(columns, func(c *column) bool { return slices.Contains(c.chain(), needed) })
			}) {
				return true
			}
		}
	}
	return false
}

// chain returns the column, the one that it shows, and so on down to a table's or a computed one.
func (c *column) chain() []*column {
	chain := []*column{c}
	for c.origin != nil && len(chain) < maxChain {
		c = c.origin
		chain = append(chain, c)
	}
	return chain
}

func (c *column) export() *schema.Column {
	result := &schema.Column{
		Name: c.name, FormerNames: slices.Clone(c.formerNames), Type: c.dataType.String(), Pos: c.pos, Comment: c.comment, Nulls: c.nulls(),
	}
	chain := c.chain()
	for _, list := range chain[len(chain)-1].lists() {
		switch {
		case list.isUnknown:
			result.HasUnknownValues = true
		case result.Values == nil:
			result.Values, result.ValuesPos = append([]string{}, list.values...), list.pos
		default:
			result.Values = slices.DeleteFunc(result.Values, func(value string) bool { return !slices.Contains(list.values, value) })
		}
	}
	return result
}

func (c *column) nulls() contract.Permission {
	chain := c.chain()
	if slices.ContainsFunc(chain, func(step *column) bool { return step.isOuter && c.owner.isView() }) {
		return contract.Allowed
	}
	c = chain[len(chain)-1]
	if c.owner == nil || c.owner.isView() {
		return contract.Unsaid
	}
	for ; c != nil; c = c.dataType.value() {
		if c.isNotNull {
			return contract.Forbidden
		}
		if c.dataType.isArray {
			break
		}
	}
	return contract.Allowed
}

// lists returns those of the column's enum, its domains and its table's checks.
func (c *column) lists() (lists []valueList) {
	if c.owner != nil {
		lists = c.owner.listsOf(c)
	}
	t := c.dataType
	for ; t.value() != nil; t = t.value().dataType {
		lists = append(t.user.body.listsOf(t.value()), lists...)
	}
	if t.user != nil && t.user.kind == enum {
		lists = append([]valueList{t.user.labels}, lists...)
	}
	return lists
}

func (r *relation) listsOf(c *column) (lists []valueList) {
	for _, check := range r.constraints {
		for _, list := range check.lists {
			if list.column == c {
				lists = append(lists, list)
			}
		}
	}
	return lists
}

// uses returns the names of all whose change can alter the relation.
func (r *relation) uses() []string {
	var names []string
	isSeen := map[*relation]bool{}
	for queue := []*relation{r}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if isSeen[next] {
			continue
		}
		isSeen[next] = true
		names, queue = append(names, next.ownUses()...), append(queue, next.parents...)
		for _, need := range next.needs {
			if below, isRelation := need.(*relation); isRelation {
				queue = append(queue, below)
			}
		}
	}
	for i, name := range names {
		names[i] = strings.ToLower(name)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return strings.EqualFold(name, r.name) })
}

// ownUses returns the names of the relation, its keys and its columns' types.
func (r *relation) ownUses() []string {
	names := []string{r.name}
	for _, c := range r.constraints {
		if c.isKey() {
			names = append(names, c.name)
		}
	}
	for _, c := range r.columns {
		t := c.dataType
		for ; t.value() != nil; t = t.value().dataType {
			names = append(names, t.user.name)
		}
		if t.user != nil {
			names = append(names, t.user.name)
		} else if t.spelling != "" && !builtIn.MatchString(t.spelling) {
			names = append(names, t.unmodified().spelling) // a type that is made elsewhere
		}
	}
	return names
}

var builtIn = regexp.MustCompile(`^(smallint|integer|bigint|numeric|real|double precision|boolean|text|(var|bp)?char|bytea|uuid|jsonb?|` +
	`date|time(stamp)?(tz)?|interval)(\(|$)`)
