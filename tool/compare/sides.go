package compare

import (
	"cmp"
	"maps"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/form"
)

const stepSide form.Role = "step"

// pair returns what can be compared of one resource in the two files.
func (c *Comparison) pair(then, now form.Resource) (g group, err error) {
	if then, err = c.old.comparable(then, c.new); err != nil {
		return g, err
	}
	if now, err = c.new.comparable(now, c.old); err != nil {
		return g, err
	}
	if !c.byResource() {
		return group{before: then.Sides[form.Outputs], after: now.Sides[form.Outputs]}, nil
	}
	if c.old.Form.Omits(form.SomeSides) || c.new.Form.Omits(form.SomeSides) {
		c.keepCommonSides(then, now, c.old)
		c.keepCommonSides(now, then, c.new)
	}
	if c.old.Form != c.new.Form {
		c.dropWhatTheEngineKeepsApart(then, now)
		// Within one form, the steps are compared as the files spell them.
		if then.Step != "" && now.Step != "" {
			then.Sides[stepSide], now.Sides[stepSide] = codec.String(then.Step), codec.String(now.Step)
		}
	}
	then.Sides[changes.OptionsSide], now.Sides[changes.OptionsSide] = c.commonOptions(then, now)
	return group{title: cmp.Or(now.Title(), then.Title()), before: then.Value(), after: now.Value()}, nil
}

// comparable returns a copy of a resource whose secrets are opened, and whose sides are spelled
// alike in all forms.
func (s *side) comparable(r form.Resource, other *side) (form.Resource, error) {
	sides := map[form.Role]codec.Value{}
	maps.Copy(sides, r.Sides)
	// Only a log has the inputs as the program sent them.
	if r.Sides = sides; r.Checked.Kind() == codec.KindMap && s.Form != other.Form {
		sides[form.Inputs] = r.Checked
	}
	// Between two logs, the ID shows in the call that returned it.
	if r.GivenID != "" && s.Form != other.Form {
		sides[form.ID] = codec.String(r.GivenID)
	}
	if err := s.UnsealResource(r); err != nil {
		return r, err
	}
	for role, v := range sides {
		sides[role] = s.Form.ForComparing(v, s.mask)
	}
	return r, nil
}

var sideNames = []struct {
	role form.Role
	name string
}{{form.ID, "ID"}, {form.Inputs, "inputs"}, {form.Outputs, "outputs"}, {form.Trigger, "replacement trigger"}}

// keepCommonSides takes away the sides that the other resource came without.
func (c *Comparison) keepCommonSides(r, other form.Resource, in *side) {
	for _, s := range sideNames {
		v, has := r.Sides[s.role]
		if _, otherHas := other.Sides[s.role]; !has || otherHas {
			continue
		}
		if length, isBag := v.Len(); !isBag || length > 0 {
			c.skipped.count("the "+s.name+" of ", ", which only "+in.Name+" has")
		}
		delete(r.Sides, s.role)
	}
}

// dropWhatTheEngineKeepsApart takes away what the engine writes to some forms and not to
// others: a component's inputs, and properties whose names start with two underscores.
func (c *Comparison) dropWhatTheEngineKeepsApart(then, now form.Resource) {
	oldInputs, newInputs := inspect.Of(then.Sides[form.Inputs]), inspect.Of(now.Sides[form.Inputs])
	if isComponent(then) && isComponent(now) && (oldInputs.Len() == 0) != (newInputs.Len() == 0) {
		c.skipped.count("the inputs of ", ", because a component's are not always stored")
		delete(then.Sides, form.Inputs)
		delete(now.Sides, form.Inputs)
	}
	for _, role := range []form.Role{form.Inputs, form.Outputs} {
		for _, both := range [][2]form.Resource{{then, now}, {now, then}} {
			own, other := inspect.Of(both[0].Sides[role]), inspect.Of(both[1].Sides[role])
			if own.Tag() != inspect.Map {
				continue
			}
			both[0].Sides[role] = own.Rewrite(func(i int, property inspect.Node) inspect.Node {
				if !strings.HasPrefix(own.Key(i), "__") || other.Has(own.Key(i)) {
					return property
				}
				c.skipped.note(`properties that start with "__" and are in one file only, because the engine keeps some to itself`)
				return inspect.Omit()
			}).Value()
		}
	}
}

func isComponent(r form.Resource) bool {
	isCustom, _ := inspect.Of(r.Options).Field("custom").Value().AsBool()
	return !isCustom && r.Options.Kind() == codec.KindMap
}
