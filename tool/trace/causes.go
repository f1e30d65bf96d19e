package trace

import (
	"iter"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/tool/compare"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// Cause is a property that bears on the verdict of Diff, with the three values that the
// provider was given for it.
type Cause struct {
	Path codec.Path `json:"path"`
	// Kind is what the provider will do about it. It is empty if the provider did not name it.
	Kind string `json:"kind,omitempty"`
	// OldInput, Stored and NewInput are nil where the value is absent.
	OldInput *codec.Value `json:"oldInput,omitempty"`
	Stored   *codec.Value `json:"stored,omitempty"`
	NewInput *codec.Value `json:"newInput,omitempty"`
	Reason   string       `json:"reason"`
	// IgnoredBy has the entries of ignoreChanges that cover the path, if the provider reported
	// it all the same.
	IgnoredBy []string `json:"ignoredBy,omitempty"`
	// List is set if Path leads into a list whose items have changed places. It explains the
	// whole list, and the causes in that list share it.
	List *Cause `json:"-"`
	// Changes lead to the new input from the value that the Reason is about, which is the old
	// input if FromOldInput and else the stored one. It is nil unless both exist and differ.
	// Their paths start at Path.
	Changes      iter.Seq[compare.Change] `json:"-"`
	FromOldInput bool                     `json:"-"`

	isReordered bool
}

// given is one of the bags that Diff is given.
type given struct {
	changes.Masked
	exists bool
}

func (g given) at(path codec.Path) given {
	part, has := g.At(path)
	return given{part, has && g.exists}
}

func (g given) equals(other given) bool {
	return g.exists == other.exists && (!g.exists || len(changes.Values(g.Raw().Reveal(), other.Raw().Reveal())) == 0)
}

// diffRequest is what Diff is given. Older engines send no old inputs.
type diffRequest struct{ oldInputs, stored, newInputs given }

func (f *follower) causes(r *form.Record, v forecast) (all []Cause) {
	bag := func(role form.Role) given {
		value, has := r.Bag(form.Request, role)
		return given{changes.Mask(f.masker, value), has}
	}
	request := diffRequest{bag(form.OldInputs), bag(form.OldOutputs), bag(form.Inputs)}
	lists := map[string]*Cause{}
	add := func(named codec.Path, kind string) {
		path := request.visiblePart(named)
		c := request.explain(f.masker, path, v)
		if kind != "" && v.word != undecided && v.word != noChanges {
			c.IgnoredBy = f.masker.Texts(ignoredBy(r, named))
		}
		if c.List = request.reorderedAround(f.masker, path, v, lists); c.List != nil {
			c.Reason = c.List.Reason
			// The list is replaced if any of its items is.
			if c.List.Kind == "" || strings.HasSuffix(kind, replace) {
				c.List.Kind = f.masker.Text(kind)
			}
			c.List.IgnoredBy = slices.Compact(append(c.List.IgnoredBy, c.IgnoredBy...))
		}
		if f.isRedacted && request.holdsMask(path) && c.Changes == nil {
			c.Reason = "the log was redacted, so the secret cannot be compared; leak.Everything keeps which secrets are equal"
		}
		c.Path, c.Kind = f.masker.Path(path), f.masker.Text(kind)
		if (f.within.Covers(path) || overlaps(f.within, path)) && (len(all) == 0 || !all[len(all)-1].Path.Equal(c.Path)) {
			all = append(all, c)
		}
	}
	for _, property := range v.properties() {
		path := pathOf(property)
		// A key may hold a dot.
		if key := (codec.Path{}).Key(property); request.stored.at(key).exists || request.newInputs.at(key).exists {
			path = key
		}
		add(path, v.blamed[property])
	}
	if len(v.blamed) == 0 {
		for _, key := range request.suspects(v.verdict) {
			add(codec.Path{}.Key(key), "")
		}
	}
	return all
}

// reorderedAround explains the outermost list on the way to a path whose items have changed
// places. It is nil if there is none. known has the answer for each place that it has looked at.
func (d diffRequest) reorderedAround(m secrets.Masker, path codec.Path, v forecast, known map[string]*Cause) *Cause {
	steps := path.Steps()
	for i, step := range steps {
		if step.Kind != codec.StepIndex {
			continue
		}
		list := codec.PathOf(steps[:i]...)
		c, isKnown := known[list.String()]
		if !isKnown {
			if explained := d.explain(m, list, v); explained.isReordered {
				explained.Path, c = m.Path(list), &explained
			}
			known[list.String()] = c
		}
		if c != nil {
			return c
		}
	}
	return nil
}

// overlaps reports whether a pattern leads into the value at a path.
func overlaps(pattern, path codec.Path) bool {
	return pattern.Len() > path.Len() && codec.PathOf(pattern.Steps()[:path.Len()]...).Covers(path)
}

// visiblePart cuts a path at the edge of a secret, whose keys a provider may name.
func (d diffRequest) visiblePart(path codec.Path) codec.Path {
	return codec.PathOf(path.Steps()[:min(d.oldInputs.Visible(path), d.stored.Visible(path), d.newInputs.Visible(path))]...)
}

// holdsMask reports whether any of the values at a path prints with a mask. That is true of
// a marked secret, and of plain text in which redact has masked a copy of one.
func (d diffRequest) holdsMask(path codec.Path) bool {
	return slices.ContainsFunc([]given{d.oldInputs, d.stored, d.newInputs}, func(bag given) bool {
		return strings.Contains(bag.at(path).Raw().String(), secret.Mask)
	})
}

// suspects returns the properties to show when the provider names none: the inputs that
// changed, and if it still sees a change, those that it stored otherwise.
func (d diffRequest) suspects(v verdict) (keys []string) {
	differing := func(other given, bags ...given) {
		for _, bag := range bags {
			for key := range bag.Shown().Entries() {
				if path := (codec.Path{}).Key(key); !d.newInputs.at(path).equals(other.at(path)) {
					keys = append(keys, key)
				}
			}
		}
	}
	if d.oldInputs.exists {
		differing(d.oldInputs, d.oldInputs, d.newInputs)
	}
	if keys == nil && (v.word == update || v.word == replace) {
		differing(d.stored, d.newInputs)
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

func (d diffRequest) explain(m secrets.Masker, path codec.Path, v forecast) (c Cause) {
	oldInput, stored, newInput := d.oldInputs.at(path), d.stored.at(path), d.newInputs.at(path)
	shown := changes.Together(oldInput.Masked, stored.Masked, newInput.Masked)
	for i, target := range []**codec.Value{&c.OldInput, &c.Stored, &c.NewInput} {
		if []given{oldInput, stored, newInput}[i].exists {
			*target = &shown[i]
		}
	}
	from := stored
	switch inputChanged := d.oldInputs.exists && !oldInput.equals(newInput); {
	case newInput.exists && inspect.Of(newInput.Raw()).Data().Tag() == inspect.Unknown:
		c.Reason = "the new input is not known yet"
	case inputChanged && v.word == noChanges:
		c.Reason, from, c.FromOldInput = "the input changed, but not in the provider's eyes", oldInput, true
	case inputChanged && v.word == undecided && !v.isBlind && path.Len() > 0 && !v.isChanged[path.Steps()[0].Key]:
		c.Reason, from, c.FromOldInput = "the input changed, but not in the engine's eyes", oldInput, true
	case inputChanged:
		c.Reason, from, c.FromOldInput = "the input changed", oldInput, true
	case stored.equals(newInput):
		c.Reason = "the values are equal, so the cause lies in the provider"
	case !d.oldInputs.exists:
		c.Reason = "the input is not what the provider stored"
	case !newInput.exists:
		c.Reason = "the program still sends nothing here, but the provider stored a value"
	case !stored.exists:
		c.Reason = "the program sends the same as before, but the provider stored nothing"
	default:
		c.Reason = "the program sends the same as before, but the provider stored something else"
	}
	if from.exists && newInput.exists && !from.equals(newInput) {
		c.Changes = directed(m, from.Masked, newInput.Masked, changes.View{})
		c.explainOrder(changes.Reordered(from.Masked, newInput.Masked))
	}
	return c
}

func (c *Cause) explainOrder(isReordered, hasSameItems bool) {
	order := "the same items in another order"
	if !hasSameItems {
		order = "items in another order, and not all the same ones"
	}
	switch c.isReordered = isReordered; {
	case !isReordered:
	case c.FromOldInput:
		c.Reason += ": it has " + order
	default:
		c.Reason = "the provider stored " + order
	}
}
