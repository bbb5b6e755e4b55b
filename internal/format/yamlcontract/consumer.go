package yamlcontract

import (
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
)

// consumers reads a list or a map of consumers, or a single one.
func (r *Reader) consumers(n *document.Node) []contract.Consumer {
	all := members(n, keyConsumerName)
	if n.Get("name").Kind() == document.Scalar || n.Get("team").Kind() == document.Scalar {
		all = []member{{pos: n.Pos, node: n}}
	}
	var consumers []contract.Consumer
	for _, m := range all {
		s, name := r.open(m, keyConsumerName, "owners")
		c := contract.Consumer{Name: name, Pos: m.pos}
		c.Owners, _ = s.Pick(keyConsumerOwners, isTexts).Value.Texts()
		c.Fields, _ = s.Pick(keyConsumerFields, isTexts).Value.Texts()
		c.Tolerates, _ = s.Pick(keyTolerates, isTexts).Value.Texts()
		c.Produces, _ = s.Pick(keyProduces, isTexts).Value.Texts()
		c.Version = s.Pick(keyConsumerRange, IsScalar).Value.Text()
		strict, _ := r.flag(s, keyStrict)
		c.Strict = strict.On
		r.checkSpelling(s, consumerLexicon)
		if c.Name == "" {
			c.Name = strings.Join(c.Owners, ", ")
		}
		if c.Name == "" {
			r.invalid(m.pos, "A consumer without a name", "a map with a `name` and `owners`")
			continue
		}
		consumers = append(consumers, c)
	}
	return consumers
}
