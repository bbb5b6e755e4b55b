package query

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/sql"
)

// A warehouse is a family of engines that resolve names alike.
type warehouse int

const (
	anyWarehouse warehouse = iota
	bigQuery
	duckDB
	mySQL
	postgres
	redshift
	snowflake
	spark
	sqlServer
	trino
)

var warehouses = map[string]warehouse{
	"athena": trino, "bigquery": bigQuery, "databricks": spark, "duckdb": duckDB, "fabric": sqlServer, "glue": spark, "hive": spark,
	"mariadb": mySQL, "motherduck": duckDB, "mysql": mySQL, "postgres": postgres, "postgresql": postgres, "presto": trino,
	"redshift": redshift, "snowflake": snowflake, "spark": spark, "sqlserver": sqlServer, "starburst": trino, "synapse": sqlServer,
	"trino": trino,
}

// hasRowValues reports whether a table's alias can stand for its whole row.
func (w warehouse) hasRowValues() bool { return w != snowflake && w != redshift && w != trino }

// hasPathsInFrom reports whether a FROM clause can name an array of an earlier table, without UNNEST.
func (w warehouse) hasPathsInFrom() bool { return w == bigQuery || w == redshift || w == anyWarehouse }

// dialects returns the ways to cut the warehouse's SQL into tokens, the likeliest first.
func (w warehouse) dialects() []sql.Dialect {
	own, isKnown := map[warehouse]sql.Dialect{
		bigQuery: sql.BigQuery, duckDB: sql.PostgreSQL, mySQL: sql.MySQL, postgres: sql.PostgreSQL, snowflake: sql.Snowflake,
		spark: sql.Spark, sqlServer: sql.SQLServer, redshift: {DoubledQuotes: true, BackslashEscapes: true, DollarQuotes: true},
		trino: {DoubledQuotes: true, BacktickNames: true},
	}[w]
	all := []sql.Dialect{sql.PostgreSQL, sql.Snowflake, sql.BigQuery, sql.Spark, sql.SQLServer}
	if isKnown {
		return slices.Insert(all, 0, own)
	}
	return all
}

// namesCasts reports whether a cast without an alias may give a column of its operand's name.
func (w warehouse) namesCasts() bool {
	return w == postgres || w == redshift || w == spark || w == anyWarehouse
}

// A cut is the tokens of a text in one dialect.
type cut struct {
	dialect sql.Dialect
	tokens  []sql.Token
	// hasOwnComments is set if a comment starts with // or #, which are operators in other dialects.
	hasOwnComments bool
}

// oddities counts the tokens which suggest that the dialect is the wrong one.
func (c cut) oddities() (count int) {
	for i := range c.tokens {
		if isOdd(c.tokens, i) {
			count++
		}
	}
	return count
}

// tokenize cuts a text, without its comments, in the dialect that leaves the fewest oddities. Even a warehouse that is named is only
// tried first, since one repository can hold SQL for several.
func tokenize(text string, w warehouse) cut {
	var best cut
	fewest := -1
	for _, dialect := range w.dialects() {
		each := cutIn(dialect, text)
		if count := each.oddities(); fewest < 0 || count < fewest {
			best, each, fewest = each, best, count
		}
		if each.tokens != nil {
			spareTokens.keep(each.tokens)
		}
		if fewest == 0 {
			break
		}
	}
	return best
}

// cutIn leaves out comments, and the rows of constants after the first in VALUES, of which a dump has millions.
func cutIn(dialect sql.Dialect, text string) cut {
	tokens, hasOwnComments := spareTokens.take(), false
	// rowStart is the index of the bracket that opens the present row, as long as that has only constants. It is 0 otherwise.
	isInValues, rowStart := false, 0
	for token := range dialect.Tokens(text) {
		switch {
		case token.Kind == sql.Comment:
			hasOwnComments = hasOwnComments || token.Text[0] == '#' || strings.HasPrefix(token.Text, "//")
			continue
		case token.Text == ")" && rowStart > 0:
			tokens, rowStart = tokens[:rowStart-1], 0
			continue
		case token.Text == "(" && isInValues && tokenAt(tokens, len(tokens)-1).Text == "," && tokenAt(tokens, len(tokens)-2).Text == ")":
			rowStart = len(tokens)
		case token.Kind == sql.Word && !token.Is("null") && !token.Is("true") && !token.Is("false"):
			isInValues, rowStart = token.Is("values") || isInValues && !token.Is("select") && !token.Is("pivot"), 0
		case token.Kind == sql.QuotedName, token.Kind == sql.Unclosed, token.Kind == sql.Symbol && token.Text != "," && token.Text != "-":
			rowStart = 0
		}
		tokens = append(tokens, token)
	}
	return cut{dialect: dialect, tokens: tokens, hasOwnComments: hasOwnComments}
}

// tokenAt returns an empty symbol where there is no token.
func tokenAt(tokens []sql.Token, i int) sql.Token {
	if i < 0 || i >= len(tokens) {
		return sql.Token{Kind: sql.Symbol}
	}
	return tokens[i]
}

// isOdd reports whether a token suggests that the text was cut in the wrong dialect.
func isOdd(tokens []sql.Token, i int) bool {
	token := tokens[i]
	if token.Kind != sql.Symbol && token.Kind != sql.String {
		return token.Kind == sql.Unclosed
	}
	last, next := tokenAt(tokens, i-1), tokenAt(tokens, i+1)
	touches := token.End() == next.Offset
	switch token.Text {
	case "`", `\`:
		return true
	case "#":
		isOperator := touches && (next.Is(">") || next.Is("-") && last.Line == token.Line)
		isTemporaryTable := touches && last.Kind == sql.Word && last.Line == token.Line
		return !isOperator && !isTemporaryTable && !isHashPosition(tokens, i) && looksLikeComment(tokens, i, i+1)
	case "/":
		return touches && next.Is("/") && looksLikeComment(tokens, i, i+2)
	case "[":
		return last.Is("from") || last.Is("join") || last.Is(".")
	}
	return token.Kind == sql.String && touches && next.Kind == sql.Word && !isKeyword(strings.ToLower(next.Text))
}

// looksLikeComment tells a mark that starts a comment from the same mark as an operator, which has one operand on each side.
func looksLikeComment(tokens []sql.Token, mark, after int) bool {
	last := tokenAt(tokens, mark-1)
	lacksLeft := last.Line != tokens[mark].Line || last.Is(",") || last.Is("(") || last.Is(";") || last.Is("select")
	followsAlias := tokenAt(tokens, mark-2).Is("as")
	return lacksLeft || followsAlias || startsWithTwoWords(tokens, after)
}
