package policy_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/tree"
)

func TestPoliciesInTheDocsAreValid(t *testing.T) {
	block := regexp.MustCompile("(?s)```yaml\n(.*?)```")
	for _, page := range []string{"policy", "consumers"} {
		text, err := os.ReadFile("../../docs/" + page + ".md")
		if err != nil {
			t.Fatal(err)
		}
		p, problems, err := policy.Read(policy.Path, tree.Holding(block.FindSubmatch(text)[1]))
		if err != nil || len(problems) > 0 || len(p.Consumers) != 1 {
			t.Errorf("%s: %+v, %v", page, problems, err)
		}
	}
}

func TestGlobs(t *testing.T) {
	const path = "contracts/sales/orders.yaml"
	for glob, want := range map[string]bool{
		"contracts/**": true, "contracts": true, "./contracts/": true, "/contracts/*/*.{yml,yaml}": true, "**/sales": true,
		"contracts/*": false, "contract": false, "sales": false, "*.yaml": false,
	} {
		if got := (policy.Globs{glob}).Match(path); got != want {
			t.Errorf("%s: got %t", glob, got)
		}
	}
}
