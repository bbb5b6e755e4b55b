package jsonschema

import (
	"fmt"
	"math/big"
	"slices"

	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/countersign/countersign/internal/document"
	"github.com/countersign/countersign/internal/valueset"
)

// validate checks a record with a library that shares no code with the solver. It
// answers only where a strict validator and a lenient one agree.
func (s *schema) validate(record valueset.Value) valueset.Truth {
	keys := map[string]bool{}
	addKeys(keys, record)
	strict := new(checker).run(bundle{strict: true, keys: keys}, s, record)
	if strict == valueset.Maybe || new(checker).run(bundle{keys: keys}, s, record) != strict {
		return valueset.Maybe
	}
	return strict
}

func addKeys(keys map[string]bool, v valueset.Value) {
	switch v := v.(type) {
	case []valueset.Value:
		for _, item := range v {
			addKeys(keys, item)
		}
	case map[string]valueset.Value:
		for key, member := range v {
			keys[key] = true
			addKeys(keys, member)
		}
	}
}

// A checker is one run of the library.
type checker struct {
	steps int
	doubt bool
}

// mostSteps stops a validation that shared definitions make endless.
const mostSteps = 200_000

func (c *checker) run(b bundle, root *schema, record valueset.Value) (truth valueset.Truth) {
	compiled := c.compile(b, root)
	if compiled == nil {
		return valueset.Maybe
	}
	// The library has no other way to stop than a panic.
	defer func() {
		if c.steps > mostSteps {
			_, truth = recover(), valueset.Maybe
		}
	}()
	err := compiled.Validate(record)
	if c.doubt {
		return valueset.Maybe
	}
	return valueset.TruthOf(err == nil)
}

// compile returns nil if the library refuses the schema.
func (c *checker) compile(b bundle, root *schema) *validator.Schema {
	const address = "urn:countersign:bundle"
	compiler := validator.NewCompiler()
	compiler.UseLoader(validator.SchemeURLLoader{})
	compiler.UseRegexpEngine(c.pattern)
	compiler.AssertVocabs()
	compiler.RegisterVocabulary(&validator.Vocabulary{URL: address, Compile: func(_ *validator.CompilerContext, obj map[string]any) (validator.SchemaExt, error) {
		return watch{c, obj[unknown] != nil}, nil
	}})
	if b.strict {
		compiler.AssertFormat()
	}
	b.definitions = map[string]any{}
	top := b.reference(root)
	top["$defs"] = b.definitions
	if compiler.AddResource(address, top) != nil {
		return nil
	}
	compiled, _ := compiler.Compile(address)
	return compiled
}

// A watch is told of each schema that a value is checked against.
type watch struct {
	*checker
	isUnknown bool
}

func (w watch) Validate(*validator.ValidatorContext, any) {
	w.doubt = w.doubt || w.isUnknown
	w.steps++
	if w.steps > mostSteps {
		panic("too many steps")
	}
}

func (c *checker) pattern(expression string) (validator.Regexp, error) {
	if p, err := valueset.Compile(expression); err == nil {
		return p, nil
	}
	return unknownPattern{c, expression}, nil
}

type unknownPattern struct {
	*checker
	expression string
}

func (p unknownPattern) String() string { return p.expression }

func (p unknownPattern) MatchString(string) bool {
	p.doubt = true
	return true
}

// A bundle is a graph as one document of draft 2020-12.
type bundle struct {
	strict bool
	// keys are all that the record has. Properties under others cannot bear on it.
	keys        map[string]bool
	definitions map[string]any
}

func (b bundle) reference(s *schema) map[string]any {
	name := fmt.Sprint(s.index)
	if b.definitions[name] == nil {
		b.definitions[name] = true
		b.definitions[name] = b.spell(s)
	}
	return map[string]any{"$ref": "#/$defs/" + name}
}

func (b bundle) spell(s *schema) any {
	if s.never {
		return false
	}
	spelled := map[string]any{}
	var further []any
	for _, k := range s.keywords {
		switch shape := forms[k.name].shape; {
		case k.name == disputed && !b.strict, k.name == "prefixItems" && len(k.schemas) == 0:
		case k.name == "$ref" || k.name == disputed || k.name == "allOf":
			further = append(further, b.references(k)...)
		case k.name == unknown:
			spelled[unknown] = true
		case spelled[k.name] != nil: // dependencies beside its successors
			further = append(further, b.spell(&schema{keywords: []*keyword{k}}))
		case shape == someSchemas:
			spelled[k.name] = b.references(k)
		case shape == schemasByName:
			byName := map[string]any{}
			for i, key := range k.keys {
				if k.name == "patternProperties" || b.keys[key.Value] {
					byName[key.Value] = b.reference(k.schemas[i])
				}
			}
			spelled[k.name] = byName
		case shape >= aSchema:
			spelled[k.name] = b.references(k)[0]
		default:
			spelled[k.name] = plainValue(k)
		}
	}
	if len(further) > 0 {
		spelled["allOf"] = further
	}
	return spelled
}

func (b bundle) references(k *keyword) []any {
	all := make([]any, len(k.schemas))
	for i, s := range k.schemas {
		all[i] = b.reference(s)
	}
	return all
}

// plainValue evens out what YAML lets people write, such as a name that is a number.
func plainValue(k *keyword) any {
	names := func(n *document.Node) []any {
		all := []any{}
		for _, item := range n.Items() {
			if !slices.Contains(all, any(typeName(item))) {
				all = append(all, typeName(item))
			}
		}
		return all
	}
	switch shape := forms[k.name].shape; {
	case shape == aText, shape == aType && k.value.Kind() != document.List:
		return typeName(k.value)
	case shape == aType, shape == someNames:
		return names(k.value)
	case shape == aCount:
		return valueset.NumberOf(big.NewRat(int64(k.count()), 1))
	case shape == namesByName:
		byName := map[string]any{}
		for _, e := range k.value.Entries() {
			byName[e.Key] = names(e.Value)
		}
		return byName
	}
	return k.value.Value()
}
