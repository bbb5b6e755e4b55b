package diff

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/document"
	"github.com/countersign/countersign/internal/match"
)

// traitRules holds the rules for a trait that is new, and for one that is
// changed or gone. To declare a unit or a place takes nothing back.
var traitRules = [...]struct{ added, changed *Rule }{
	contract.Metadata:       {MetadataChanged, MetadataChanged},
	contract.Prose:          {DescriptionChanged, DescriptionChanged},
	contract.Owner:          {OwnerChanged, OwnerChanged},
	contract.Classification: {ClassificationChanged, ClassificationChanged},
	contract.Location:       {LocationAdded, LocationChanged},
	contract.Suspect:        {MetadataChanged, Undecided},
	contract.Meaning:        {MetadataChanged, MeaningChanged},
	contract.Opaque:         {Undecided, Undecided},
}

func (d *differ) traits(at place, before, after []contract.Trait) {
	if slices.EqualFunc(before, after, func(a, b contract.Trait) bool { return a.Name == b.Name && a.Value == b.Value }) {
		return
	}
	set := match.Of(before, after).By(traitIdentity)
	set = match.Of(set.Removed, set.Added).By(func(t contract.Trait) string { return "named " + document.Fold(t.Name) })
	for _, t := range set.Removed {
		if !t.Default {
			d.report(at, traitRules[t.Kind].changed, detail{before: traitIdentity(t), oldPos: t.Pos}, " no longer has %s.", quote(t.Name+": "+t.Value))
		}
	}
	for _, t := range set.Added {
		if !t.Default {
			d.report(at, traitRules[t.Kind].added, detail{after: traitIdentity(t), newPos: t.Pos}, " now has %s.", quote(t.Name+": "+t.Value))
		}
	}
	for _, p := range set.Pairs {
		kind := max(p.Old.Kind, p.New.Kind)
		x := detail{before: traitIdentity(p.Old), after: traitIdentity(p.New), newPos: p.New.Pos}
		if kind == contract.Prose {
			d.report(at, DescriptionChanged, x, " changed its %s: %s", contract.Mention(p.New.Name), quote(wordDiff(p.Old.Value, p.New.Value)))
			continue
		}
		from, to := contrast(p.Old.Value, p.New.Value)
		d.report(at, traitRules[kind].changed, x, " changed its %s from %s to %s.", contract.Mention(p.New.Name), quote(from), quote(to))
	}
}

func traitIdentity(t contract.Trait) string {
	value := t.Value
	if t.Kind == contract.Prose {
		value = strings.Join(strings.Fields(value), " ")
	}
	return document.Fold(t.Name) + "=" + document.Abridge(value)
}

// prefixed returns the traits of a promise or a key as those of its element.
func prefixed(owner string, traits []contract.Trait) []contract.Trait {
	traits = slices.Clone(traits)
	for i := range traits {
		traits[i].Name = traits[i].Name + " of the " + owner
	}
	return traits
}
