package migration

// This file tells which database some SQL is for.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/sql"
)

// Foreign stands for every database whose SQL is not read.
const Foreign schema.Dialect = "foreign"

var databases = byWord(map[schema.Dialect]string{
	schema.PostgreSQL: "postgres postgresql pg psql pgsql supabase",
	schema.MySQL:      "mysql mysql8 mariadb singlestore",
	schema.SQLite:     "sqlite sqlite3 turso libsql",
	Foreign: "clickhouse mssql sqlserver tsql oracle cassandra scylla cql h2 hsql hsqldb derby db2 snowflake bigquery spanner duckdb " +
		"databricks hive trino",
})

// databaseWithin matches the names that are distinct enough to count as a part of a word.
var databaseWithin = regexp.MustCompile(`postgres|mysql|sqlite`)

func byWord(lists map[schema.Dialect]string) map[string]schema.Dialect {
	index := map[string]schema.Dialect{}
	for dialect, list := range lists {
		for word := range strings.FieldsSeq(list) {
			index[word] = dialect
		}
	}
	return index
}

// databaseNamedBy returns the one database that a step of a path is named for.
func databaseNamedBy(step string) (_ schema.Dialect, isNamed bool) {
	var named []schema.Dialect
	hasOtherWords := false
	for _, word := range wordsOf(strings.ReplaceAll(strings.ToLower(step), "sql-server", "sqlserver")) {
		if dialect, isDatabase := databases[cmp.Or(databaseWithin.FindString(word), word)]; isDatabase {
			named = append(named, dialect)
		} else if !isForMigrations(word) && !hasWord(word, "db", "database", "sql", "schema", "structure", "persistence", "storage") {
			hasOtherWords = true
		}
	}
	// A service called price-oracle or snowflake-sync has its own tables elsewhere, and to leave those out would be unsafe.
	if named = slices.Compact(named); len(named) != 1 || named[0] == Foreign && hasOtherWords {
		return schema.Portable, false
	}
	return named[0], true
}

// DialectOfPath returns the database that a path is named for, by its innermost step that names one.
func DialectOfPath(name string) schema.Dialect {
	for _, step := range slices.Backward(strings.Split(name, "/")) {
		if dialect, isNamed := databaseNamedBy(step); isNamed {
			return dialect
		}
	}
	return schema.Portable
}

// variant returns the database for which a file such as 1_x.mysql.up.sql stands in for 1_x.up.sql.
func (f file) variant() schema.Dialect {
	for _, part := range strings.Split(stem(f.path), ".")[1:] {
		if part == "cockroach" {
			return Foreign
		}
		if dialect, isDatabase := databases[part]; isDatabase {
			return dialect
		}
	}
	return schema.Portable
}

// dialectOfVariants returns the database to read a folder for, if its files are named for any: the preferred one, if that is among them.
func dialectOfVariants(files []file, preferred schema.Dialect) schema.Dialect {
	named := map[schema.Dialect]bool{}
	for _, f := range files {
		named[f.variant()] = true
	}
	// Where the other files are for all databases, the first variant to be added says nothing of which one is meant.
	if named[schema.Portable] && len(named) <= 2 {
		return schema.Portable
	}
	for _, dialect := range []schema.Dialect{preferred, schema.PostgreSQL, schema.MySQL, schema.SQLite, Foreign} {
		if dialect != schema.Portable && named[dialect] {
			return dialect
		}
	}
	return schema.Portable
}

// variantsFor leaves out the files for other databases, and those for which the database has a variant of its own.
func variantsFor(dialect schema.Dialect, files []file) []file {
	hasOwn := map[string]bool{}
	for _, f := range files {
		hasOwn[f.version] = hasOwn[f.version] || f.variant() == dialect
	}
	return slices.DeleteFunc(files, func(f file) bool {
		return f.variant() != dialect && (f.variant() != schema.Portable || f.version != "" && hasOwn[f.version])
	})
}

// dialectOfScripts goes by the signs of the first script that makes a table, so that no later migration can overturn the answer. Later
// signs only stand in for a guess.
func dialectOfScripts(scripts []schema.Script, given schema.Dialect) schema.Dialect {
	hasTables := false
	for _, script := range scripts {
		dialect, makesTable := dialectOfText(script.Text, given)
		if dialect == Foreign && hasTables {
			// To go by that sign would stop the reading of tables that have been read so far.
			continue
		}
		if dialect != schema.Portable || makesTable && given != schema.Portable {
			return cmp.Or(dialect, given)
		}
		hasTables = hasTables || makesTable
	}
	return cmp.Or(given, schema.PostgreSQL)
}

// signs are the words, and the pairs of words, that only one database has.
var signs = byWord(map[schema.Dialect]string{
	schema.PostgreSQL: "bigserial smallserial timestamptz jsonb bytea citext tsvector plpgsql time+zone as+enum create+extension " +
		"create+domain owner+to comment+on gen_random_uuid search_path character+varying serial+primary uuid+primary uuid+not",
	schema.MySQL: "auto_increment innodb unsigned tinyint mediumint mediumtext longtext longblob charset utf8mb4 )+engine " +
		"modify change+column",
	schema.SQLite: "autoincrement without+rowid )+strict pragma+foreign_keys nocase",
	Foreign:       "mergetree replacingmergetree replicatedmergetree varchar2 uniqueidentifier datetime2 timestamp_ntz keyspace int64",
})

// beforeName has the words that a name follows. A single word is no sign there, since a table or a column can be called anything.
var beforeName = strings.Fields(`( , . column add table view index schema constraint exists references select distinct from join into update
	on where and or by as to drop rename alter function trigger policy role`)

// foreignWeight lets one sign of another database outweigh those that it shares with MySQL, such as tinyint.
const foreignWeight = 10

// dialectOfText returns the database of which a text has the most signs.
func dialectOfText(text string, given schema.Dialect) (_ schema.Dialect, makesTable bool) {
	votes, seen := map[schema.Dialect]int{}, map[string]bool{}
	previous := ""
	for token := range (sql.Dialect{DoubledQuotes: true, BacktickNames: true, DollarQuotes: true}).Tokens(text) {
		if token.Kind == sql.Comment {
			continue
		}
		word := strings.ToLower(token.Text)
		votes[signs[previous+"+"+word]]++
		if !slices.Contains(beforeName, previous) {
			votes[signs[word]]++
			seen[word] = true
		}
		seen["`"] = seen["`"] || word[0] == '`'
		seen["dbo"] = seen["dbo"] || word == "dbo"
		makesTable = makesTable || previous == "create" && word == "table"
		previous = word
	}
	// What has been ported from SQL Server to PostgreSQL often keeps the name of its schema.
	if seen["dbo"] && votes[schema.PostgreSQL] == 0 {
		votes[Foreign]++
	}
	votes[Foreign] *= foreignWeight
	best := slices.MaxFunc([]schema.Dialect{schema.PostgreSQL, schema.MySQL, schema.SQLite, Foreign}, func(a, b schema.Dialect) int {
		return votes[a] - votes[b]
	})
	if votes[best] == 0 {
		best = dialectOfWeakSigns(seen, given)
	}
	return best, makesTable
}

// dialectOfWeakSigns decides between MySQL and SQLite, for a text with words that PostgreSQL lacks.
func dialectOfWeakSigns(seen map[string]bool, given schema.Dialect) schema.Dialect {
	switch {
	case !seen["`"] && !seen["datetime"] && !seen["blob"] && !seen["enum"]:
		return schema.Portable
	case given == schema.MySQL || given == schema.SQLite:
		return given
	case seen["text"] && !seen["varchar"] && !seen["bigint"] && !seen["int"] && !seen["enum"]:
		return schema.SQLite
	}
	return schema.MySQL
}
