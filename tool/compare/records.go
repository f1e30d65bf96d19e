package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// owned is the records of one owner in one file.
type owned struct {
	owner
	id      ownerID
	records []*form.Record
	holder  form.Holder
}

// eachOwner compares all that the comparison of resources leaves over: headers, steps, events,
// calls, and any field that is not known.
func (c *Comparison) eachOwner(f func(group) error) error {
	c.noteWhatOnlyOneHas()
	var holder form.Holder
	var order []ownerID
	held := map[ownerID]*owned{}
	err := c.readOwners(c.old, &holder, func(then *owned) error {
		held[then.id], order = then, append(order, then.id)
		return nil
	})
	if err != nil {
		return err
	}
	err = c.readOwners(c.new, &holder, func(now *owned) error {
		then := cmp.Or(held[now.id], &owned{id: now.id})
		delete(held, now.id)
		holder.Release(then.holder)
		holder.Release(now.holder)
		return c.pairOwners(then, now, f)
	})
	for _, id := range order {
		if then := held[id]; then != nil && err == nil {
			err = c.pairOwners(then, &owned{id: id}, f)
		}
	}
	return err
}

// optionalSections are the calls that a log lacks if it was recorded elsewhere, such as in a
// provider's test.
var optionalSections = map[string]string{
	providerCalls: "provider calls", form.Monitor: "the program's calls", form.Language: "the calls that run the program",
}

func (c *Comparison) onlyOneHas(section string) bool {
	return optionalSections[section] != "" && c.old.sections[section] != c.new.sections[section]
}

// onlyOneHasConfig is true of an export, which never has stack config, and a checkpoint that has.
func (c *Comparison) onlyOneHasConfig() bool {
	return c.old.Form.Is(form.StartsAtOutputs) && c.old.hasConfig != c.new.hasConfig
}

func (c *Comparison) noteWhatOnlyOneHas() {
	for _, s := range []*side{c.old, c.new} {
		for _, section := range slices.Sorted(maps.Keys(s.sections)) {
			if c.onlyOneHas(section) {
				c.skipped.note(optionalSections[section] + ", which only " + s.Name + " has")
			}
		}
		if s.hasConfig && c.resource == "" && c.areAlike() && c.onlyOneHasConfig() {
			c.skipped.note("stack config, which only " + s.Name + " has")
		}
	}
	if c.byResource() && !c.areAlike() {
		c.skipped.note("all but the resources' values, options and steps, because the files have different forms")
	}
}

// needsReading reports whether an owner's records may differ in a way that is to be shown.
func (c *Comparison) needsReading(id ownerID) bool {
	then, now := c.old.tallies[id], c.new.tallies[id]
	if then.isListed && now.records == 0 || now.isListed && then.records == 0 {
		// The whole resource was added or removed.
		return false
	}
	return id != 0 && (then.digest != now.digest || c.showsIncidental && c.incidentalOwners[id])
}

// readOwners calls f on each owner that needs reading, as soon as the file has no more of it.
// holder counts the records from when they are read.
func (c *Comparison) readOwners(s *side, holder *form.Holder, f func(*owned) error) error {
	if !slices.ContainsFunc(s.ownerIDs, c.needsReading) {
		return nil
	}
	open := map[ownerID]*owned{}
	for r, err := range s.Unsealed(func(r *form.Record) bool { return r.Index < len(s.ownerIDs) && c.needsReading(s.ownerIDs[r.Index]) }, s.Unseal) {
		if err != nil {
			return err
		}
		id := s.ownerIDs[r.Index]
		all := cmp.Or(open[id], &owned{id: id})
		all.owner, all.records, open[id] = ownerOf(r, s.home), append(all.records, r), all
		if err := cmp.Or(holder.Hold(r), all.holder.Hold(r)); err != nil {
			return s.Explain(err)
		}
		if r.Index == int(s.tallies[id].last) {
			delete(open, id)
			if err := f(all); err != nil {
				return err
			}
		}
	}
	return nil
}

// entry is a record, and the fields that were picked from it.
type entry struct {
	record *form.Record
	news   []form.Role
	fields [exempt]inspect.Node
}

type slots map[slot][]entry

func (c *Comparison) pairOwners(then, now *owned, f func(group) error) error {
	o := cmp.Or(now.owner, then.owner)
	if o.hasProviderCalls && c.onlyOneHas(providerCalls) {
		return nil
	}
	for _, both := range [][2]*side{{c.old, c.new}, {c.new, c.old}} {
		if s := both[0]; s.IsCutOff() && s.tallies[now.id].records < both[1].tallies[now.id].records {
			if o.hasProviderCalls {
				c.skipped.count("the calls about ", ", because "+s.Name+" is cut off")
			} else {
				c.skipped.note("the entries that " + s.Name + " lacks, because it is cut off")
			}
			return nil
		}
	}
	before, after := c.slotsOf(c.old, then), c.slotsOf(c.new, now)
	// If either record differs from its resource in a side, that side is compared in both records.
	for at, entries := range before {
		for i := range min(len(entries), len(after[at])) {
			entries[i].news = slices.Concat(entries[i].news, after[at][i].news)
			after[at][i].news = entries[i].news
		}
	}
	oldURN, newURN := cmp.Or(then.urn, c.old.home), cmp.Or(now.urn, c.new.home)
	before.pick(c.old, o, homeOf(oldURN, newURN))
	after.pick(c.new, o, homeOf(newURN, oldURN))
	err := f(group{title: o.title, before: before.value(c.old, decisive, after), after: after.value(c.new, decisive, before)})
	if err != nil || !c.showsIncidental || !c.incidentalOwners[now.id] {
		return err
	}
	return f(group{title: o.title, before: before.value(c.old, incidental, after), after: after.value(c.new, incidental, before), isIncidental: true})
}

func (c *Comparison) slotsOf(s *side, o *owned) slots {
	all, resource := slots{}, form.Gather(o.records)
	for _, r := range o.records {
		at := s.slotOf(r, o.owner)
		if c.onlyOneHas(at.section) || r.Owner == form.OfConfig && c.onlyOneHasConfig() {
			continue
		}
		e := entry{record: r}
		for _, field := range r.Fields {
			if field.Final && changes.Differ(field.Value, resource.Sides[field.Role]) {
				e.news = append(e.news, field.Role)
			}
		}
		if options, has := r.Options(); has && !options.Equal(resource.Options) {
			e.news = append(e.news, changes.OptionsSide)
		}
		all[at] = append(all[at], e)
	}
	return all
}

func (all slots) pick(s *side, o owner, home string) {
	spelling := changes.Spelling{Home: home, KeepsIDs: !s.Form.Omits(form.SomeSides)}
	for at, entries := range all {
		for i, e := range entries {
			for w := range e.fields {
				entries[i].fields[w] = (&picker{side: s, record: e.record, wanted: weight(w), spelling: spelling, news: e.news}).all()
			}
		}
		if at.hasNoOrder(o) {
			changes.SortByText(entries, func(e entry) inspect.Node { return e.fields[incidental] })
			changes.SortByText(entries, func(e entry) inspect.Node { return e.fields[decisive] })
		}
	}
}

// value returns the fields of one weight, as a map with the entries of each slot.
func (all slots) value(s *side, w weight, other slots) codec.Value {
	top, sections := map[string]inspect.Node{}, map[string]map[string]inspect.Node{}
	for at := range other {
		// If one file has no such calls, each method that the other has is a change of its own.
		if at.section != "" {
			sections[at.section] = map[string]inspect.Node{}
		}
	}
	for at, entries := range all {
		if at.section != "" && sections[at.section] == nil {
			sections[at.section] = map[string]inspect.Node{}
		}
		var items []inspect.Node
		for i, e := range entries {
			isSurplus := w == incidental && i >= len(other[at]) && isAccountedFor(e.record, e.fields[decisive])
			if e.fields[w].Tag() != inspect.Null && !isSurplus {
				items = append(items, withDetailsOnTop(e.fields[w], at.name))
			}
		}
		switch {
		case items == nil:
		case at == slot{} && len(items) > 1:
			return inspect.NewList(items...).Value()
		case at == slot{}:
			return items[0].Value()
		case at.section != "":
			sections[at.section][at.name] = inspect.NewList(items...)
		case !s.IsList && entries[0].record.Owner != form.OfResource && len(entries) == 1:
			top[at.name] = items[0]
		default:
			top[at.name] = inspect.NewList(items...)
		}
	}
	for section, lists := range sections {
		top[section] = inspect.NewMap(lists)
	}
	return inspect.NewMap(top).Value()
}

// withDetailsOnTop shortens summaryEvent[0].summaryEvent.result to summaryEvent[0].result. An
// event's other members get an "@" before their names.
func withDetailsOnTop(event inspect.Node, kind string) inspect.Node {
	details := event.Field(kind)
	if !strings.HasSuffix(kind, "Event") || details.Tag() != inspect.Map {
		return event
	}
	members := map[string]inspect.Node{}
	for i, member := range details.Children() {
		members[details.Key(i)] = member
	}
	for i, member := range event.Children() {
		if event.Key(i) != kind {
			members["@"+event.Key(i)] = member
		}
	}
	return inspect.NewMap(members)
}
