package postgres

// This file takes the placeholders of templates out of a statement, and keeps its lines.

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// hole stands for text that is known only when the script runs. It is a letter without case, so a name that has it still parses.
const hole = "ǂ"

func hasHole(text string) bool { return strings.Contains(text, hole) }

var (
	placeholder   = regexp.MustCompile(`\$\{[\w.:-]+\}|\{\{[^{}]*\}\}|\{%[^{}]*%\}|@extschema@`)
	controlAction = regexp.MustCompile(`^(\{%|\{\{-?\s*(if|else|end|range|with|/\*|\$\w+\s*:?=)\W)`)
	schemaTest    = regexp.MustCompile(`(?i)(schema|schema_?name|nspname)\s*=\s*'$`)
	psqlVariable  = regexp.MustCompile(`([\s(,=.]):([a-zA-Z_]\w*|'\w+'|"\w+")(\.?)`)
)

// fillPlaceholders puts the default schema where a placeholder names a schema, nothing where it is a part of a name, and else a hole.
func fillPlaceholders(text string) string {
	if !strings.ContainsAny(text, "{@") {
		return text
	}
	var filled strings.Builder
	done := 0
	for _, match := range placeholder.FindAllStringIndex(text, -1) {
		start, end := match[0], match[1]
		filled.WriteString(text[done:start])
		filled.WriteString(filling(text[:start], text[start:end], text[end:]))
		filled.WriteString(strings.Repeat("\n", strings.Count(text[start:end], "\n")))
		done = end
	}
	return filled.String() + text[done:]
}

func filling(before, placeholder, after string) string {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	switch {
	case placeholder[0] == '$' && (last == '$' || next == '$' && !strings.HasPrefix(after, "${")):
		return placeholder // an array in dollar quotes
	case controlAction.MatchString(placeholder), isNamePart(last), isNamePart(next):
		return ""
	case next == '.', strings.HasPrefix(after, `".`), schemaTest.MatchString(before[max(len(before)-40, 0):]):
		return defaultNamespace
	}
	return hole
}

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// fillVariables does the same for the variables of psql. They look like slices of arrays, so it is for a text that does not parse.
func fillVariables(text string) string {
	return psqlVariable.ReplaceAllStringFunc(text, func(match string) string {
		filling := hole
		if strings.HasSuffix(match, ".") {
			filling = defaultNamespace + "."
		} else if strings.HasSuffix(match, "'") {
			filling = "'" + hole + "'"
		}
		return fmt.Sprintf("%s%-*s", match[:1], len(match)-1, filling)
	})
}
