package rails

// This file tells from a dump's own signs which database and which version of Rails have written it.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/internal/source/schema"
)

var postgresMethods = strings.Fields(`enable_extension create_enum create_schema jsonb uuid inet cidr hstore citext tsvector timestamptz`)

// dialectOf returns the database that only could have given a dump, or schema.Portable.
func dialectOf(calls []call) schema.Dialect {
	// MariaDB has some of PostgreSQL's types, so the options of tables are asked first.
	if slices.ContainsFunc(calls, isOfMySQL) {
		return schema.MySQL
	}
	for _, c := range calls {
		switch options := strings.ToUpper(c.option("options")); {
		case slices.Contains(postgresMethods, c.method), c.option("array") == "true", c.option("id") == "serial":
			return schema.PostgreSQL
		case c.method == "create_virtual_table", strings.Contains(options, "WITHOUT ROWID"):
			return schema.SQLite
		}
	}
	return schema.Portable
}

func isOfMySQL(c call) bool {
	return c.option("charset") != "" || c.option("unsigned") != "" || c.option("size") != "" ||
		strings.Contains(c.option("options"), "ENGINE=")
}

// An era has the defaults that differ between versions of Rails.
type era struct {
	// hasSmallIDs is set before 5.1, where an id is an integer and no bigint.
	hasSmallIDs bool
	// hasMicroseconds is set from 7.0 on, where a datetime has the precision 6 unless it says otherwise.
	hasMicroseconds bool
}

// eraOf reads the line that opens a dump. From 7.0 on it names the version, and from 5.2 on its timestamp has underscores. Before that,
// only 5.1 has a reason to write `id: :serial` or `id: :integer`, or has references that are bigint.
func eraOf(calls []call) era {
	i := slices.IndexFunc(calls, func(c call) bool { return c.method == "ActiveRecord" && c.opensBlock })
	if i < 0 {
		return era{}
	}
	tokens := calls[i].tokens
	if open := slices.IndexFunc(tokens, func(t token) bool { return t.is("[") }); open >= 0 && open+1 < len(tokens) {
		major, _ := strconv.Atoi(tokens[open+1].text)
		return era{hasMicroseconds: major >= 7}
	}
	hasPlainTimestamp := slices.ContainsFunc(tokens, func(t token) bool {
		return len(t.text) == len("20170427000000") && strings.Trim(t.text, "0123456789") == "" && t.text < "2019"
	})
	return era{hasSmallIDs: hasPlainTimestamp && !slices.ContainsFunc(calls, showsBigIDs)}
}

func showsBigIDs(c call) bool {
	return c.option("id") == "serial" || c.option("id") == "integer" || c.method == "bigint" && strings.HasSuffix(c.argument(0).text, "_id")
}
