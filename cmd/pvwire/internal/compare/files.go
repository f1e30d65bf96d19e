// Package compare finds and prints the changes between two files of any form.
package compare

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
)

// Group is the changes to one resource. Nothing in it has been masked.
type Group struct {
	// Title names the resource. It is empty if either file is one bag.
	Title   string
	Changes []codec.Change
}

// Files is a comparison of two files. It holds the old one, and streams the new one.
type Files struct {
	old, new side
	resource string
	// held has the old file's resources, if both files are compared resource by resource.
	held []form.Resource
	// only is the result if one resource or one bag of each is compared.
	only *Group
}

type side struct {
	*secrets.File
	// mask stands for this side's masks, which tell nothing about the other side's.
	mask inspect.Node
}

// Read prepares a comparison, of the named resource or else of everything. It meets the
// faults of both files, so that none comes in the middle of the result.
func Read(before, after *secrets.File, resource string) (*Files, error) {
	c := &Files{old: side{before, form.Mask("old")}, new: side{after, form.Mask("new")}, resource: resource}
	if !c.byResource() || resource != "" {
		return c, c.readOne()
	}
	for _, file := range []*secrets.File{before, after} {
		for _, err := range file.Opened() {
			if err != nil {
				return nil, err
			}
		}
	}
	var err error
	c.held, err = before.HoldResources(nil)
	return c, err
}

func (c *Files) byResource() bool {
	return c.old.Form.Is(form.HasResources) && c.new.Form.Is(form.HasResources)
}

func (c *Files) readOne() error {
	// Learning the secrets reads both files, which takes less memory before they are held.
	if _, err := c.old.Printer(); err != nil {
		return err
	}
	var both [2]form.Resource
	for i, s := range []side{c.old, c.new} {
		var err error
		if c.resource != "" && s.Form.Is(form.HasResources) {
			both[i], err = s.Find(c.resource)
		} else {
			both[i], err = s.Stack()
		}
		if err != nil {
			return err
		}
	}
	changes, err := c.changes(both[0], both[1])
	if c.only = (&Group{Changes: changes}); c.byResource() {
		c.only.Title = string(both[1].URN)
	}
	return err
}

// Each calls f with the changes to each resource: in the order of the new file, and then
// for those that are gone. It stops if f returns an error.
func (c *Files) Each(f func(Group) error) error {
	if c.only != nil {
		return f(*c.only)
	}
	left, oldKeys := map[string]int{}, keys{}
	for i, r := range c.held {
		left[oldKeys.of(r)] = i
	}
	// A log finishes with its resources in another order than it starts them.
	waiting, next, newKeys := map[int]Group{}, 0, keys{}
	for now, err := range c.new.Resources(nil) {
		if err != nil {
			return err
		}
		group, key := Group{titleOf(now), []codec.Change{{What: codec.Added}}}, newKeys.of(now)
		if i, existed := left[key]; existed {
			if group.Changes, err = c.changes(c.held[i], now); err != nil {
				return err
			}
			c.held[i] = form.Resource{}
		}
		waiting[now.Ordinal] = group
		for group, ready := waiting[next]; ready; group, ready = waiting[next] {
			delete(waiting, next)
			next++
			if err := f(group); err != nil {
				return err
			}
		}
	}
	for _, gone := range c.held {
		if gone.Sides == nil {
			continue
		}
		if err := f(Group{titleOf(gone), []codec.Change{{What: codec.Removed}}}); err != nil {
			return err
		}
	}
	return nil
}

// keys names resources without their stack and project, so that two stacks compare. It
// numbers those that would have the same name.
type keys map[string]int

func (seen keys) of(r form.Resource) string {
	key := fmt.Sprintf("%q %q %q %q", r.URN.ParentTypes(), r.URN.Type(), cmp.Or(r.URN.Name(), string(r.URN)), r.Copy)
	if r.IsStack {
		key = "stack"
	}
	seen[key]++
	return fmt.Sprint(key, seen[key])
}

func titleOf(r form.Resource) string {
	if r.Copy != "" {
		return string(r.URN) + " (" + r.Copy + ")"
	}
	return string(r.URN)
}

func (c *Files) changes(then, now form.Resource) ([]codec.Change, error) {
	before, err := c.value(c.old, then, now)
	if err != nil {
		return nil, err
	}
	after, err := c.value(c.new, now, then)
	return Values(before, after), err
}

// value returns what can be compared of a resource. A side that only one file has counts
// only if the other's form would have had it.
func (c *Files) value(s side, r, other form.Resource) (codec.Value, error) {
	r.Sides = maps.Clone(r.Sides)
	if err := s.UnsealResource(r); err != nil {
		return codec.Value{}, err
	}
	if !c.byResource() {
		return s.Form.ForComparing(r.Sides[form.Outputs], s.mask), nil
	}
	allSides := !c.old.Form.Omits(form.SomeSides) && !c.new.Form.Omits(form.SomeSides)
	for role, v := range r.Sides {
		if _, inBoth := other.Sides[role]; inBoth || allSides {
			r.Sides[role] = s.Form.ForComparing(v, s.mask)
		} else {
			delete(r.Sides, role)
		}
	}
	return r.Value(), nil
}
