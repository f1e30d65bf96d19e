package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// owner is what a provider call is about: a resource, a function, or the provider itself.
type owner struct{ key, title string }

// ownerOf is false for all but the provider calls that carry values. If resource is not
// empty, they must be about that one.
func ownerOf(r *form.Record, resource string) (owner, bool) {
	switch {
	case !r.IsCall() || r.Call.Service != form.Provider || resource != "" && !form.IsNamed(r.URN, resource):
		return owner{}, false
	case r.URN != "" && r.Call.Method != "Configure":
		return owner{nameOf(r.URN), string(r.URN)}, true
	case len(r.Fields) == 0:
		return owner{}, false
	}
	// Older engines do not say which instance of a provider they configure.
	title := strings.TrimSpace("provider " + r.Call.Plugin)
	if token := r.Message(form.Request).Field("tok").Text(); token != "" {
		title = "function " + token
	}
	return owner{title, title}, true
}

// calls are the provider calls of one owner.
type calls struct {
	owner
	records []*form.Record
	holder  form.Holder
}

// eachCalls calls f on the calls of each owner, as soon as the log has no more of them.
// holder counts them from when they are read.
func (s *side) eachCalls(resource string, holder *form.Holder, f func(*calls) error) error {
	open := map[string]*calls{}
	for r, err := range s.Opened() {
		if err != nil {
			return err
		}
		o, isWanted := ownerOf(r, resource)
		if !isWanted {
			continue
		}
		if open[o.key] == nil {
			open[o.key] = &calls{owner: o}
		}
		all := open[o.key]
		all.records = append(all.records, r)
		if err := cmp.Or(holder.Hold(r), all.holder.Hold(r)); err != nil {
			return s.Explain(err)
		}
		if r.Index == s.lastCalls[o.key] {
			delete(open, o.key)
			if err := f(all); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Comparison) eachOwnersCalls(f func(group) error) error {
	switch hasOld, hasNew := len(c.old.lastCalls) > 0, len(c.new.lastCalls) > 0; {
	case hasOld && !hasNew:
		c.skipped.note("provider calls, which only " + c.old.Name + " has")
		return nil
	case hasNew && !hasOld:
		c.skipped.note("provider calls, which only " + c.new.Name + " has")
		return nil
	case !hasOld:
		return nil
	}
	var holder form.Holder
	var order []string
	held := map[string]*calls{}
	err := c.old.eachCalls(c.resource, &holder, func(then *calls) error {
		held[then.key], order = then, append(order, then.key)
		return nil
	})
	if err != nil {
		return err
	}
	err = c.new.eachCalls(c.resource, &holder, func(now *calls) error {
		then := cmp.Or(held[now.key], &calls{})
		delete(held, now.key)
		holder.Release(then.holder)
		holder.Release(now.holder)
		return f(c.pairCalls(then, now))
	})
	for _, key := range order {
		if then := held[key]; then != nil && err == nil {
			err = f(c.pairCalls(then, &calls{}))
		}
	}
	return err
}

func (c *Comparison) pairCalls(then, now *calls) group {
	for _, s := range []struct {
		*side
		own, other *calls
	}{{c.old, then, now}, {c.new, now, then}} {
		if s.IsCutOff() && len(s.own.records) < len(s.other.records) {
			c.skipped.count("the calls about ", ", because "+s.Name+" is cut off")
			return group{}
		}
	}
	oldURN, newURN := resourceref.URN(then.title), resourceref.URN(now.title)
	return group{
		title:  cmp.Or(now.title, then.title),
		before: then.value(c.old, changes.Spelling{Home: homeOf(oldURN, newURN)}),
		after:  now.value(c.new, changes.Spelling{Home: homeOf(newURN, oldURN)}),
	}
}

// value returns the calls as a map with a list for each method.
func (c *calls) value(in *side, s changes.Spelling) codec.Value {
	lists := map[string][]inspect.Node{}
	for _, r := range c.records {
		lists[r.Call.Method] = append(lists[r.Call.Method], spelledCall(s, r))
	}
	byMethod := map[string]inspect.Node{}
	for method, list := range lists {
		// Calls that are about no resource run side by side, in any order.
		if byMethod[method] = inspect.NewList(list...); c.key == c.title {
			byMethod[method] = inspect.NewList(changes.SortedItems(byMethod[method])...)
		}
	}
	return in.Form.ForComparing(inspect.NewMap(map[string]inspect.Node{"calls": inspect.NewMap(byMethod)}).Value(), in.mask)
}

// uncompared are the members of a call that only say what it is about, that are new in every
// run, or that repeat config as bare text.
var uncompared = []string{
	"urn", "name", "type", "tok", "project", "stack", "organization", "parallel", "randomSeed", "monitorEndpoint",
	"resourceStatusAddress", "resourceStatusToken", "stackTraceHandle", "sourcePosition", "stackTrace", "config", "variables",
}

func spelledCall(s changes.Spelling, r *form.Record) inspect.Node {
	parts := map[string]inspect.Node{}
	if errs := inspect.Of(r.Value).Field("errors"); errs.Len() > 0 {
		parts["errors"] = errs
	}
	for _, m := range []form.Message{form.Request, form.Response} {
		message := r.Message(m)
		if message.Tag() != inspect.Map {
			continue
		}
		parts[string(m)] = message.Rewrite(func(i int, member inspect.Node) inspect.Node {
			switch key := message.Key(i); {
			case slices.Contains(uncompared, key), key == "id" && r.Call.Method == "Configure":
				return inspect.Omit()
			case r.HasBagAt(m, key):
				return member
			default:
				return s.Option(key, member)
			}
		})
	}
	return inspect.NewMap(parts)
}
