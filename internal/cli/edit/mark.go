package edit

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
)

// This file says how each format spells a deprecation.

// A draft is one way to write a mark, which has yet to be read back.
type draft struct {
	splices []splice
	// hasSunsetInComment is set where the file has no place for a date that its reader would see.
	hasSunsetInComment bool
}

// drafts returns the ways to write the mark, the likeliest first, and the text that a person would add.
func (d Deprecation) drafts(t text) (drafts []draft, byHand string) {
	switch {
	case d.Format == "protobuf" && strings.HasPrefix(t.from(t.offset(d.Field.Pos)), "rpc "):
		return nil, "option deprecated = true;"
	case d.Format == "protobuf":
		return []draft{d.inProtobuf(t)}, "[deprecated = true]"
	case document.HasEnding(d.Field.Pos.Path, ".avdl"):
		return d.inAvroIDL(t), d.annotations()
	}
	name := d.Field.Pos.Path
	p := page{text: t, step: stepOf(t), isJSON: document.HasEnding(name, ".avsc", ".avpr") || json.Valid([]byte(t))}
	byHand = strings.Join(flowMembers(d.pairs(nil, p.isJSON), p.isJSON), ", ")
	file, err := document.Parse(name, []byte(t))
	if err != nil {
		return nil, byHand
	}
	for _, s := range p.spotsAt(document.ListOf(contract.Start(name), file.Documents), d.Field.Pos) {
		scalarKey := "type"
		if s.node.Text() == d.Field.Name && s.key.Line == 0 {
			scalarKey = "name"
		}
		drafts = append(drafts, draft{splices: p.add(s, d.pairs(s.node, p.isJSON), scalarKey)})
	}
	return drafts, byHand
}

// pairs returns the keys that mark the field, whose map is given.
func (d Deprecation) pairs(field *document.Node, isJSON bool) []pair {
	switch d.Format {
	case "jsonschema", "asyncapi":
		return d.marks("x-sunset", "x-replaced-by")
	case "avro", "dcs":
		return d.marks("sunset", "replacedBy")
	case "odcs":
		// The standard's schema allows no further keys in a property.
		var items [][]pair
		for _, mark := range d.marks("sunset", "replacedBy") {
			name := pair{key: "property", literal: mark.key}
			if isJSON {
				name = textPair(name.key, mark.key)
			}
			items = append(items, []pair{name, {key: "value", literal: mark.literal}})
		}
		return []pair{{key: "customProperties", items: items}}
	case "dbt":
		meta := []pair{{key: "meta", pairs: d.marks("sunset", "replaced_by")}}
		// dbt wants meta under config, and refuses a column that has it in both places.
		if field.Get("meta") != nil {
			return meta
		}
		return []pair{{key: "config", pairs: meta}}
	}
	return d.marks("sunset", "replaced_by")
}

// marks returns the keys that the field still needs.
func (d Deprecation) marks(sunsetKey, successorKey string) (marks []pair) {
	if !d.Field.Deprecated.On {
		marks = append(marks, pair{key: "deprecated", literal: "true"})
	}
	if d.Field.Deprecated.Sunset.IsZero() {
		marks = append(marks, textPair(sunsetKey, d.Sunset.String()))
	}
	if d.Successor != "" {
		marks = append(marks, textPair(successorKey, d.Successor))
	}
	return marks
}

func (d Deprecation) annotations() string {
	var all []string
	for _, mark := range d.marks("sunset", "replacedBy") {
		all = append(all, "@"+mark.key+"("+mark.literal+")")
	}
	return strings.Join(all, " ")
}

// inAvroIDL puts annotations before the field's name. Before its type, they would be the type's.
func (d Deprecation) inAvroIDL(t text) []draft {
	start := t.offset(d.Field.Pos)
	found := regexp.MustCompile("`?\\b" + regexp.QuoteMeta(d.Field.Name) + "`?\\s*[=,;)]").FindStringIndex(t.from(start))
	if found == nil {
		return nil
	}
	return []draft{{splices: []splice{insert(start+found[0], d.annotations()+" ")}}}
}

// sunsetOption finds a custom option for the sunset among those of some field.
var sunsetOption = regexp.MustCompile(`(?m)^[^/\n]*?(?:[\[,]|^)\s*(\((?:[\w.]*\.)?sunset\)|\([\w.]+\)\.sunset)\s*=`)

// sunsetComment finds what an earlier run has put into a comment.
var sunsetComment = regexp.MustCompile(`(?:Use \S+ )?Sunset: [\d-]+\.`)

// inProtobuf adds options to the field. An option that nobody has declared would not compile, so the sunset becomes one only where
// the file uses such an option already. What has no option goes into a comment.
func (d Deprecation) inProtobuf(t text) (result draft) {
	var options, notes []string
	if !d.Field.Deprecated.On {
		options = append(options, "deprecated = true")
	}
	if d.Successor != "" {
		notes = append(notes, "Use "+d.Successor+".")
	}
	switch used := sunsetOption.FindStringSubmatch(string(t)); {
	case !d.Field.Deprecated.Sunset.IsZero():
	case used != nil:
		options = append(options, used[1]+` = "`+d.Sunset.String()+`"`)
	default:
		notes, result.hasSunsetInComment = append(notes, "Sunset: "+d.Sunset.String()+"."), true
	}
	end, semicolon := t.scan(t.offset(d.Field.Pos), jsonToken, ";")
	switch added := strings.Join(options, ", "); {
	case added == "":
	case t[end-1] == ']':
		result.splices = append(result.splices, insert(len(strings.TrimRight(string(t[:end-1]), " \t\n")), ", "+added))
	default:
		result.splices = append(result.splices, insert(end, " ["+added+"]"))
	}
	after := min(semicolon+1, len(t))
	switch note, rest := strings.Join(notes, " "), t.restOfLine(after); {
	case strings.Contains(rest, note):
	case result.hasSunsetInComment && sunsetComment.MatchString(rest):
		earlier := sunsetComment.FindStringIndex(rest)
		result.splices = append(result.splices, splice{after + earlier[0], after + earlier[1], note})
	case strings.TrimSpace(rest) == "" || strings.HasPrefix(strings.TrimSpace(rest), "//"):
		result.splices = append(result.splices, insert(t.lineEnd(after), " // "+note))
	default:
		result.splices = append(result.splices, insert(after, " /* "+note+" */"))
	}
	return result
}
