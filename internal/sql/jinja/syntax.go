package jinja

// A statement is a piece of data or a tag, with the statements that it encloses.
type statement interface{ execute(r *run) }

// An expression gives a value.
type expression interface{ evaluate(r *run) Value }

// A located statement knows the line on which it starts.
type located struct {
	statement
	line int
}

type block []located

type (
	dataStatement  struct{ text string }
	printStatement struct{ value expression }
	doStatement    struct{ value expression }
	jumpStatement  struct{ to halt }
	ifStatement    struct {
		condition       expression
		then, otherwise block
	}
	forStatement struct {
		targets         []expression
		items, filter   expression
		body, otherwise block
	}
	setStatement struct {
		targets []expression
		value   expression
	}
	// A scopeStatement keeps the variables that its body sets to itself.
	scopeStatement struct{ body block }
	// A namedBlock is one of dbt's own tags, such as snapshot.
	namedBlock struct {
		tag, name string
		body      block
	}
	callStatement struct {
		call   *callExpression
		caller *Macro
	}
)

// A Macro is a macro's definition.
type Macro struct {
	name       string
	parameters []parameter
	body       block
}

type parameter struct {
	name     string
	fallback expression
}

type (
	literal             struct{ value Value }
	variable            struct{ name string }
	listExpression      struct{ items []expression }
	dictExpression      struct{ keys, values []expression }
	attributeExpression struct {
		of   expression
		name string
	}
	indexExpression  struct{ of, index expression }
	sliceExpression  struct{ of, from, to, step expression }
	notExpression    struct{ operand expression }
	binaryExpression struct {
		operator    string
		left, right expression
	}
	conditionalExpression struct{ condition, then, otherwise expression }
	callExpression        struct {
		callee    expression
		arguments []argument
	}
	// A filterExpression applies a filter or, with isTest, a test.
	filterExpression struct {
		name      string
		isTest    bool
		input     expression
		arguments []argument
	}
	// A captureExpression gives the output of a block.
	captureExpression struct{ body block }
)

// An argument has no name if it is given by position. The names * and ** spread a list and a dict.
type argument struct {
	name  string
	value expression
}
