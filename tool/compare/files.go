package compare

import (
	"errors"
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// group is what is compared of one resource, or of the records about one. Nothing in it has
// been masked.
type group struct {
	// title names the resource. It is empty if either file is one bag.
	title         string
	before, after codec.Value
	// whole is Added or Removed if only one file has the resource.
	whole codec.Difference
	// isIncidental says that the group has only fields that are no difference.
	isIncidental bool
}

func (c *Comparison) byResource() bool {
	return c.old.Form.Is(form.HasResources) && c.new.Form.Is(form.HasResources)
}

// only returns the one resource or bag of each file that is compared.
func (c *Comparison) only() (_ group, err error) {
	var both [2]form.Resource
	for i, s := range []*side{c.old, c.new} {
		if c.resource != "" && s.Form.Is(form.HasResources) {
			both[i], err = s.Find(c.resource)
		} else if both[i], err = s.Stack(); s.Form.Is(form.HasResources) && s.resources > 0 {
			c.skipped.note("all of " + s.Name + " but the stack's outputs, because the other file is one bag of values")
		}
		// A provider's own log has calls about a resource, and no registration.
		if err != nil && (!errors.Is(err, form.ErrNoSuchResource) || !s.sections[providerCalls] || !c.byResource()) {
			return group{}, err
		}
	}
	return c.pair(both[0], both[1])
}

// each calls f on each resource: in the order of the new file, and then on those that are
// gone. All that is not a resource's values or options comes last. It stops if f returns an error.
func (c *Comparison) each(f func(group) error) error {
	c.skipped = skipped{}
	for _, s := range []*side{c.old, c.new} {
		if s.IsRedacted() {
			c.skipped.note("what was in the secrets of " + s.Name + ", which is a redacted copy")
		}
	}
	var only group
	var err error
	if c.byResource() && c.resource == "" {
		err = c.eachResource(f)
	} else if only, err = c.only(); err == nil {
		err = f(only)
	}
	if err != nil {
		return err
	}
	return c.eachOwner(f)
}

func (c *Comparison) eachResource(f func(group) error) error {
	if c.old.hasConfig && c.new.hasConfig && !c.areAlike() {
		c.skipped.note("stack config; compare the Pulumi.<stack>.yaml files for that")
	}
	held, err := c.old.HoldResources(c.mayDiffer())
	if err != nil {
		return err
	}
	left, oldKeys := map[string]int{}, keys{}
	for i, r := range held {
		left[oldKeys.of(r)] = i
	}
	// A log finishes with its resources in another order than it starts them.
	waiting, next, newKeys := map[int]group{}, 0, keys{}
	for now, err := range c.new.Resources(c.mayDiffer()) {
		if err != nil {
			return err
		}
		var g group
		if i, existed := left[newKeys.of(now)]; !existed {
			g = c.unpaired(now, codec.Added, c.new, c.old)
		} else if g, err = c.pair(held[i], now); err != nil {
			return err
		} else {
			held[i] = form.Resource{}
		}
		if now.Ordinal != next && g.whole == 0 && !changes.Differ(g.before, g.after) {
			g = group{}
		}
		waiting[now.Ordinal] = g
		for g, ready := waiting[next]; ready; g, ready = waiting[next] {
			delete(waiting, next)
			next++
			if err := f(g); err != nil {
				return err
			}
		}
	}
	for _, gone := range held {
		if gone.Sides == nil {
			continue
		}
		if err := f(c.unpaired(gone, codec.Removed, c.old, c.new)); err != nil {
			return err
		}
	}
	return nil
}

// unpaired is for a resource that one file has, and the other lacks.
func (c *Comparison) unpaired(r form.Resource, what codec.Difference, has, lacks *side) group {
	why := lacks.whyUnlisted(r.URN, has)
	if why == "" && r.Copy != "" && !lacks.Form.Is(form.StartsAtOutputs) {
		why = "cannot hold pending or superseded copies"
	}
	if why == "" {
		return group{title: r.Title(), whole: what}
	}
	c.skipped.count("", " that only "+has.Name+" has, because "+lacks.Name+" "+why)
	return group{}
}

// nameOf names a resource without its stack and project, so that two stacks compare.
func nameOf(urn resourceref.URN) string {
	if parts := strings.SplitN(string(urn), "::", 3); len(parts) == 3 && urn.Name() != "" {
		urn = resourceref.URN(parts[2])
	}
	// The zero byte keeps a copy's suffix from making this the name of another resource.
	return string(urn) + "\x00"
}

// keys numbers the resources that would have the same name.
type keys map[string]int

func (seen keys) of(r form.Resource) string {
	key := nameOf(r.URN) + r.Copy
	// A preview or plan may have the stack without its outputs.
	if _, hasOutputs := r.Sides[form.Outputs]; r.IsStack || !hasOutputs && r.URN.Type() == resourceref.StackType {
		key = "stack"
	}
	seen[key]++
	return key + " " + strconv.Itoa(seen[key])
}
