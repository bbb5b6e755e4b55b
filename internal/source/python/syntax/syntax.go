// Package syntax parses as much of Python as declares things: imports, classes, functions, assignments, calls and literals.
// It passes over other statements, and goes on after a line that it cannot read.
package syntax

// maxDepth bounds the nesting of blocks, of expressions and of f-strings.
const maxDepth = 100

const tooDeep = "it is nested more than 100 levels deep"

// A File is a parsed module.
type File struct {
	Body []*Statement
	// Fault is the first place that does not parse, or nil.
	Fault *Fault
}

// A Fault is a line that does not parse.
type Fault struct {
	Line int
	// Cause is a clause, such as "a string is not closed".
	Cause string
}

// A Position is a line and a column in bytes, both counted from 1.
type Position struct{ Line, Column int }

// A StatementKind is a sort of statement.
type StatementKind int

// The kinds of statement, with the fields that each of them sets.
const (
	// Assignment has a Name or a Target, and a Value, an Annotation or both.
	Assignment StatementKind = iota
	// Import binds Name to Module or, if that is set, to its Member. The Name of a star import is "*".
	Import
	// Class has a Name, Decorators, its bases as Arguments, and a Body.
	Class
	// Function has a Name, Decorators, its parameters as Arguments, the Annotation of its result, and a Body.
	Function
	// Return has a Value.
	Return
	// Evaluation has a Value that is not kept, such as a call or a docstring.
	Evaluation
)

// A Statement is a statement of a module, a class or a function. Those within if, for, while, try and with count as its own.
type Statement struct {
	Kind StatementKind
	Position
	Name string
	// Module is dotted, and starts with dots if it is relative.
	Module, Member            string
	Target, Value, Annotation *Expr
	Decorators, Arguments     []*Expr
	Body                      []*Statement
	// Condition is the header of the innermost branch or loop around the statement, such as "if DEBUG". It is empty if it always runs.
	Condition string
	// IsDamaged is set where a part of the Body does not parse.
	IsDamaged bool
}

// An ExprKind is a sort of expression.
type ExprKind int

// The kinds of expression. Each comment shows where the parts go.
const (
	Other         ExprKind = iota // anything whose parts are not kept
	Name                          // Text
	Number                        // Text
	String                        // "Text"
	Format                        // f"Items", each a String or a Field
	Field                         // {Text} in an f-string, not yet parsed
	Attribute                     // X.Text
	Call                          // X(Items)
	Subscript                     // X[Items]
	Keyword                       // Text=X
	Star                          // *X
	DoubleStar                    // **X
	List                          // [Items], also a tuple or a set
	Dict                          // {Items}, each a Pair or a DoubleStar
	Pair                          // Items[0]: Items[1]
	Operation                     // Items, with the operator Text between all of them
	Lambda                        // lambda Items: X
	Comprehension                 // [X for Items[0] in Items[1] if Items[2]], where the filter may be missing
	Choice                        // Items[0] if X else Items[1]
)

// An Expr is an expression.
type Expr struct {
	Kind ExprKind
	Position
	Text  string
	X     *Expr
	Items []*Expr
}

// LastName returns the name with which an expression ends, leaving aside calls: it is "b" for b, a.b and a.b(c).
func (e *Expr) LastName() string {
	for e.Kind == Call {
		e = e.X
	}
	if e.Kind == Name || e.Kind == Attribute {
		return e.Text
	}
	return ""
}
