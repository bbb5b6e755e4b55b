package python

// This file knows classes: their bases, their attributes, and what their constructors hand on.

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source/python/syntax"
	"github.com/countersign/countersign/internal/source/schema"
)

// A class is one of the repository, or of a library's outline.
type class struct {
	name  string
	at    place
	scope *scope
	// lineage and members are worked out when they are first needed.
	lineage []value
	members *value
}

func (c *class) value() value { return value{kind: classKind, class: c} }

// lineage returns a class followed by its ancestors, in the order in which Python looks for attributes. Any other value stands alone.
func (r *reader) lineage(v value) []value {
	c := v.class
	if c == nil {
		return []value{v}
	}
	if c.lineage != nil {
		r.spend(len(c.lineage) / scanStep)
		return c.lineage
	}
	// A class that comes to be its own base finds this.
	c.lineage = []value{v, {}}
	if !r.enter() {
		return c.lineage
	}
	defer r.leave()
	var all []value
	for _, base := range r.bases(c) {
		all = append(all, r.lineage(base)...)
		if r.isExhausted = r.isExhausted || len(all) > maxAncestors; !r.spend(len(all)) {
			return c.lineage
		}
	}
	// An ancestor that several bases share comes after all of them.
	type identity struct {
		class *class
		name  string
	}
	seen := map[identity]bool{{class: c}: true}
	slices.Reverse(all)
	all = slices.DeleteFunc(all, func(ancestor value) bool {
		id := identity{ancestor.class, ancestor.callee().text}
		wasSeen := seen[id]
		seen[id] = true
		return wasSeen
	})
	slices.Reverse(all)
	c.lineage = slices.Insert(all, 0, v)
	return c.lineage
}

func (r *reader) bases(c *class) (bases []value) {
	for _, base := range r.evalArguments(c.at, c.at.statement().Arguments).positional {
		base := base()
		if base.kind == genericKind {
			base = base.callee()
		}
		// A declarative base that a call makes may have a class of the repository behind it.
		if behind := base.args.get("cls").or(base.args.get("model_class")); behind.kind == classKind {
			bases = append(bases, behind)
		}
		bases = append(bases, base)
	}
	return bases
}

// keyword returns an option that stands among the bases, such as table=True.
func (r *reader) keyword(c *class, name string) value {
	return r.evalArguments(c.at, c.at.statement().Arguments).get(name)
}

// classes returns the classes in a lineage whose bodies are known.
func (r *reader) classes(c *class) (classes []*class) {
	for _, ancestor := range r.lineage(c.value()) {
		if ancestor.class != nil {
			classes = append(classes, ancestor.class)
		}
	}
	return classes
}

func (r *reader) descendsFrom(c *class, names ...string) bool {
	return slices.ContainsFunc(r.lineage(c.value()), func(ancestor value) bool { return ancestor.isNamed(names...) })
}

// isOpen reports whether a class may have attributes that are not in sight.
func (r *reader) isOpen(c *class) bool {
	return slices.ContainsFunc(r.lineage(c.value()), isOutOfSight)
}

func isOutOfSight(ancestor value) bool {
	if ancestor.class != nil {
		return ancestor.class.at.statement().IsDamaged
	}
	isOfDjangoApp := strings.HasPrefix(ancestor.text, "django.contrib.") && !ancestor.isNamed("Model")
	return isOfDjangoApp || !slices.Contains(wellKnown, ancestor.library()) && !ancestor.isNamed(basesWithoutColumns...)
}

var basesWithoutColumns = strings.Fields(`object UserMixin SerializerMixin DirtyFieldsMixin LifecycleModel LifecycleModelMixin
	ClusterableModel ExportModelOperationsMixin`)

// newTable returns what the tables of all frameworks have from their class.
func (r *reader) newTable(c *class) *schema.Table {
	t := &schema.Table{Class: c.name, Pos: c.at.pos(), IsOpen: r.isOpen(c)}
	for _, ancestor := range r.classes(c)[1:] {
		t.Uses = append(t.Uses, strings.ToLower(ancestor.name))
	}
	if body := c.scope.body; len(body) > 0 && body[0].Kind == syntax.Evaluation && body[0].Value.Kind == syntax.String {
		summary, _, _ := strings.Cut(strings.TrimSpace(body[0].Value.Text), "\n\n")
		t.Comment = strings.Join(strings.Fields(summary), " ")
	}
	return t
}

// declarations returns, in their order, the last statement about each name in a class's body.
func (r *reader) declarations(c *class) (all []place) {
	if !r.spend(len(c.scope.body)) {
		return nil
	}
	seen := map[string]bool{}
	for i, s := range slices.Backward(c.scope.body) {
		isBareAnnotation := s.Kind == syntax.Assignment && s.Value == nil && len(c.scope.bindings[s.Name]) > 0
		if s.Name != "" && !seen[s.Name] && !isBareAnnotation && !isForTypeChecker(s.Condition) {
			seen[s.Name] = true
			all = append(all, place{c.scope, i})
		}
	}
	slices.Reverse(all)
	return all
}

// inherited returns the declarations of some classes, without those that an earlier class overrides. Each class has its own list.
func (r *reader) inherited(classes []*class) (all [][]place) {
	seen := map[string]bool{}
	for _, c := range classes {
		all = append(all, slices.DeleteFunc(r.declarations(c), func(at place) bool {
			isOverridden := seen[at.statement().Name]
			seen[at.statement().Name] = true
			return isOverridden
		}))
	}
	return all
}

// basesFirst returns the declarations that some classes inherit, those of the last class first.
func (r *reader) basesFirst(classes []*class) []place {
	lists := r.inherited(classes)
	slices.Reverse(lists)
	return slices.Concat(lists...)
}

// own returns what the body of a class itself binds to a name.
func (r *reader) own(c *class, name string) value {
	if index, isBound := c.scope.lastBinding(name, len(c.scope.body)); isBound {
		return r.bound(c.scope, index)
	}
	return absent
}

// find returns what the nearest class of a lineage binds to a name.
func (r *reader) find(c *class, name string) value {
	for _, ancestor := range r.classes(c) {
		if found := r.own(ancestor, name); found.kind != absentKind {
			return found
		}
	}
	return absent
}

func (r *reader) classAttribute(c *class, name string) value {
	if name == "__name__" {
		return textValue(c.name)
	}
	// A class that tracks the changes of a value inherits this from SQLAlchemy.
	if name == "as_mutable" && r.isSQLType(c) {
		return symbolValue("sqlalchemy.as_mutable")
	}
	if r.isEnum(c) {
		if found := r.enumAttribute(c, name); found.kind != absentKind {
			return found
		}
	}
	return r.asSeenFrom(c, r.find(c, name))
}

// asSeenFrom binds a class method to a class, and gives the result of a function that stands for an attribute of the class.
func (r *reader) asSeenFrom(c *class, attribute value) value {
	if attribute.kind != functionKind {
		return attribute
	}
	self := c.value()
	bound := value{kind: functionKind, function: attribute.function, of: &self}
	switch {
	case isComputed(attribute.function.Statement):
		return r.callFunction(bound, arguments{})
	case isDecorated(attribute.function.Statement, "classmethod"):
		return bound
	}
	return attribute
}

func isComputed(s *syntax.Statement) bool {
	return isDecorated(s, "declared_attr", "directive", "cascading", "classproperty")
}

// construct follows an instance of a class of the repository to the library's class that it extends, and to the arguments which its
// constructors hand to that. The first base that isWanted accepts is taken. Without one the result is unknown.
func (r *reader) construct(instance value, isWanted func(base value) bool) (base value, _ arguments) {
	args := instance.args
	for _, ancestor := range r.lineage(instance.callee()) {
		if ancestor.class == nil && isWanted(ancestor) {
			return ancestor, args
		}
		if ancestor.class == nil {
			continue
		}
		if constructor := r.own(ancestor.class, "__init__"); constructor.kind == functionKind {
			args = r.handedOn(constructor.function, instance.callee(), args)
		}
	}
	return value{}, args
}

// handedOn returns the arguments with which a constructor calls that of its base.
func (r *reader) handedOn(constructor *function, self value, args arguments) arguments {
	s := r.scopeOfCall(constructor, arguments{positional: []lazy{self.given}}.then(args))
	for i, statement := range s.body {
		call := statement.Value
		if call == nil || call.Kind != syntax.Call || call.X.Kind != syntax.Attribute || call.X.Text != "__init__" {
			continue
		}
		if statement.Condition != "" {
			break
		}
		handed := r.evalArguments(place{s, i}, call.Items)
		if call.X.X.LastName() != "super" && len(handed.positional) > 0 {
			handed.positional = handed.positional[1:]
		}
		return handed
	}
	return arguments{isOpen: true}
}
