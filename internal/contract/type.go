package contract

import "fmt"

// A Type is the set of values that a field can hold. In every measure, zero
// means that there is no bound.
type Type struct {
	Kind Kind
	// Text is the type as written, in lower case and without nested types.
	Text string
	Pos  Position
	// MeasurePos is the place of a length or precision stated by a key of its own.
	MeasurePos Position

	// Bits is the width of a number, or of a string's characters.
	Bits     int
	Unsigned bool
	// Precision and Scale are a decimal's digits. For a time, Scale counts the
	// digits of a second.
	Precision, Scale  int
	MinLength, Length int
	// Padded marks a string or bytes of fixed length.
	Padded bool
	Zone   Zone

	Record *Record
	Extra  Permit
	// Key and Elem are a map's keys and values. Elem is also an array's items.
	Key, Elem *Field
}

// Identity is equal for two spellings of one type. It leaves out nested types.
func (t Type) Identity() string {
	name := ""
	if t.Kind == Other {
		name = t.Text
	}
	return fmt.Sprintf("%s %s bits=%d unsigned=%t digits=%d,%d length=%d..%d padded=%t zone=%s",
		t.Kind, name, t.Bits, t.Unsigned, t.Precision, t.Scale, t.MinLength, t.Length, t.Padded, t.Zone)
}

// A Kind is a family of types. The names are part of stored fingerprints.
type Kind string

// The families of type.
const (
	Untyped Kind = ""
	Boolean Kind = "boolean"
	Integer Kind = "integer"
	Float   Kind = "float"
	Decimal Kind = "decimal"
	// Number is any number at all, as in JSON.
	Number    Kind = "number"
	String    Kind = "string"
	UUID      Kind = "uuid"
	Bytes     Kind = "bytes"
	Date      Kind = "date"
	Time      Kind = "time"
	Timestamp Kind = "timestamp"
	Object    Kind = "object"
	Array     Kind = "array"
	Map       Kind = "map"
	// Other types are equal only to those with the same text.
	Other Kind = "other"
)

// A Zone says how a time relates to time zones.
type Zone string

// ZoneUnsaid is a bare TIMESTAMP of an unknown warehouse, which may be any of the others.
const (
	ZoneUnsaid Zone = ""
	ZoneNone   Zone = "none"
	ZoneKept   Zone = "kept"
	ZoneLocal  Zone = "local"
)
