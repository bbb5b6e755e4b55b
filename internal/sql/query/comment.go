package query

// This file tells // and # as the marks of comments from the same marks as operators, as in DuckDB's "a // 2" and PostgreSQL's "a # b".

import (
	"sort"
	"strings"

	"github.com/countersign/countersign/internal/sql"
)

// markEnd returns the index after the // or # that starts at i, or i if there is none. PostgreSQL also has #> and #>>.
func markEnd(tokens []sql.Token, i int) int {
	switch token, next := tokens[i], tokenAt(tokens, i+1); {
	case token.Kind != sql.Symbol:
	case token.Text == "/" && next.Is("/") && token.End() == next.Offset:
		return i + 2
	case token.Text == "#":
		end := i + 1
		for tokenAt(tokens, end).Is(">") {
			end++
		}
		return end
	}
	return i
}

// canAllBeOperators reports whether each // and # stands between two operands, or is a position such as DuckDB's #3.
// One that is neither shows that they are all comments.
func canAllBeOperators(tokens []sql.Token, hasPositions bool) bool {
	for i := range tokens {
		after := markEnd(tokens, i)
		if after == i || hasPositions && isHashPosition(tokens, i) {
			continue
		}
		hasLeft := endsOperand(tokenAt(tokens, i-1)) && !tokenAt(tokens, i-2).Is("as")
		if !hasLeft || !startsOperand(tokenAt(tokens, after)) || isProse(tokens, after) {
			return false
		}
	}
	return true
}

// canAllBeComments reports whether there is a // or #, and each of them can start a comment.
func canAllBeComments(tokens []sql.Token) bool {
	hasMark := false
	for i := 0; i < len(tokens); i++ {
		after := markEnd(tokens, i)
		if after == i {
			continue
		}
		nextLine := max(after, lineEnd(tokens, i))
		operand, following := tokenAt(tokens, after), tokenAt(tokens, nextLine)
		isPath := tokens[after-1].Is(">") && tokens[i].End() == tokens[i+1].Offset
		isCalculation := operand.Kind == sql.Number && tokenAt(tokens, after+1).Is("as")
		// A comment would take away the comma between two columns.
		endsItem := tokens[nextLine-1].Is(",") && endsOperand(tokenAt(tokens, i-1)) &&
			following.Kind != sql.Symbol && startsOperand(following)
		isTable := tokens[i].End() == operand.Offset && wordsBeforeTables[strings.ToLower(tokenAt(tokens, i-1).Text)]
		if isPath || isTable || isCalculation || endsItem {
			return false
		}
		hasMark, i = true, nextLine-1
	}
	return hasMark
}

// lineEnd returns the index after the last token on the line of the one at i.
func lineEnd(tokens []sql.Token, i int) int {
	return i + sort.Search(len(tokens)-i, func(n int) bool { return tokens[i+n].Line > tokens[i].Line })
}

// isHashPosition recognises the # of DuckDB's #3, which is the third column, where an operand is due.
func isHashPosition(tokens []sql.Token, i int) bool {
	last, number, next := tokenAt(tokens, i-1), tokenAt(tokens, i+1), tokenAt(tokens, i+2)
	if tokens[i].Text != "#" || number.Kind != sql.Number || number.Offset != tokens[i].End() || strings.Contains(number.Text, ".") {
		return false
	}
	return i > 0 && !endsOperand(last) && !last.Is(";") && !next.Is(":") && (isKeywordToken(next) || !startsWithTwoWords(tokens, i+2))
}

// hasProse reports whether two words follow some // or #. That is mostly a comment, and hardly ever an operand with its alias,
// unless the line ends in a comma.
func hasProse(tokens []sql.Token) bool {
	for i := range tokens {
		if after := markEnd(tokens, i); after > i && startsWithTwoWords(tokens, after) && !tokens[lineEnd(tokens, i)-1].Is(",") {
			return true
		}
	}
	return false
}

// startsWithTwoWords reports whether the line of a mark goes on, from the index after it, with two words that end no column.
func startsWithTwoWords(tokens []sql.Token, after int) bool {
	first, second := tokenAt(tokens, after), tokenAt(tokens, after+1)
	return first.Kind == sql.Word && second.Kind == sql.Word && second.Line == tokens[after-1].Line &&
		!second.Is("as") && !second.Is("from")
}

func endsOperand(token sql.Token) bool {
	return token.Is(")") || token.Is("]") || token.Is("end") || token.Kind != sql.Symbol && !isKeywordToken(token)
}

func isKeywordToken(token sql.Token) bool {
	return token.Kind == sql.Word && isKeyword(strings.ToLower(token.Text))
}

var operandOpeners = words("( - + $ : ? % @ {")

func startsOperand(token sql.Token) bool {
	if token.Kind == sql.Symbol {
		return operandOpeners[token.Text]
	}
	return token.Is("case") || !isKeywordToken(token)
}

// isProse reports whether a line goes on, from an index, with three words that are no keywords. SQL has at most an operand and its alias.
func isProse(tokens []sql.Token, from int) bool {
	for i := from; i < from+3; i++ {
		if token := tokenAt(tokens, i); token.Kind != sql.Word || token.Line != tokens[from].Line || isKeywordToken(token) {
			return false
		}
	}
	return true
}
