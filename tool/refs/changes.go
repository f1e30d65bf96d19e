package refs

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/tool/compare"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// Standing compares the consumer's copy of an output with what the producer exports now.
type Standing string

// The standings.
const (
	Same  Standing = "same"
	Stale Standing = "stale"
	// Missing outputs are new in the producer, and Removed ones are gone from it.
	Missing Standing = "missing"
	Removed Standing = "removed"
	// Elided outputs arrived as {}, because the consumer could not decrypt them.
	Elided Standing = "elided"
	// NotComparable outputs are sealed or masked on one side.
	NotComparable Standing = "not comparable"
	// MayChange outputs are unknown in the plan given to [Folder.Suppose], as a whole or in
	// part, and are otherwise the same.
	MayChange Standing = "may change"
)

// differs is false for a new output, which breaks nobody.
func (c Standing) differs() bool { return c == Stale || c == Removed || c == Elided }

// compare says how the output that the consumer was sent stands to the producer's.
func (o *Output) compare(m secrets.Masker, name string, sent codec.Value, arrived bool, from producer) {
	current, isExported := from.exported.Field(name)
	now := map[string]inspect.Node{}
	switch {
	case !arrived:
		o.Producer = Missing
	case !isExported:
		o.Producer = Removed
	case from.isSupposed && holdsUnknown(current):
		atBest := withUnknownsFrom(inspect.Reveal(current), inspect.Reveal(sent), inspect.Node{})
		if o.Producer, now[name] = compareData(sent, atBest.Value()), inspect.Of(current); !o.Producer.differs() {
			o.Producer, now[name] = MayChange, atBest
		}
	default:
		o.Producer, now[name] = compareData(sent, current), inspect.Of(current)
	}
	// Equal data may still differ in how its secrets are nested.
	mayNest := !from.unmarked && inspect.Of(sent).HoldsOpenSecret()
	if o.Producer == Missing || o.Producer == Elided || !o.Producer.differs() && !mayNest {
		return
	}
	before := changes.Mask(m, inspect.NewMap(map[string]inspect.Node{name: inspect.Of(sent)}).Value())
	for c := range (changes.View{IgnoresNesting: from.unmarked}).Between(m, before, changes.Mask(m, inspect.NewMap(now).Value())) {
		if c.Nesting || c.What&^codec.NotComparable != 0 {
			o.Changes = append(o.Changes, compare.Change(c))
		}
		if c.Nesting {
			o.Producer = Stale
		}
	}
}

func compareData(sent, current codec.Value) Standing {
	worst := Same
	for _, c := range changes.Values(sent, current) {
		switch {
		case stackref.LooksElided(c.Old) && c.What&codec.SecrecyChanged == 0:
			return Elided
		case c.What != codec.NotComparable:
			worst = Stale
		case worst == Same:
			worst = NotComparable
		}
	}
	return worst
}
