package lineage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/format"
	"github.com/countersign/countersign/internal/sql/jinja"
	"github.com/countersign/countersign/internal/sql/query"
)

// A union makes one Query of all the texts that a file may give.
type union struct {
	context *dbtContext
	query   *Query
	holes   jinja.Holes
	// handed has the relations that were given to a macro that is not known.
	handed []*relation
	// readAt has the index in the query's Reads of each relation, and columnAt that of each column in its Read.
	readAt   map[Relation]int
	columnAt map[readColumn]int
}

type readColumn struct {
	read int
	name string
}

// A text is SQL, with the line of the file that each offset stems from.
type text struct {
	sql  string
	line func(offset int) int
	// warehouse is the one that the template has written the text for, where the project's is not known.
	warehouse string
}

func plainText(sql string) text {
	var starts []int
	offset := 0
	for line := range strings.Lines(sql) {
		starts = append(starts, offset)
		offset += len(line)
	}
	return text{sql: sql, line: func(offset int) int {
		after, _ := slices.BinarySearch(starts, offset+1)
		return max(after, 1)
	}}
}

// addTemplate adds all that a file's template may give, and returns the names of the snapshots that it defines.
func (u *union) addTemplate(source string) (snapshots []string) {
	d := u.context
	template, fault := jinja.Parse(source)
	if fault != nil && !d.home.folders.Resources().Hold(d.path) && !relationCall.MatchString(source) {
		// Outside dbt, braces that are no Jinja are SQL, such as those of an array.
		u.query.Outputs = u.add(plainText(source))
		return nil
	}
	if fault != nil {
		u.addUnreadable(source, Unknown{fault.Reason, fault.Line})
		return nil
	}
	rendering := template.Render(d)
	u.holes = rendering.Holes
	u.addPasses(rendering.Passes)
	u.addSideQueries()
	for _, argument := range rendering.Handed {
		for _, marker := range markerPattern.FindAllString(argument, -1) {
			u.handed = append(u.handed, d.marked(marker))
		}
	}
	if failure := rendering.Failure; failure != nil {
		u.addUnreadable(source, Unknown{failure.Reason, failure.Line})
		return nil
	}
	return rendering.Passes[0].Blocks
}

// addPasses adds the reads of all passes. The outputs are known only if those passes agree on them that can create the model's table.
func (u *union) addPasses(passes []*jinja.Pass) {
	outputsOf := map[string][]Column{}
	hasUsual := slices.ContainsFunc(passes, isUsual)
	var candidates [][]Column
	for _, pass := range passes {
		outputs, isAdded := outputsOf[pass.Text]
		if !isAdded {
			outputs = u.add(text{pass.Text, pass.Line, warehouseOf(pass)})
			outputsOf[pass.Text] = outputs
		}
		if this := u.context.this; this != nil && this.columns == nil {
			this.columns = outputs
		}
		if isUsual(pass) || !hasUsual {
			candidates = append(candidates, outputs)
		}
	}
	for _, outputs := range candidates {
		if outputs == nil || !slices.Equal(sortedNames(outputs), sortedNames(candidates[0])) {
			u.query.Outputs, u.query.BranchesDiffer = nil, outputs != nil
			return
		}
		u.query.Outputs = candidates[0]
	}
}

// warehouseOf returns the warehouse that a pass has assumed, unless adapter.quote may have written a name that it would not accept.
func warehouseOf(pass *jinja.Pass) string {
	if strings.Contains(pass.Text, "`") {
		return ""
	}
	return pass.Chosen[unknownWarehouse.Key]
}

// isUsual reports whether a pass is a full build that succeeds, in a warehouse that has the model's upstream tables.
func isUsual(pass *jinja.Pass) bool {
	for key, isTrue := range pass.Assumed {
		if isTrue && (key == isIncremental.Key || strings.HasPrefix(key, absence)) {
			return false
		}
	}
	return !pass.IsRefused
}

func namesOf(columns []Column) (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

func sortedNames(columns []Column) []string { return slices.Sorted(slices.Values(namesOf(columns))) }

func (u *union) addSideQueries() {
	isAdded := map[string]bool{}
	for _, asked := range u.context.sideQueries {
		if !isAdded[asked.text] {
			isAdded[asked.text] = true
			u.add(text{sql: asked.text, line: func(int) int { return asked.line }})
		}
	}
}

// add adds the reads and the unknowns of one text, and returns its outputs.
func (u *union) add(t text) (outputs []Column) {
	d := u.context
	relations := map[string]*relation{}
	relationOf := func(name query.Name) *relation {
		if relations[name.Written] == nil {
			relations[name.Written] = d.relationOf(name)
		}
		return relations[name.Written]
	}
	result := query.Resolve(t.sql, query.Options{
		Warehouse:  cmp.Or(d.warehouse, t.warehouse),
		IsPresumed: d.isPresumed,
		ColumnsOf:  func(name query.Name) []string { return namesOf(relationOf(name).columns) },
	})
	for _, unknown := range result.Unknowns {
		u.addUnknown(Unknown{u.reason(t, unknown.Reason, unknown.Offset), t.line(unknown.Offset)})
	}
	for _, read := range result.Reads {
		if r := relationOf(read.Name); r != d.this {
			u.addRead(t, r, read)
		}
	}
	for _, write := range result.Writes {
		if write.Creates {
			u.query.Creates = append(u.query.Creates, relationOf(write.Name).Relation)
		}
		if write.Drops {
			u.query.Drops = append(u.query.Drops, relationOf(write.Name).Relation)
		}
	}
	u.query.OtherNames = append(u.query.OtherNames, result.OtherNames...)
	taken := map[takenColumn]int{}
	for _, output := range result.Outputs {
		c := Column{Name: strings.Clone(output.Name), Line: t.line(output.Offset)}
		if !jinja.IsKnown(c.Name) {
			return nil
		}
		// A warehouse that only this pass has assumed must not decide how names are spelt.
		if d.warehouse != "" || t.warehouse == "" {
			c.Spelling, c.MayBeBare = strings.Clone(output.Spelling), output.MayBeBare
		}
		if output.From != nil {
			from := takenColumn{relationOf(*output.From), c.Name}
			c = from.relation.origin(c, taken[from])
			taken[from]++
		}
		outputs = append(outputs, c)
	}
	return outputs
}

// A takenColumn is a name that a star takes from a relation.
type takenColumn struct {
	relation *relation
	name     string
}

// origin returns the place that names a column which a star has taken from the relation. Several columns may differ only in
// letter case, so it needs to know how many of that name were taken earlier.
func (r *relation) origin(c Column, earlier int) Column {
	if r.path == "" {
		return c
	}
	if r.indexOf == nil {
		r.indexOf = make(map[string][]int, len(r.columns))
		for i, own := range r.columns {
			r.indexOf[own.Name] = append(r.indexOf[own.Name], i)
		}
	}
	if indexes := r.indexOf[c.Name]; len(indexes) > 0 {
		c = r.columns[indexes[earlier%len(indexes)]]
		c.Path = cmp.Or(c.Path, r.path)
	}
	return c
}

// reason returns the reason for the hole at an offset in place of the resolver's, which knows only that there is one.
func (u *union) reason(t text, reason string, offset int) string {
	if reason != query.HoleReason {
		return reason
	}
	own, _ := u.holes.In(t.sql[min(offset, len(t.sql)):])
	return unknownWords.ReplaceAllString(cmp.Or(own, reason), "?")
}

func (u *union) addUnknown(unknown Unknown) { u.query.Unknown = append(u.query.Unknown, unknown) }

// readOf returns the index of a relation's Read, which it adds if there is none.
func (u *union) readOf(r Relation, line int) int {
	if u.readAt == nil {
		u.readAt, u.columnAt = map[Relation]int{}, map[readColumn]int{}
	}
	i, isThere := u.readAt[r]
	if !isThere {
		i = len(u.query.Reads)
		u.readAt[r], u.query.Reads = i, append(u.query.Reads, Read{Relation: r, Line: line})
	}
	return i
}

func (u *union) addRead(t text, r *relation, read query.Read) {
	i := u.readOf(r.Relation, t.line(read.Offset))
	into := &u.query.Reads[i]
	if read.All {
		into.widen(u.reason(t, read.Reason, read.AllOffset), t.line(read.AllOffset))
	}
	for _, c := range read.Columns {
		line := t.line(c.Offset)
		if known, isThere := u.columnAt[readColumn{i, c.Name}]; isThere {
			into.Columns[known].Line = min(into.Columns[known].Line, line)
		} else if jinja.IsKnown(c.Name) {
			u.addColumn(i, c.Name, line)
		} else if !strings.EqualFold(c.Name, jinja.UnknownName) {
			unknown := Unknown{"the name of a column is built from a value that is not known", line}
			u.addUnknown(unknown)
			into.widen(unknown.Reason, line)
		}
	}
}

func (u *union) addColumn(read int, name string, line int) {
	into := &u.query.Reads[read]
	u.columnAt[readColumn{read, name}] = len(into.Columns)
	into.Columns = append(into.Columns, Column{Name: strings.Clone(name), Line: line})
}

// widen makes a read one of all columns.
func (r *Read) widen(reason string, line int) {
	if !r.All || r.Reason == "" && reason != "" {
		r.All, r.Reason, r.Line = true, reason, line
	}
}

// relationCall matches a ref or a source with constant names, in Jinja and in Python.
var relationCall = regexp.MustCompile(`\b(ref|source)\s*\(\s*['"]([^'"\n]+)['"]\s*(?:,\s*['"]([^'"\n]+)['"])?`)

// addUnreadable has a file that cannot be rendered read all of each relation that it names.
func (u *union) addUnreadable(source string, why Unknown) {
	const maxRelations = 1000
	d := u.context
	u.query.Outputs = nil
	u.addUnknown(why)
	for _, call := range relationCall.FindAllStringSubmatch(source, maxRelations) {
		switch first, second := call[2], call[3]; {
		case call[1] == "source" && second != "":
			d.sourceAt(nil, first, second)
		case call[1] == "ref" && second != "":
			d.refTo(nil, first, second, "")
		case call[1] == "ref":
			d.refTo(nil, "", first, "")
		}
	}
	u.handed = d.relations
	if format.IsSQL(d.path) {
		// Tables that are named outright can still be found in the text around the tags.
		t := plainText(source)
		for _, read := range query.Resolve(source, query.Options{Warehouse: d.warehouse, IsPresumed: d.isPresumed}).Reads {
			i := u.readOf(d.relationOf(read.Name).Relation, t.line(read.Offset))
			u.query.Reads[i].widen(why.Reason, why.Line)
		}
	}
}

// finish lets what is unknown read all of those named relations that the SQL does not show, or that an unknown macro got.
func (u *union) finish(named []*relation) {
	q := u.query
	if len(q.Unknown) == 0 {
		return
	}
	slices.SortFunc(q.Unknown, func(a, b Unknown) int { return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Reason, b.Reason)) })
	q.Unknown = slices.Compact(q.Unknown)
	for _, r := range named {
		if _, isRead := u.readAt[r.Relation]; r == u.context.this || isRead && !slices.Contains(u.handed, r) {
			continue
		}
		why := q.Unknown[max(0, slices.IndexFunc(q.Unknown, func(unknown Unknown) bool { return unknown.Line >= r.line }))]
		i := u.readOf(r.Relation, why.Line)
		q.Reads[i].widen(why.Reason, why.Line)
	}
}
