package drift

// This file puts drifts into words.

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/countersign/countersign/internal/contract"
)

func quote(text string) string { return contract.Quote(text) }

// subject returns what reports call the drifting field or, for a table and a key of several fields, the model.
func (d Drift) subject() string {
	if len(d.Fields) != 1 {
		return d.NewModel.Name
	}
	return d.NewModel.Name + "." + d.Fields[0].Name
}

// key identifies the drift in stored waivers and approvals, whatever its wording.
func (d Drift) key() string {
	return fmt.Sprintf("%q %q %s %q %q %q %q", d.New.ID, d.NewModel.Name, d.Facet, d.columnNames(), d.NewName, d.foundType(), d.Unlisted)
}

func (d Drift) foundType() string {
	if d.Facet != OfType {
		return ""
	}
	return cmp.Or(d.Column.Type, d.Column.Declaration)
}

// Problem returns the drift as a problem. The version is the one that the contract needs if it follows its source, and may be empty.
func (d Drift) Problem(version string) contract.Problem {
	p := contract.Problem{Code: contract.SourceDrift, Key: d.key(), Pos: d.Culprit.Or(d.Pos)}
	if d.Cause != SourceEdit {
		p.Message = fmt.Sprintf("The contract promises %s, but %s.", d.promised(), d.fact())
		p.Remedy = fmt.Sprintf("Change the source, or %s.", d.edit())
		p.Warning = d.Cause == Arrival || d.Proof != Contradicted || d.isInDoubt()
		if d.Cause == Arrival && d.Column != nil {
			p.Pos = d.Column.Pos
		}
		if d.Facet == OfTable {
			p.Remedy = "Rename the table there too. " + madeElsewhere
		}
		return p
	}
	p.Message = fmt.Sprintf("%s, but the contract %s promises %s.", d.event(), quote(d.New.Label()), d.promiseAfterEvent())
	if d.Facet == OfTable && d.Was.Table.Name == "" {
		p.Message = fmt.Sprintf("The class %s is gone from %s, but the contract %s is bound to it.",
			quote(d.Was.Table.Class), quote(d.Was.Source.Path), quote(d.New.Label()))
		p.Remedy = "Keep the class, or give its new `path` and `name` in the contract's entry under `sources` in the policy."
		return p
	}
	p.Remedy = fmt.Sprintf("%s, or change the contract: in %s, line %d, %s", d.wayBack(), quote(d.Pos.Path), d.Pos.Line, d.edit())
	if version != "" {
		p.Remedy += ", and set the version to " + version
	}
	p.Remedy += "."
	if d.Facet == OfTable && d.NewName == "" {
		p.Remedy += " " + madeElsewhere
	}
	return p
}

const madeElsewhere = "If the table is now made elsewhere, name that path under `sources` in the policy, or `path: none`."

// isInDoubt reports whether the source has a part that cannot be followed, and that may give the table what it seems to lack.
func (d Drift) isInDoubt() bool {
	for _, doubt := range d.Is.Schema.Doubts {
		if d.Is.Table != nil && !doubt.MayChangeAny && doubt.MayChange(d.Is.Table) {
			return true
		}
	}
	return false
}

// event says, as a sentence without its full stop, what the change does to the source.
func (d Drift) event() string {
	subject := quote(d.subject())
	switch {
	case d.newSchema() != "":
		return fmt.Sprintf("%s moves to the schema %s", subject, quote(d.newSchema()))
	case len(d.Replaced) > 0:
		return fmt.Sprintf("%s now has %s in the place of %s", subject, listOf(d.Unlisted), listOf(d.Replaced))
	case d.IsNameGuessed:
		return fmt.Sprintf("%s is gone, perhaps renamed to %s", subject, quote(d.NewName))
	case d.NewName != "":
		return fmt.Sprintf("%s is renamed to %s", subject, quote(d.NewName))
	case d.Proof == Unknown:
		return subject + " changes in a way that the files do not tell"
	}
	switch d.Facet {
	case OfTable, OfColumn:
		return fmt.Sprintf("%s is gone from %s", subject, quote(d.Was.Source.Path))
	case OfType:
		return fmt.Sprintf("%s becomes %s", subject, quote(d.Column.Type))
	case OfNulls:
		return subject + " may now be null"
	case OfValues:
		if len(d.Unlisted) == 0 {
			return subject + " may now hold any value"
		}
		return fmt.Sprintf("%s may now be %s", subject, listOf(d.Unlisted))
	case OfKey:
	}
	return d.keyName() + " is no longer unique"
}

// newSchema returns the schema to which a table has moved under its own name, if it has.
func (d Drift) newSchema() string {
	if d.Facet != OfTable || d.NewName == "" {
		return ""
	}
	if d.NewName == d.Was.Table.Name {
		return "public"
	}
	namespace, _ := strings.CutSuffix(d.NewName, "."+d.Was.Table.Name)
	if namespace == d.NewName {
		return ""
	}
	return namespace
}

// unknown names what a source does not tell.
func (d Drift) unknown() string {
	what := map[Facet]string{
		OfColumn: "whether it has", OfType: "the type of", OfNulls: "whether null is allowed in", OfValues: "the values of",
	}
	return what[d.Facet] + " " + quote(d.subject())
}

func (d Drift) keyName() string {
	if len(d.Fields) == 1 {
		return quote(d.subject())
	}
	var names []string
	for _, f := range d.Fields {
		names = append(names, f.Name)
	}
	return fmt.Sprintf("%s of %s", quote("("+strings.Join(names, ", ")+")"), quote(d.subject()))
}

// promiseAfterEvent names the promise in a sentence that has named its subject already.
func (d Drift) promiseAfterEvent() string {
	switch d.Facet {
	case OfTable:
		return "that table"
	case OfColumn:
		return "that column"
	case OfType:
		return quote(d.promisedType())
	case OfNulls:
		return "a value in each row"
	case OfValues:
		return "only " + listOf(d.Listed)
	case OfKey:
	}
	if d.IsPrimary {
		return "it as the primary key"
	}
	return "that it is"
}

// promised names the promise by itself.
func (d Drift) promised() string {
	subject := quote(d.subject())
	switch d.Facet {
	case OfTable:
		return "the table " + quote(cmp.Or(d.NewModel.Physical.Value, d.NewModel.Name))
	case OfColumn:
		return subject
	case OfType:
		return fmt.Sprintf("that %s is %s", subject, quote(d.promisedType()))
	case OfNulls:
		return fmt.Sprintf("that %s is never null", subject)
	case OfValues:
		return fmt.Sprintf("that %s is only %s", subject, listOf(d.Listed))
	case OfKey:
	}
	return fmt.Sprintf("that %s is unique", d.keyName())
}

// fact says, as a clause, what the source has in place of a promise.
func (d Drift) fact() string {
	where := quote(d.Is.Source.Path)
	if d.Proof == Unknown {
		return fmt.Sprintf("%s does not tell %s", where, d.unknown())
	}
	switch d.Facet {
	case OfTable:
		return where + " makes none of that name"
	case OfColumn:
		return where + " gives it no such column"
	case OfType:
		return fmt.Sprintf("it is %s in %s", quote(d.Column.Type), where)
	case OfNulls:
		return where + " allows null"
	case OfValues:
		if len(d.Unlisted) == 0 {
			return where + " allows any value"
		}
		return fmt.Sprintf("%s also allows %s", where, listOf(d.Unlisted))
	case OfKey:
	}
	return where + " has no such key"
}

func (d Drift) wayBack() string {
	switch d.Facet {
	case OfTable:
		return "Keep the table or a view in its place"
	case OfColumn:
		return "Keep the column"
	case OfKey:
		return "Keep the key"
	case OfType, OfNulls, OfValues:
	}
	return "Keep the column as it was"
}

// edit says, as a clause, how the contract would follow its source.
func (d Drift) edit() string {
	if d.Facet == OfTable {
		if d.newSchema() != "" {
			return fmt.Sprintf("give %s the schema %s", quote(d.NewModel.Name), quote(d.newSchema()))
		}
		if d.NewName != "" && !d.IsNameGuessed && d.NewModel.Unnamed {
			// Such a model goes by the contract's id, which its consumers have declared.
			return "set " + quote("table: "+d.NewName)
		}
		return d.editOfName(d.NewModel.Element)
	}
	name := quote(d.Fields[0].Name)
	switch d.Facet {
	case OfColumn:
		return d.editOfName(d.Fields[0].Element)
	case OfType:
		if d.Proof == Unknown {
			return "leave out the type of " + name
		}
		if promised := d.Fields[0].Type; promised.MeasurePos.Line > 0 && promised.Length > 0 && isText(d.Type) {
			return fmt.Sprintf("give %s the type %s in the place of its type and its length", name, quote(d.Column.Type))
		}
		return fmt.Sprintf("give %s the type %s", name, quote(d.Column.Type))
	case OfNulls:
		return fmt.Sprintf("let %s be null", name)
	case OfValues:
		if len(d.Unlisted) == 0 {
			return fmt.Sprintf("remove the list of values of %s", name)
		}
		if len(d.Replaced) > 0 {
			return fmt.Sprintf("list %s in the place of %s", listOf(d.Unlisted), listOf(d.Replaced))
		}
		return fmt.Sprintf("add %s to the values of %s", listOf(d.Unlisted), name)
	case OfTable, OfKey:
	}
	return "remove that key"
}

func (d Drift) editOfName(e contract.Element) string {
	switch {
	case d.NewName == "":
		return "remove " + quote(e.Name)
	case d.IsNameGuessed && e.Physical.Value == "":
		return fmt.Sprintf("remove %s or rename it to %s", quote(e.Name), quote(d.NewName))
	case e.Physical.Value != "":
		return fmt.Sprintf("set the physical name of %s to %s", quote(e.Name), quote(d.NewName))
	}
	return fmt.Sprintf("rename %s to %s", quote(e.Name), quote(d.NewName))
}

func (d Drift) promisedType() string {
	t := d.Fields[0].Type
	if t.Kind == contract.Array && t.Elem != nil && t.Elem.Type.Text != "" {
		return t.Elem.Type.Text + "[]"
	}
	if t.Length > 0 && t.MeasurePos.Line > 0 && !strings.Contains(t.Text, "(") {
		return fmt.Sprintf("%s(%d)", t.Text, t.Length)
	}
	return t.Text
}

// listOf quotes the first few of some values.
func listOf(values []string) string {
	const most = 6
	if len(values) > most {
		return fmt.Sprintf("%s and %d more", contract.QuoteAll(values[:most]), len(values)-most)
	}
	return contract.QuoteAll(values)
}
