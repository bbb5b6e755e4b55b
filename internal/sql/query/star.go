package query

import (
	"regexp"
	"strings"
)

// A star is a * with what narrows or renames its columns.
type star struct {
	offset  int
	sources []*source
	// isBare is set if it has no qualifier.
	isBare bool
	hidden set
	// kept, if it is not nil, lists the only columns that pass, and pattern matches them.
	kept    []string
	pattern *regexp.Regexp
	// replaced has the columns of REPLACE and RENAME, by their old names, and replacedOrder has those names.
	replaced       map[string]column
	replacedOrder  []string
	prefix, suffix string
	// isUnknown is set if it is not known which columns pass.
	isUnknown bool
}

// starAt returns the index of the star with which an item starts, as in * or o.*, or -1.
func starAt(ns nodes) int {
	if ns.at(0).is("*") {
		return 0
	}
	if end := ns.pathEnd(0); ns.at(0).isName() && ns.has(end, ".", "*") {
		return end + 1
	}
	return -1
}

// expandStar adds to a result the columns of an item that is a star, and reports whether it is one.
func (r *resolver) expandStar(ns nodes, s *scope, result *table) bool {
	if len(ns) == 2 && isColumnsCall(ns, 0) {
		r.pass(r.parseColumnsCall(&ns[1], s), result)
		return true
	}
	if starAt(ns) >= 0 {
		r.pass(r.parseStar(ns, s), result)
		return true
	}
	for i := range ns {
		if ns.has(i, ".", "*") {
			// These are the fields of some other value, as in (address).*.
			r.readExpression(ns[:i], s)
			r.readExpression(ns.from(i+3), s)
			result.isOpaque = true
			return true
		}
	}
	return false
}

func (r *resolver) parseStar(ns nodes, s *scope) *star {
	at := starAt(ns)
	st := &star{offset: ns[at].offset, sources: s.sources, isBare: at == 0, hidden: set{}, replaced: map[string]column{}}
	if path := ns[:at].keys(); at > 0 {
		sources, length := r.qualifier(s, path, len(path))
		if st.sources = sources; length < len(path) {
			r.readPath(s, path, ns[0].offset)
			st.sources = nil
		}
	}
	st.isUnknown = len(st.sources) == 0
	for i := at + 1; i < len(ns); {
		i = r.takeStarModifier(st, ns, i, s)
	}
	return st
}

// takeStarModifier applies the modifier at an index, and returns the index after it.
func (r *resolver) takeStarModifier(st *star, ns nodes, i int, s *scope) int {
	keyword, list, end := &ns[i], ns.at(i+1).inner, i+2
	if ns.at(i+1).kind != parens {
		if end = min(ns.pathEnd(i+1), len(ns)); ns.at(end).is("as") {
			end = min(end+2, len(ns))
		}
		list = ns[i+1 : end]
	}
	if h := list.firstHole(); h != nil {
		r.doubtScope(s, r.unknownAt(h))
		st.isUnknown = true
	}
	switch {
	case keyword.is("except"), keyword.is("exclude"), keyword.is(Omit):
		for each := range list.split(",") {
			r.exclude(st, each, s, !keyword.is(Omit))
		}
	case keyword.is("replace"), keyword.is("rename"):
		for each := range list.split(",") {
			r.replace(st, r.parseItem(each), s, keyword.is("rename"))
		}
	case keyword.is(Keep):
		st.kept = []string{}
		for each := range list.split(",") {
			st.kept = append(st.kept, each[0].label())
		}
	case keyword.is(Affix):
		st.prefix, st.suffix = list.at(0).label(), list.at(2).label()
	case (keyword.is("ilike") || keyword.is("like")) && list.at(0).kind == stringLiteral:
		r.match(st, "^"+likeWildcards.Replace(regexp.QuoteMeta(list[0].label()))+"$", s)
	default:
		r.doubtScope(s, r.unknownAt(keyword))
		r.readNested(ns[i:], s)
		st.isUnknown = true
		return len(ns)
	}
	return end
}

var likeWildcards = strings.NewReplacer("%", ".*", "_", ".")

// readOfStar reads a column that a star's modifier names.
func (r *resolver) readOfStar(st *star, name *node) {
	if name.kind == hole {
		return
	}
	if m := (mention{name: name.label()}); r.readIn(st.sources, m, name.offset) == absent {
		r.readMissing(st.sources, m, name.offset)
	}
}

func (r *resolver) exclude(st *star, path nodes, s *scope, isRead bool) {
	if len(path) > 1 {
		r.readExpression(path, s)
		// A path is a column of one table, or a field that leaves its struct. Which table has lost the column is not kept.
		if s.sourcesCalled(path[0].key) != nil && len(st.sources) == 1 {
			st.hidden[path.last().key] = true
		}
		return
	}
	st.hidden[path[0].label()] = true
	if isRead {
		r.readOfStar(st, &path[0])
	}
}

func (r *resolver) replace(st *star, each item, s *scope, isRename bool) {
	if each.alias == nil {
		r.doubtScope(s, r.unknownAt(&each.value[0]))
		st.isUnknown = true
		return
	}
	old := each.alias
	if isRename {
		old = each.value.last()
	} else {
		r.readExpression(each.value, s)
	}
	r.readOfStar(st, old)
	st.replaced[old.label()] = r.columnNamedBy(each.alias)
	st.replacedOrder = append(st.replacedOrder, old.label())
}

// maxPattern bounds the length of a pattern that picks columns.
const maxPattern = 200

// match narrows a star to the columns whose names match a regular expression.
func (r *resolver) match(st *star, pattern string, s *scope) {
	if len(pattern) <= maxPattern && r.spend(len(pattern)) {
		st.pattern, _ = regexp.Compile("(?i)" + pattern)
	}
	if st.pattern == nil {
		r.doubtScope(s, r.unknown("the pattern for columns is not understood", st.offset))
		st.isUnknown = true
	}
}

func isColumnsCall(ns nodes, i int) bool { return ns.at(i).is("columns") && ns.at(i+1).kind == parens }

// hasColumnsCall reports whether an expression is repeated for several columns.
func hasColumnsCall(ns nodes) bool {
	for i := range ns {
		if isColumnsCall(ns, i) && !ns.at(i-1).is("*") || !ns[i].inner.isQuery() && hasColumnsCall(ns[i].inner) {
			return true
		}
	}
	return false
}

// parseColumnsCall reads the argument of DuckDB's COLUMNS.
func (r *resolver) parseColumnsCall(call *node, s *scope) *star {
	if starAt(call.inner) >= 0 {
		return r.parseStar(call.inner, s)
	}
	st, only := &star{offset: call.offset, sources: s.sources, isBare: true}, call.inner.at(0)
	switch {
	case len(call.inner) == 1 && only.kind == stringLiteral:
		pattern, _ := only.content()
		r.match(st, pattern, s)
	case len(call.inner) == 1 && only.kind == brackets && only.inner.areStrings():
		st.kept = []string{}
		for each := range only.inner.split(",") {
			st.kept = append(st.kept, each[0].label())
			r.readOfStar(st, &each[0])
		}
	default:
		r.doubtScope(s, r.unknown("the columns are picked by an expression", call.offset))
		st.isUnknown = true
	}
	return st
}

func (ns nodes) areStrings() bool {
	for i := range ns {
		if ns[i].kind != stringLiteral && !ns[i].is(",") {
			return false
		}
	}
	return true
}

// pass adds the columns of a star to a result.
func (r *resolver) pass(st *star, result *table) {
	result.isOpaque = result.isOpaque || st.isUnknown
	if st.kept != nil && len(st.sources) > 1 {
		// A kept column comes once, from the table that has it.
		all := &table{}
		r.pass(&star{offset: st.offset, sources: st.sources, isBare: st.isBare}, all)
		st.sources = []*source{{table: all}}
	}
	for _, src := range st.sources {
		if !r.spend(stepsToKeep * (1 + len(src.table.columns) + len(st.kept))) {
			return
		}
		if !src.isHidden {
			st.passSource(src, result)
		}
	}
	for _, old := range st.replacedOrder {
		if c := st.replaced[old]; result.find(c.Name) == nil {
			result.add(c)
		}
	}
}

func (st *star) passSource(src *source, result *table) {
	t := src.table
	if st.kept != nil {
		t = keep(t, st.kept, st.offset)
	}
	result.reserve(len(t.columns))
	for _, c := range t.columns {
		if st.hidden[c.Name] || st.isBare && src.merged[c.Name] || st.pattern != nil && !st.pattern.MatchString(c.Name) {
			continue
		}
		if t.isRelation {
			c.Offset = st.offset
		}
		if replacement, ok := st.replaced[c.Name]; ok {
			c = replacement
		} else if st.prefix+st.suffix != "" {
			c.Output = Output{Name: st.prefix + c.Name + st.suffix, Offset: st.offset}
		}
		result.add(c)
	}
	result.isOpaque = result.isOpaque || t.isOpaque
	if t.behind != nil {
		result.behind = joinPassages(result.behind, &passage{
			parts: []*passage{t.behind}, isOpen: t.behind.isOpen,
			isStar: true, offset: st.offset, hidden: st.hidden, prefix: st.prefix, suffix: st.suffix,
		})
	}
}

// keep returns those of some columns that a table has, or may have.
func keep(t *table, names []string, offset int) *table {
	kept := &table{behind: &passage{parts: []*passage{t.behind}}, isRelation: t.isRelation}
	for _, name := range names {
		if c := t.find(name); c != nil {
			kept.add(*c)
		} else if !t.isComplete() {
			kept.add(column{Output{Name: name, Offset: offset}, t.originOf(name)})
		}
	}
	return kept
}

// readStar reads all the columns of a star that is an argument, as in hash(*).
func (r *resolver) readStar(st *star) {
	var passed table
	r.pass(st, &passed)
	r.readTable(&passed, st.offset)
}
