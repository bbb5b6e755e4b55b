package site

import (
	"regexp"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/diff"
)

// A site may be more public than its repository, and people do put passwords into servers.
const secretWords = `(?:password|passwd|pwd|secret|token|credentials?|(?:api|access|private|account|secret)[ _-]?key)`

var (
	secretName   = regexp.MustCompile(`(?i)` + secretWords + `$`)
	secretInText = regexp.MustCompile(`(?i)(://)[^\s/@:]*:[^\s/@]+(@)|(` + secretWords + `(?:=|: ))[^\s&;,}` + "`" + `]+`)
)

func namesSecret(key string) bool { return secretName.MatchString(key) }

func withoutSecrets(text string) string { return secretInText.ReplaceAllString(text, "$1$3…$2") }

// discreetly returns a change's message without what looks like a secret.
func discreetly(c diff.Change) string {
	if c.Facet.Aspect == contract.OfTrait && namesSecret(c.Facet.Name) {
		return "Its " + contract.Quote(c.Facet.Name) + " was changed."
	}
	return withoutSecrets(c.Message)
}
