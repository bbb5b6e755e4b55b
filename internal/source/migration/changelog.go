package migration

// This file reads Liquibase's changelogs, in XML, YAML and JSON, into one form.

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/tree"
)

func isStructured(name string) bool {
	return document.IsDocument(name) || document.HasEnding(name, ".xml")
}

// IsChangelog tells a history that is a changelog from one that is a folder or a dump.
func IsChangelog(history string) bool { return isStructured(history) }

// changelogName matches what people call a changelog: by that word, a version or a ticket, or what it does.
var changelogName = regexp.MustCompile(
	`(?i)change|liquibase|migrat|master|table|schema|column|\d|^(root|main|db|init|add|create|drop|alter|rename|remove|update|modify)`)

func mayBeChangelog(base string) bool { return isStructured(base) && changelogName.MatchString(base) }

var masterName = regexp.MustCompile(
	`^((db|database|liquibase)[._-]?)?((master|root|main)[._-]?)?(change[_-]?log)?([._-]?(master|root|main))?$`)

// IsMaster reports whether a file is named and placed as the changelog that Liquibase is pointed at.
func IsMaster(name string) bool {
	says := func(word string) bool { return strings.Contains(stem(name), word) }
	if !isStructured(name) || !says("change") && !says("master") && !says("root") || !masterName.MatchString(stem(name)) {
		return false
	}
	if says("change") {
		// A project's list of releases goes by the same word.
		return hasWord(name, "db", "database", "dbchangelog", "liquibase", "resources", "migrations", "migration")
	}
	return hasWord(path.Dir(name), "liquibase", "changelog", "changelogs", "db", "migrations")
}

// mastersAmong returns the master changelogs, without those that lie below another, which is taken to include them.
func mastersAmong(names []string) []string {
	candidates := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !IsMaster(name) })
	rank := func(name string) int {
		if hasWord(stem(name), "master", "root") {
			return 0
		}
		return 1
	}
	slices.SortFunc(candidates, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), rank(a)-rank(b), strings.Compare(a, b))
	})
	var masters []string
	for _, name := range candidates {
		if !slices.ContainsFunc(masters, func(master string) bool { return tree.IsBelow(name, path.Dir(master)) }) {
			masters = append(masters, name)
		}
	}
	return masters
}

// An element is a part of a changelog, such as an include, a changeset or one of its changes.
type element struct {
	name       string
	pos        contract.Position
	attributes map[string]string
	// text is the SQL of a change that holds some.
	text     string
	children []*element
}

// parseChangelog returns the elements of a changelog, and none for any other document.
func parseChangelog(name, text string) ([]*element, *contract.Problem) {
	if !strings.Contains(text, "databaseChangeLog") {
		return nil, nil
	}
	if document.HasEnding(name, ".xml") {
		return parseXML(name, text)
	}
	parsed, err := document.Parse(name, []byte(text))
	if problem, isFault := contract.AsProblem(err); isFault {
		return nil, &problem
	}
	var elements []*element
	for _, root := range parsed.Documents {
		elements = append(elements, elementOf("", root.Get("databaseChangeLog"), root.Pos).children...)
	}
	return elements, nil
}

// elementOf leaves out the lists that only YAML needs, such as that of a changeset's changes.
func elementOf(name string, node *document.Node, pos contract.Position) *element {
	e := &element{name: name, pos: pos, attributes: map[string]string{}, text: node.Text()}
	for _, item := range node.Items() {
		for _, entry := range item.Entries() {
			switch child := elementOf(entry.Key, entry.Value, entry.Pos); {
			case entry.Key == "changes":
				e.children = append(e.children, child.children...)
			case entry.Value.Kind() == document.Scalar && (entry.Key != "sql" || name == "sql"):
				e.attributes[entry.Key] = entry.Value.Text()
			default:
				e.children = append(e.children, child)
			}
		}
	}
	e.text = cmp.Or(e.text, e.attributes["sql"])
	return e
}

func parseXML(name, text string) ([]*element, *contract.Problem) {
	// The decoder refuses the version 1.1, and an encoding that the text no longer has.
	decoder := xml.NewDecoder(strings.NewReader(strings.Replace(text, "<?xml", "<?any", 1)))
	open := []*element{{}}
	texts := [][]byte{nil}
	for {
		line, column := decoder.InputPos()
		pos := contract.Position{Path: name, Line: line, Column: column}
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, &contract.Problem{Pos: pos, Message: "This is not valid XML: " + contract.Quote(err.Error())}
		}
		last := len(open) - 1
		switch token := token.(type) {
		case xml.StartElement:
			if last > document.MaxDepth {
				problem, _ := contract.AsProblem(document.TooDeep(pos))
				return nil, &problem
			}
			e := &element{name: token.Name.Local, pos: pos, attributes: map[string]string{}}
			for _, attribute := range token.Attr {
				e.attributes[attribute.Name.Local] = attribute.Value
			}
			open[last].children = append(open[last].children, e)
			open, texts = append(open, e), append(texts, nil)
		case xml.CharData:
			texts[last] = append(texts[last], token...)
		case xml.EndElement:
			open[last].text = string(texts[last])
			open, texts = open[:last], texts[:last]
		}
	}
	var elements []*element
	for _, root := range open[0].children {
		elements = append(elements, root.children...)
	}
	return elements, nil
}
