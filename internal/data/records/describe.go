package records

// This file says what columns a file has, for a contract that is made from it.

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/data/input"
)

// A Description is what a file shows of one of its columns.
type Description struct {
	Name string
	// Type is in the words of SQL, such as bigint or array<text>. It is empty where the file does not tell.
	Type       string
	IsRequired bool
}

// Describe returns the columns of a CSV or Parquet file. Parquet declares them, while those of CSV are inferred from all its rows.
func Describe(name string, file io.Reader) ([]Description, error) {
	reader, err := Open(name, file, shapeOf(nil), input.Options{})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	switch r := reader.(type) {
	case *parquetReader:
		var columns []Description
		for _, n := range r.root.children {
			columns = append(columns, Description{Name: n.name, Type: n.sqlType(), IsRequired: n.Required()})
		}
		return columns, nil
	case *csvReader:
		return r.describe()
	}
	return nil, nil
}

// rowsForRequired is how many rows must all have a value before a column counts as required. A few full rows may be chance.
const rowsForRequired = 100

// A cellType is a type with the test of whether a cell is surely one of its values.
type cellType struct {
	name   string
	admits func(cell string) bool
}

// cellTypes are tried in order. They leave as text what only looks like a number, such as 00420 or +4930123, and what can be read in
// two ways, such as 03/04/2026.
var cellTypes = []cellType{
	{"boolean", regexp.MustCompile(`^(?i:true|false)$`).MatchString},
	{"bigint", regexp.MustCompile(`^-?(0|[1-9]\d{0,17})$`).MatchString},
	{"double", regexp.MustCompile(`^-?(0|[1-9]\d{0,14})(\.\d+([eE][-+]?\d\d?)?)?$`).MatchString},
	{"date", inLayout(time.DateOnly)},
	{"timestamptz", inLayout(time.RFC3339)},
	{"timestamp", inLayout(localTimestampLayout)},
	{"text", func(string) bool { return true }},
}

func inLayout(layout string) func(string) bool {
	return func(cell string) bool {
		_, err := time.Parse(layout, strings.Replace(cell, " ", "T", 1))
		return err == nil
	}
}

func (c *csvReader) describe() ([]Description, error) {
	candidates, filled := make([][]cellType, len(c.columns)), make([]int, len(c.columns))
	for i := range candidates {
		candidates[i] = slices.Clone(cellTypes)
	}
	rows := 0
	for ; ; rows++ {
		row, err := c.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if row.broken != "" {
			message := "This row cannot be read: " + string(row.broken) + "."
			return nil, c.problem(contract.SyntaxError, row.Line, message, "Mend it, or take it out.")
		}
		for i := range c.columns {
			if cell := strings.TrimSpace(row.cells[i]); cell != "" {
				candidates[i] = slices.DeleteFunc(candidates[i], func(t cellType) bool { return !t.admits(cell) })
				filled[i]++
			}
		}
	}
	var columns []Description
	for i, col := range c.columns {
		d := Description{Name: col.name, IsRequired: rows >= rowsForRequired && filled[i] == rows}
		if filled[i] > 0 {
			d.Type = candidates[i][0].name
		}
		if !col.unnamed {
			columns = append(columns, d)
		}
	}
	return columns, nil
}

func (n *schemaNode) sqlType() string {
	if n.Repeated() {
		return "array<" + n.sqlTypeOfOne() + ">"
	}
	return n.sqlTypeOfOne()
}

func (n *schemaNode) sqlTypeOfOne() string {
	switch {
	case n.Leaf():
		return sqlTypeOfLeaf(n.Type())
	case n.isWrapper:
		return n.children[0].sqlType()
	case n.isMap && len(n.children[0].children) == 2:
		entry := n.children[0].children
		return "map<" + entry[0].sqlType() + "," + entry[1].sqlType() + ">"
	}
	var members []string
	for _, child := range n.children {
		name := child.name
		if !plainMember.MatchString(name) {
			name = "`" + name + "`"
		}
		members = append(members, name+":"+child.sqlType())
	}
	return "struct<" + strings.Join(members, ",") + ">"
}

var plainMember = regexp.MustCompile(`^[A-Za-z_]\w*$`)

var physicalTypes = map[parquet.Kind]string{
	parquet.Boolean: "boolean", parquet.Int32: "integer", parquet.Int64: "bigint", parquet.Int96: "timestamp", parquet.Float: "real",
	parquet.Double: "double", parquet.ByteArray: "bytes", parquet.FixedLenByteArray: "bytes",
}

func sqlTypeOfLeaf(t parquet.Type) string {
	var logical format.LogicalTypeValue
	if stated := t.LogicalType(); stated != nil {
		logical = stated.Value
	}
	switch logical := logical.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		return "text"
	case *format.UUIDType:
		return "uuid"
	case *format.DateType:
		return "date"
	case *format.TimeType:
		return "time"
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return "timestamptz"
		}
		return "timestamp"
	case *format.DecimalType:
		return fmt.Sprintf("decimal(%d,%d)", logical.Precision, logical.Scale)
	case *format.IntType:
		if !logical.IsSigned {
			return fmt.Sprint("uint", logical.BitWidth)
		}
	}
	return physicalTypes[t.Kind()]
}
