package edit

import (
	"regexp"
	"strings"
)

var (
	// sunsetOption finds a custom option for the sunset among those of some field.
	sunsetOption = regexp.MustCompile(`(?m)^[^/\n]*?(?:[\[,]|^)\s*(\((?:[\w.]*\.)?sunset\)|\([\w.]+\)\.sunset)\s*=`)
	// switchedOff finds the value of a field's option that says that it is not deprecated.
	switchedOff = regexp.MustCompile(`(?m)(?:[\[,]|^)\s*deprecated\s*=\s*(false)\b`)
	// trailingComments matches the comments that follow a field on its line.
	trailingComments = regexp.MustCompile(`^(?:\s*/\*.*?\*/)*(?:\s*//.*)?`)
	sunsetComment    = regexp.MustCompile(`Sunset: (\d{4}-\d\d-\d\d)`)
)

// inProtobuf adds options to the field. An option that nobody has declared would not compile, so the sunset becomes one only where
// the file uses such an option already. What has no option goes into a comment.
func (d Deprecation) inProtobuf(t text) []draft {
	start := t.offset(d.Field.Pos)
	end, semicolon := t.scan(start, jsonToken, ";")
	after := min(semicolon+1, len(t))
	comments := trailingComments.FindString(t.restOfLine(after))
	var result draft
	var options, notes []string
	switch off := switchedOff.FindStringSubmatchIndex(string(t[start:end])); {
	case d.Field.Deprecated.On:
	case off != nil:
		result.splices = append(result.splices, splice{start + off[2], start + off[3], "true"})
	default:
		options = append(options, "deprecated = true")
	}
	if note := "Use " + d.Successor + "."; d.Successor != "" && !strings.Contains(comments, note) {
		notes = append(notes, note)
	}
	switch used, noted := sunsetOption.FindStringSubmatch(string(t)), sunsetComment.FindStringSubmatch(comments); {
	case !d.Field.Deprecated.Sunset.IsZero():
	case noted != nil && noted[1] != d.Sunset.String():
		return nil
	case used != nil:
		options = append(options, used[1]+` = "`+d.Sunset.String()+`"`)
	case noted != nil:
		result.hasSunsetInComment = true
	default:
		notes, result.hasSunsetInComment = append(notes, "Sunset: "+d.Sunset.String()+"."), true
	}
	if options != nil {
		result.splices = append(result.splices, t.addOptions(start, end, strings.Join(options, ", ")))
	}
	if notes != nil {
		result.splices = append(result.splices, t.addComment(after, strings.Join(notes, " ")))
	}
	return []draft{result}
}

// addOptions adds to the options of the field that stands from start up to end.
func (t text) addOptions(start, end int, options string) splice {
	_, bracket := t.scan(start, jsonToken, "[;")
	if bracket >= end {
		return insert(end, " ["+options+"]")
	}
	last, _ := t.scan(bracket+1, jsonToken, "")
	return insert(last, ", "+options)
}

// addComment puts a note after the field that ends at an offset.
func (t text) addComment(offset int, note string) splice {
	if rest := strings.TrimSpace(t.restOfLine(offset)); rest == "" || strings.HasPrefix(rest, "//") {
		return insert(t.lineEnd(offset), " // "+note)
	}
	return insert(offset, " /* "+note+" */")
}
