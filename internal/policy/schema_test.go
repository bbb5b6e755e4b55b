package policy_test

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/countersign/countersign/internal/diff"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/tree"
)

const schemaPath = "../../docs/policy.schema.json"

var (
	update  = flag.Bool("update", false, "rewrite the ids of the rules in docs/policy.schema.json")
	ruleIDs = regexp.MustCompile(`("rule": \{\s+"enum": \[\n)[^\]]*(\n +\])`)
)

func TestSchemaListsTheRules(t *testing.T) {
	data, err := os.ReadFile(schemaPath)
	if err != nil || !ruleIDs.Match(data) {
		t.Fatalf("no list of rules found: %v", err)
	}
	const indent = `        "`
	list := indent + strings.Join(diff.RuleIDs(), "\",\n"+indent) + `"`
	want := ruleIDs.ReplaceAllString(string(data), "${1}"+list+"${2}")
	if *update {
		if err := os.WriteFile(schemaPath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if d := cmp.Diff(want, string(data)); d != "" {
		t.Errorf("run make golden\n%s", d)
	}
}

func compileSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

// remedyFor returns the first that the parser has for a policy, or "".
func remedyFor(text string) string {
	if _, problems, _ := policy.Read(policy.Path, tree.Holding([]byte(text))); len(problems) > 0 {
		return problems[0].Remedy
	}
	return ""
}

var quotedWord = regexp.MustCompile("`(\\w+)`")

// The parser lists the keys or values that it takes in answer to one that it does not.
func TestSchemaHasTheParsersKeysAndValues(t *testing.T) {
	const stranger = "zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz"
	var walk func(s *jsonschema.Schema, around func(string) string)
	compared := 0
	compare := func(text string, want []string) {
		var got []string
		for _, m := range quotedWord.FindAllStringSubmatch(remedyFor(text), -1) {
			got = append(got, m[1])
		}
		if compared++; !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s: the parser takes %v, and the schema %v", text, got, want)
		}
	}
	walk = func(s *jsonschema.Schema, around func(string) string) {
		switch level, _ := s.AdditionalProperties.(*jsonschema.Schema); {
		case s.Ref != nil:
			walk(s.Ref, around)
		case s.Items2020 != nil:
			walk(s.Items2020, func(inner string) string { return around("[" + inner + "]") })
		case s.PropertyNames != nil:
			walk(level, func(inner string) string { return around("{field-added: " + inner + "}") })
		case s.Enum != nil:
			compare(around(stranger), texts(s.Enum.Values))
		case s.Properties != nil:
			compare(around("{"+stranger+": 1}"), slices.Collect(maps.Keys(s.Properties)))
			for key, value := range s.Properties {
				walk(value, func(inner string) string { return around("{" + key + ": " + inner + "}") })
			}
		}
	}
	if walk(compileSchema(t), func(whole string) string { return whole }); compared != 21 {
		t.Errorf("compared %d lists", compared)
	}
}

func texts(values []any) (all []string) {
	for _, v := range values {
		all = append(all, v.(string))
	}
	return all
}

func TestSchemaAndParserAgree(t *testing.T) {
	policies := []string{
		"admins: '@lead'", "admins: [lead]", "admins: {a: b}", "owners:", "owners: {A Team: '@acme/a.b'}", "owners: {a: [b]}",
		"require: {review_period: 0, deprecation_notice: 2 weeks}", "require: {review_period: soon}",
		"require: {review_period: 3}", "require: {owner: 7}",
		"consumers: [{name: a}]", "consumers: [{name: a, contract: b, version: 1, fields: id, tolerates: [field-added]}]",
		"consumers: [{name: a, contract: b, tolerates: [all]}]", "consumers: [{name: a, contract: b, repository: shop}]",
		"samples: [{contract: a}]", "samples: [{contract: a, paths: b, decimal: x}]",
		"samples: [{contract: a, paths: b, decimal: ',', nulls: [NA]}]",
		"overrides: [{mode: report}]", "overrides: [{paths: labs, admins: []}]", "contracts: ['']", "consumer_repositories: []",
	}
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range pages {
		text, _ := os.ReadFile(page)
		for _, m := range regexp.MustCompile("(?s)```yaml\n((?:mode|consumers|samples):.*?)```").FindAllSubmatch(text, -1) {
			if policies = append(policies, string(m[1])); remedyFor(string(m[1])) != "" {
				t.Errorf("%s has a broken policy:\n%s", page, m[1])
			}
		}
	}
	schema := compileSchema(t)
	for _, text := range policies {
		file, err := document.Parse(policy.Path, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(file.Documents[0].Value()); (err == nil) != (remedyFor(text) == "") {
			t.Errorf("%s: the schema says %v, and the parser %q", text, err, remedyFor(text))
		}
	}
}
