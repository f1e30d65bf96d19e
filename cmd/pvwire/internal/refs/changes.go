package refs

import (
	"github.com/pvwire/pvwire/cmd/pvwire/internal/compare"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/stackref"
)

// comparison says how an output stands to what the producer exports now.
type comparison string

const (
	same          comparison = "same"
	stale         comparison = "stale"
	missing       comparison = "missing"
	removed       comparison = "removed"
	elided        comparison = "elided"
	notComparable comparison = "not comparable"
)

// differs is false for a new output, which breaks nobody.
func (c comparison) differs() bool { return c == stale || c == removed || c == elided }

// change is one difference within an output, masked.
type change struct {
	Path   string       `json:"path"`
	InJSON string       `json:"inJSON,omitempty"`
	What   []string     `json:"what"`
	Old    *codec.Value `json:"old,omitempty"`
	New    *codec.Value `json:"new,omitempty"`
}

// compare says how the output that the consumer was sent stands to the producer's.
func (o *outputReport) compare(p *render.Printer, name string, sent codec.Value, arrived bool, from producer) {
	current, isExported := from.exported.Field(name)
	now := map[string]inspect.Node{}
	switch {
	case !arrived:
		o.Producer = missing
	case !isExported:
		o.Producer = removed
	default:
		o.Producer, now[name] = compareData(sent, current), inspect.Of(current)
	}
	// Equal data may still differ in how its secrets are nested.
	mayNest := !from.unmarked && inspect.Of(sent).HoldsOpenSecret()
	if o.Producer == missing || o.Producer == elided || !o.Producer.differs() && !mayNest {
		return
	}
	before := compare.Mask(p, inspect.NewMap(map[string]inspect.Node{name: inspect.Of(sent)}).Value())
	for d := range compare.Details(p, before, compare.Mask(p, inspect.NewMap(now).Value()), codec.Path{}) {
		d.Nesting = d.Nesting && !from.unmarked
		if d.Nesting || d.What&^codec.NotComparable != 0 {
			o.addChange(p, d)
		}
		if d.Nesting {
			o.Producer = stale
		}
	}
}

func (o *outputReport) addChange(p *render.Printer, d compare.Detail) {
	switch {
	case p.WantsJSON():
		before, after := d.Values()
		o.Changes = append(o.Changes, change{d.Path, d.InJSON, d.Words(), before, after})
	case len(o.rows) < render.MostListed || p.Full:
		o.rows = append(o.rows, d.Row(p, d.Words()))
	default:
		o.moreChanges++
	}
}

func compareData(sent, current codec.Value) comparison {
	worst := same
	for _, c := range compare.Values(sent, current) {
		switch {
		case stackref.LooksElided(c.Old) && c.What&codec.SecrecyChanged == 0:
			return elided
		case c.What != codec.NotComparable:
			worst = stale
		case worst == same:
			worst = notComparable
		}
	}
	return worst
}
