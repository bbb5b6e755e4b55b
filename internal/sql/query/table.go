package query

import (
	"slices"
	"strings"
)

// A table is the columns of a relation or of a query's result, with what is read when one of them is.
// It is not changed once it is complete, so several scopes can share it.
type table struct {
	columns []column
	// first has the index of the first column of each name.
	first map[string]int
	// behind leads to the relations that stars have passed on. It may be nil.
	behind *passage
	// isOpaque is set if there may be further columns that come from no relation, such as those of a table function.
	isOpaque bool
	// isRelation is set for the table of a named relation, whose columns have no place in the text yet.
	isRelation bool
}

type column struct {
	Output
	// origin is nil for a column whose expression has been read already.
	origin *origin
}

func opaqueTable() *table { return &table{isOpaque: true} }

// tableOf returns a table of columns that come from no relation.
func tableOf(offset int, names ...string) *table {
	t := &table{}
	for _, name := range names {
		t.addNamed(name, offset)
	}
	return t
}

// reserve makes room for a number of further columns.
func (t *table) reserve(count int) {
	t.columns = slices.Grow(t.columns, count)
	if t.first == nil && count > 0 {
		t.first = make(map[string]int, count)
	}
}

func (t *table) add(c column) {
	if t.first == nil {
		t.first = map[string]int{}
	}
	if _, isTaken := t.first[c.Name]; !isTaken {
		t.first[c.Name] = len(t.columns)
	}
	t.columns = append(t.columns, c)
}

func (t *table) addNamed(name string, offset int) {
	t.add(column{Output: Output{Name: name, Offset: offset}})
}

func (t *table) find(name string) *column {
	if i, ok := t.first[name]; ok {
		return &t.columns[i]
	}
	return nil
}

// isOpen reports whether a star has passed on a relation whose columns are not known.
func (t *table) isOpen() bool { return t.behind != nil && t.behind.isOpen }

func (t *table) isComplete() bool { return !t.isOpaque && !t.isOpen() }

// originOf returns what is read with the column of a name, or nil.
func (t *table) originOf(name string) *origin {
	if c := t.find(name); c != nil {
		return c.origin
	}
	if t.isOpen() {
		return &origin{passage: t.behind, name: name}
	}
	return nil
}

// An origin is where stars have taken a column from: a name behind a passage or, after a set operation, two other origins.
type origin struct {
	passage     *passage
	name        string
	left, right *origin
	isRead      bool
}

func bothOrigins(left, right *origin) *origin {
	switch {
	case left == nil:
		return right
	case right == nil:
		return left
	}
	return &origin{left: left, right: right}
}

// A passage is the way from a table back to the relations whose columns stars have passed on to it.
// It is either one relation, or a star or a set operation over further passages.
type passage struct {
	relation *relation
	parts    []*passage
	// isOpen is set if it leads to a relation whose columns are not known.
	isOpen bool
	// isStar is set for a star, which lies at offset, does not pass on the hidden names, and may put affixes on the others.
	isStar         bool
	offset         int
	hidden         set
	prefix, suffix string
	// asked and isAllRead keep a passage that is reached in many ways from being walked more than once.
	asked     map[mention]bool
	isAllRead bool
}

// A mention is the name of a column, and the fields within it, each after a dot.
type mention struct {
	name, fields string
	// isMissing is set if no table in scope has the name. It then counts also for relations whose columns are known, because
	// the query still depends on a column that has just been dropped.
	isMissing bool
}

// joinPassages returns a passage to all of some others, of which either may be nil.
func joinPassages(left, right *passage) *passage {
	switch {
	case left == nil:
		return right
	case right == nil:
		return left
	}
	return &passage{parts: []*passage{left, right}, isOpen: left.isOpen || right.isOpen}
}

// readOrigin notes that a column, or some fields within it, are read at an offset.
func (r *resolver) readOrigin(o *origin, fields string, offset int) {
	if o == nil || o.isRead || !r.spend(1) {
		return
	}
	o.isRead = fields == ""
	switch {
	case o.passage == nil:
		r.readOrigin(o.left, fields, offset)
		r.readOrigin(o.right, fields, offset)
	case o.passage.relation != nil:
		o.passage.relation.readColumn(o.name+fields, offset)
	default:
		r.readBehind(o.passage, mention{name: o.name, fields: fields}, offset)
	}
}

// readBehind notes a name as read of each relation behind a passage that could have it.
func (r *resolver) readBehind(p *passage, m mention, offset int) {
	if p == nil || !p.isOpen && !m.isMissing || !r.spend(stepsToKeep) {
		return
	}
	if p.relation != nil {
		p.relation.readColumn(m.name+m.fields, offset)
		return
	}
	if p.asked[m] {
		return
	}
	if p.asked == nil {
		p.asked = map[mention]bool{}
	}
	p.asked[m] = true
	name, hasPrefix := strings.CutPrefix(m.name, p.prefix)
	name, hasSuffix := strings.CutSuffix(name, p.suffix)
	if !hasPrefix || !hasSuffix || p.hidden[name] {
		return
	}
	m.name = name
	for _, part := range p.parts {
		r.readBehind(part, m, offset)
	}
}

// readTable notes that every column of a table is read, as far as stars have passed it on.
func (r *resolver) readTable(t *table, offset int) {
	if !r.spend(len(t.columns)) {
		return
	}
	for _, c := range t.columns {
		if t.isRelation {
			c.Offset = offset
		}
		r.readOrigin(c.origin, "", c.Offset)
	}
	r.readAllBehind(t.behind, offset)
}

func (r *resolver) readAllBehind(p *passage, offset int) {
	if p == nil || !p.isOpen || p.isAllRead {
		return
	}
	p.isAllRead = true
	if p.relation != nil {
		p.relation.readAll(Unknown{Offset: offset})
	}
	if p.isStar {
		offset = p.offset
	}
	for _, part := range p.parts {
		r.readAllBehind(part, offset)
	}
}

// doubtBehind notes that something unknown may read any column of the relations behind a passage.
func (r *resolver) doubtBehind(p *passage, why Unknown) {
	if p == nil || r.doubted[p] {
		return
	}
	r.doubted[p] = true
	if p.relation != nil {
		p.relation.readAll(why)
	}
	for _, part := range p.parts {
		r.doubtBehind(part, why)
	}
}

// renamed returns a table whose first columns have other names, as after "AS t (a, b)".
func (r *resolver) renamed(t *table, list nodes) *table {
	if h := list.firstHole(); h != nil {
		r.doubtBehind(t.behind, r.unknownAt(h))
		return opaqueTable()
	}
	result := &table{}
	for item := range list.split(",") {
		c := r.columnNamedBy(&item[0])
		if i := len(result.columns); i < len(t.columns) {
			c.origin = t.columns[i].origin
		}
		result.add(c)
	}
	if !t.isComplete() {
		// It is not known which column gets which name.
		r.readTable(t, list.at(0).offset)
		result.isOpaque = t.isOpen()
		return result
	}
	if r.spend(stepsToKeep * len(t.columns)) {
		for _, c := range t.columns[min(len(result.columns), len(t.columns)):] {
			result.add(c)
		}
	}
	result.behind, result.isRelation = t.behind, t.isRelation
	return result
}
