package migration

// This file makes of a file the SQL that its tool sends to the database. Every line stays where it is.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql"
)

var (
	// upMarker and downMarker match the lines that start the two parts: those of goose and sql-migrate, dbmate, Play, tern and MyBatis.
	upMarker   = regexp.MustCompile(`(?i)^(--|#)[\s-]*(\+(goose|migrate)\s+up\b|migrate:up\b|!ups\b)`)
	downMarker = regexp.MustCompile(
		`(?i)^(--|#)[\s-]*(\+(goose|migrate)\s+down\b|migrate:down\b|!downs\b|create above / drop below|//\s*@undo\b)`)
	// upHeading and downHeading match what node-pg-migrate and many home-made tools have in their place.
	upHeading   = regexp.MustCompile(`(?im)^[ \t]*--[ \t-]*up( migration)?[ \t]*$`)
	downHeading = regexp.MustCompile(`(?im)^[ \t]*--[ \t-]*down( migration)?[ \t]*$`)
	// statementEnd matches the comments at which a tool ends a statement, with or without a semicolon.
	statementEnd = regexp.MustCompile(`(?i)^--\s*(\+(goose|migrate)\s+statementend\b|changeset\s+\S+:)`)
	changeset    = regexp.MustCompile(`(?i)^--\s*changeset\s`)
	dbmsOption   = regexp.MustCompile(`(?i)\sdbms:"?([\w!]+(?:,\s*[\w!]+)*)`)
	ignoreOption = regexp.MustCompile(`(?i)\signore:true\b`)
	endOption    = regexp.MustCompile(`(?i)\sendDelimiter:"?([^\s"]+)`)
)

const drizzleBreakpoint = "--> statement-breakpoint"

// withMarkers makes markers of a migration's headings. They are mere comments unless it has both, and its name and its text are those of
// no other tool.
func withMarkers(name, text string) string {
	if fileAt(name).naming > numbered || !downHeading.MatchString(text) || !upHeading.MatchString(text) {
		return text
	}
	for line := range strings.Lines(text) {
		if upMarker.MatchString(strings.TrimSpace(line)) {
			return text
		}
	}
	return downHeading.ReplaceAllString(upHeading.ReplaceAllString(text, "-- migrate:up"), "-- migrate:down")
}

// upPart blanks all of a migration that is not for the database when it migrates up. With schema.Portable it keeps the changesets of all
// databases.
func upPart(text string, dialect schema.Dialect) string {
	text = strings.ReplaceAll(text, drizzleBreakpoint, ";")
	var up strings.Builder
	up.Grow(len(text))
	// delimiter is what the current changeset of Liquibase ends its statements with, if it says so.
	isSkipped, delimiter := false, ""
	for line := range strings.Lines(text) {
		code := strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(code, "#") && !upMarker.MatchString(code) && !downMarker.MatchString(code):
		case strings.HasPrefix(code, "--") || strings.HasPrefix(code, "#"):
			if changeset.MatchString(code) {
				isSkipped = ignoreOption.MatchString(code) || !runsOn(firstGroup(dbmsOption, code), dialect)
				delimiter = strings.TrimPrefix(firstGroup(endOption, code), `\n`)
			}
			isSkipped = downMarker.MatchString(code) || isSkipped && !upMarker.MatchString(code)
			line = commentFor(line, code)
		case delimiter != "" && delimiter != "$$" && strings.HasSuffix(code, delimiter) && !strings.HasSuffix(code, "*/"):
			line = strings.TrimSuffix(strings.TrimRight(line, " \t\n"), delimiter) + ";\n"
		}
		if isSkipped {
			line = "\n"
		}
		up.WriteString(line)
	}
	return up.String()
}

// commentFor returns what stands for a line of comment. MySQL takes -- for one only before a space, which the tools leave out.
func commentFor(line, code string) string {
	switch {
	case statementEnd.MatchString(code):
		return ";\n"
	case code[0] == '#':
		return "\n"
	case len(code) > 2 && code[2] != ' ':
		return strings.Replace(line, "--", "-- ", 1)
	}
	return line
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// runsOn reports whether Liquibase's list of databases, such as "mysql, !h2", admits one.
func runsOn(list string, dialect schema.Dialect) bool {
	isListed, listsOthers := false, false
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(list), ",", " ")) {
		name, isExcluded := strings.CutPrefix(name, "!")
		switch isMeant := name == "all" || databases[name] == dialect && name != "mariadb"; {
		case isExcluded && isMeant:
			return dialect == schema.Portable
		case !isExcluded:
			isListed, listsOthers = isListed || isMeant || databases[name] == dialect, true
		}
	}
	return isListed || !listsOthers || dialect == schema.Portable
}

var (
	// placeholder matches Flyway's and Liquibase's ${x} and an action of a Go template, with the quotes and the dot of a schema's name.
	placeholder = regexp.MustCompile("(?:[\"`]" + bare + "[\"`]\\.|" + bare + `\.?)`)
	controlFlow = regexp.MustCompile(`^\{\{[-\s]*(if|else|end|range|with|/\*)`)
	// beforeTarget matches the words that come before the name of what a statement changes.
	beforeTarget = regexp.MustCompile(`(?i)\b(alter|drop|rename)\s+(table|view|type|domain)\s+(if\s+exists\s+)?(only\s+)?(\w+\.)?["\x60]?$`)
)

const bare = `(?:\$\{[\w.:-]+\}|\{\{[^{}\n]+\}\})`

// fillPlaceholders makes a template parse. A placeholder for a schema or for a part of a name is left out, so that the tables go by the
// rest of their names. Any other becomes a word, and is a doubt if it stands for the thing that a statement changes.
func fillPlaceholders(script schema.Script) (schema.Script, []schema.Doubt) {
	text := script.Text
	if !strings.Contains(text, "${") && !strings.Contains(text, "{{") {
		return script, nil
	}
	var filled strings.Builder
	var doubts []schema.Doubt
	literals, done, line := literalsOf(text), 0, 1
	for _, at := range placeholder.FindAllStringIndex(text, -1) {
		start, end := at[0], at[1]
		if i, _ := slices.BinarySearch(literals, start+1); i%2 == 1 {
			continue
		}
		filled.WriteString(text[done:start])
		line += strings.Count(text[done:start], "\n")
		done = end
		match := text[start:end]
		if strings.HasSuffix(match, ".") || isNameAt(text, start-1) || isNameAt(text, end) || controlFlow.MatchString(match) {
			continue
		}
		filled.WriteString("_" + strings.Join(wordsOf(match), "_"))
		const reach = 200
		if before := beforeTarget.FindString(text[max(0, start-reach):start]); before != "" {
			rest, _, _ := strings.Cut(text[start:min(len(text), end+10*reach)], ";")
			doubts = append(doubts, doubtsOfSQL(before+rest, contract.Position{Path: script.Path, Line: line, Column: 1})...)
		}
	}
	script.Text = filled.String() + text[done:]
	return script, doubts
}

// literalsOf returns the offsets at which a text's comments and strings in single quotes start and end, in turn.
func literalsOf(text string) []int {
	var offsets []int
	for token := range sql.PostgreSQL.Tokens(text) {
		if token.Kind == sql.Comment || token.Kind == sql.String && token.Text[0] == '\'' {
			offsets = append(offsets, token.Offset, token.End())
		} else if token.Kind == sql.String {
			// Dollar quotes enclose code, which has comments and strings of its own.
			for inner := range (sql.Dialect{DoubledQuotes: true}).Tokens(token.Text) {
				if inner.Kind == sql.Comment || inner.Kind == sql.String {
					offsets = append(offsets, token.Offset+inner.Offset, token.Offset+inner.End())
				}
			}
		}
	}
	return offsets
}

func isNameAt(text string, i int) bool { return i >= 0 && i < len(text) && isNameByte(text[i]) }

func isNameByte(c byte) bool {
	return c == '_' || isDigit(rune(c)) || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80
}
