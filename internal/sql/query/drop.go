package query

// This file notes the relations that statements drop or rename.

import (
	"slices"
	"strings"
)

// drop resolves DROP TABLE and DROP VIEW, which may list several relations.
func (r *resolver) drop(ns nodes) {
	at := 1
	if ns.at(at).is("materialized") {
		at++
	}
	if !ns.at(at).in(relationWords) {
		return
	}
	for at = ns.skip(at+1, existenceWords); ; {
		name, end, isNamed := tableName(ns, at)
		if !isNamed {
			return
		}
		r.noteWrite(Write{Name: name, Offset: ns[at].offset, Drops: true}, nil, false)
		if !ns.at(end).is(",") {
			return
		}
		at = end + 1
	}
}

// renameTables resolves RENAME TABLE a TO b, c TO d.
func (r *resolver) renameTables(ns nodes) {
	for at := 2; at < len(ns); {
		to := ns.pathEnd(at) + 1
		r.rename(ns, at, to)
		at = max(at, ns.pathEnd(to)) + 1
	}
}

// rename notes that the relation which is named at one index gets the name at another. A bare new name stays in the schema.
func (r *resolver) rename(ns nodes, from, to int) {
	former, _, hasFormer := tableName(ns, from)
	name, _, hasName := tableName(ns, to)
	if !hasFormer || !hasName {
		return
	}
	if len(name.Parts) == 1 {
		name.Parts = slices.Concat(former.Parts[:len(former.Parts)-1], name.Parts)
		name.Written = former.Written[:strings.LastIndex(former.Written, ".")+1] + name.Written
	}
	r.noteWrite(Write{Name: former, Offset: ns[from].offset, Drops: true}, nil, false)
	r.noteWrite(Write{Name: name, Offset: ns[to].offset, Creates: true}, nil, false)
}
