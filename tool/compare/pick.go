package compare

import (
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// picker takes the fields of one weight out of a record. Outside of property values, it leaves
// out what is at its default, as some of Pulumi's writers do.
type picker struct {
	side     *side
	record   *form.Record
	wanted   weight
	spelling changes.Spelling
	// news lists the sides and options in which this record differs from the resource's last
	// record. The rest is compared as part of the resource, and so is left out here.
	news []form.Role
	// found, if it is set, is told of each incidental field.
	found func(name string, value inspect.Node)
}

// place is a position in a record.
type place struct {
	key    string
	weight weight
	rules  []*rule
	// fields are those of the record's fields that lie here or further down.
	fields []fieldAhead
	// toOptions leads from here to the resource's options, if hasOptions.
	toOptions  []string
	hasOptions bool
	isOption   bool
}

type fieldAhead struct {
	*form.Field
	steps []codec.Step
}

func (at place) below(step codec.Step) place {
	next := place{key: step.Key, weight: at.weight, isOption: at.isOption}
	for _, field := range at.fields {
		if len(field.steps) > 0 && field.steps[0] == step {
			next.fields = append(next.fields, fieldAhead{field.Field, field.steps[1:]})
		}
	}
	if step.Kind == codec.StepIndex {
		next.rules = at.rules
		return next
	}
	for _, r := range at.rules {
		next.follow(r, step.Key)
	}
	switch {
	case !at.hasOptions:
	case len(at.toOptions) == 0:
		next.isOption = form.IsOption(step.Key)
	case at.toOptions[0] == step.Key:
		next.toOptions, next.hasOptions = at.toOptions[1:], true
	}
	return next
}

func (at *place) follow(r *rule, key string) {
	if r = r.below[key]; r == nil {
		return
	}
	if r.weight > at.weight {
		at.key, at.weight = key, r.weight
	}
	if r.below != nil {
		at.rules = append(at.rules, r)
	}
}

// field returns the field that stands exactly here, or nil.
func (at place) field() *form.Field {
	if len(at.fields) == 0 || len(at.fields[0].steps) > 0 {
		return nil
	}
	return at.fields[0].Field
}

// start returns the top of a record, and what stands there.
func (p *picker) start() (at place, top inspect.Node) {
	r, kinds := p.record, []string{"resource"}
	switch top = inspect.Of(r.Value); {
	case !p.side.Form.Is(form.HasResources):
		at.follow(rules, "file")
		// The values are compared as one bag, apart from this.
		if top = besideSettings(r); top.Tag() == inspect.Null && p.wanted == incidental {
			return place{fields: []fieldAhead{{Field: new(form.Field)}}}, inspect.Of(r.Value)
		}
		return at, top
	case r.Call != nil:
		kinds = []string{"call", r.Call.Service, r.Call.Method}
		if r.IsRepeated() {
			top = without(top, string(form.Request))
		}
	case p.side.Form.Is(form.HasDecisions) && r.URN == "":
		kinds = []string{"diagnostic"}
	case p.side.IsList:
		kinds = []string{"event"}
	case r.Owner != form.OfResource:
		kinds = nil
		at.follow(rules.below["file"], headerName(r))
	}
	if _, isProvider := r.URN.Type().ProviderPackage(); isProvider {
		kinds = append(kinds, "provider")
	}
	for _, kind := range kinds {
		at.follow(rules, kind)
	}
	at.fields = make([]fieldAhead, len(r.Fields))
	for i := range r.Fields {
		at.fields[i] = fieldAhead{&r.Fields[i], r.Fields[i].Within().Steps()}
	}
	at.toOptions, at.hasOptions = r.OptionsAt()
	at.hasOptions = at.hasOptions && r.URN != ""
	return at, top
}

// all returns the record's fields of the wanted weight, or null if it has none.
func (p *picker) all() inspect.Node {
	at, top := p.start()
	if picked := p.pick(place{}, at, top); !changes.IsDefault(picked) {
		return picked
	}
	return inspect.Node{}
}

func (p *picker) pick(parent, at place, n inspect.Node) (picked inspect.Node) {
	isWanted, field := at.weight == p.wanted, at.field()
	switch {
	case at.weight > p.wanted, p.wanted == decisive && at.isOption && !slices.Contains(p.news, changes.OptionsSide):
	case field != nil && !isWanted:
		picked, isWanted, at.key = ignoredKeys(n.Reveal()), true, ignoredKeysName
	case field != nil:
		if !field.Final || p.record.URN == "" || slices.Contains(p.news, field.Role) {
			picked = p.side.comparableField(field.Role, n)
		}
	case n.Tag().IsPlainContainer() && (len(at.fields) > 0 || !changes.IsSpelledWhole(at.key)):
		picked = p.pickParts(at, n)
	case p.wanted == decisive:
		picked = p.spelling.Option(at.key, n)
	case isWanted:
		picked = n
	default:
		// A part that Spelling removes from a decisive field, such as a provider's ID, is
		// incidental.
		picked = p.spelling.DroppedIDs(at.key, n)
		isWanted = true
	}
	if p.found != nil && isWanted && parent.weight == decisive && !changes.IsDefault(picked) {
		p.found(at.key, picked)
	}
	return picked
}

func (p *picker) pickParts(at place, n inspect.Node) inspect.Node {
	hasAny := false
	picked := n.Rewrite(func(i int, child inspect.Node) inspect.Node {
		step := codec.Step{Key: n.Key(i)}
		if n.Tag() == inspect.List {
			step = codec.Step{Kind: codec.StepIndex, Index: i}
		}
		next := at.below(step)
		part := p.pick(at, next, child)
		if n.Tag() == inspect.Map && changes.IsDefault(part) && (part.Tag() == inspect.Null || !p.countsWhenEmpty(at, next)) {
			return inspect.Omit()
		}
		hasAny = hasAny || part.Tag() != inspect.Null
		return part
	})
	if !hasAny && at.weight != p.wanted {
		return inspect.Node{}
	}
	return picked
}

// countsWhenEmpty is true of property values, of a call's request and reply, and of the
// entries of a detailed diff, where {} says that a property was added.
func (p *picker) countsWhenEmpty(parent, at place) bool {
	isMessage := p.record.Call != nil && parent.key == "" && (at.key == string(form.Request) || at.key == string(form.Response))
	return at.field() != nil || isMessage || parent.key == "detailedDiff"
}

// comparableField opens the secrets of stack config, and makes a secret of what may hold one
// that no mark shows.
func (s *side) comparableField(role form.Role, n inspect.Node) inspect.Node {
	switch role {
	case form.Environment, form.Encoded:
		return inspect.Of(n.Value().WithSecret())
	case form.Config:
		n = s.withSecureOpened(n)
	}
	return inspect.Of(s.Form.ForComparing(n.Value(), s.mask))
}

func without(n inspect.Node, key string) inspect.Node {
	return n.Rewrite(func(i int, member inspect.Node) inspect.Node {
		if n.Key(i) == key {
			return inspect.Omit()
		}
		return member
	})
}
