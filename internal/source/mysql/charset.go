package mysql

// This file follows character sets as far as they change types, which they do in CONVERT TO CHARACTER SET.

import (
	"cmp"
	"strings"

	"github.com/countersign/countersign/internal/source/catalog"
	"github.com/countersign/countersign/internal/source/phrase"
	"github.com/countersign/countersign/internal/source/schema"
)

// charsetIn returns the character set that a column's attributes or a table's options name, by itself or by a collation, or "".
func charsetIn(p phrase.Phrase) string {
	i := p.Index("charset", "set", "collate")
	if i < 0 || p[i].Is("set") && !phrase.IsAny(p.At(i-1), "character", "char") {
		return ""
	}
	rest := p.From(i + 1)
	rest.Take("=")
	name, _, _ := strings.Cut(strings.ToLower(phrase.Unquote(rest.At(0))), "_")
	return name
}

// widthOf returns the most bytes that a character takes. The server's own character set is taken to be utf8mb4.
func widthOf(charset string) int {
	switch charset {
	case "", "default", "utf8mb4", "utf16", "utf16le", "utf32", "gb18030":
		return 4
	case "utf8", "utf8mb3", "ujis", "eucjpms":
		return 3
	case "ucs2", "big5", "cp932", "euckr", "gb2312", "gbk", "sjis":
		return 2
	}
	return 1
}

// noteCharset gives a column the character set of its definition, or else the one that its table has by now.
func noteCharset(t *catalog.Table, column *schema.Column, charset string) {
	if t.Charsets == nil {
		t.Charsets = map[*schema.Column]string{}
	}
	t.Charsets[column] = cmp.Or(charset, t.Charset)
}

var (
	largerText = map[string]string{"tinytext": "text", "text": "mediumtext", "mediumtext": "longtext"}
	asBinary   = strings.NewReplacer("char", "binary", "text", "blob")
)

// convert gives all columns a character set. A text becomes the next larger type if it needs that to hold as many characters as before.
func convert(t *catalog.Table, charset string) {
	for _, column := range t.Columns {
		name, _, _ := strings.Cut(column.Type, "(")
		if charset == "binary" && name != "enum" && name != "set" {
			column.Type = asBinary.Replace(column.Type)
		} else if larger := largerText[name]; larger != "" && widthOf(charset) > widthOf(t.Charsets[column]) {
			column.Type = larger
		}
		noteCharset(t, column, charset)
	}
}
