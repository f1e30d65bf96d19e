package node

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/sig"
)

// With no module registered Node reads a reference as its ID or URN, so these tests
// expect what Downgrade makes of it.

func TestNodeReadsPortableValues(t *testing.T) {
	seen := census{}
	rapid.Check(t, func(t *rapid.T) {
		bag := nodeBag(t)
		node := ask(t, request{Op: "deserialize", Bag: encode(t, portable(t, bag)), Preview: true})

		require.Len(t, node.Values, len(keysOf(bag)))
		for name, sent := range without(t, bag, sdk.References).Entries() {
			want, got := meaning(sent), secretAsOutput(node.Values[name])
			// An envelope or a sentinel that was left in the data would differ here.
			require.Equal(t, withoutMarks(want), withoutMarks(got), "data of %q", name)
			requireMarksKept(t, want, got, marks{}, marks{})
			seen.note("secret", sent.ContainsSecret())
			seen.note("secret unknown", sent.IsSecret() && sent.Kind() == codec.KindUnknown)
			seen.note("dependencies", len(sent.AllDependencies()) > 0)
			if !sent.ContainsSecret() {
				require.False(t, holds(got, func(o object) bool { return o[tag] == "output" && o["secret"] == true }))
			}
		}
		raw := try(t, request{Op: "deserialize", Bag: encode(t, bag), Preview: true})
		for _, value := range raw.Values {
			seen.note("would leak without Portable", holds(secretAsOutput(value), func(o object) bool { return o[sig.Key] != nil }))
		}
	})
	seen.expect(t, "secret", "secret unknown", "dependencies", "would leak without Portable")
}

// secretAsOutput takes off the one layer that the SDK takes off a property.
func secretAsOutput(p picture) picture {
	if o, ok := p.(object); ok && isRawSecret(o) {
		return output(o["value"], true)
	}
	return p
}

func withoutMarks(p picture) picture {
	return redraw(p, func(o object) picture {
		if o[tag] == "output" {
			return o["value"]
		}
		return o
	})
}

// marks is what a part has from itself and from the outputs around it.
type marks struct {
	secret       bool
	dependencies []picture
}

func (m marks) enter(p picture) (picture, marks) {
	if o, ok := p.(object); ok && o[tag] == "output" {
		return marks{m.secret || o["secret"] == true, slices.Concat(m.dependencies, o["dependencies"].([]picture))}.enter(o["value"])
	}
	return p, m
}

// requireMarksKept compares two pictures with the same data, part by part. Secrecy
// may move outward, but no part may lose it, and dependencies stay as they are.
func requireMarksKept(t require.TestingT, want, got picture, wantMarks, gotMarks marks) {
	want, wantMarks = wantMarks.enter(want)
	got, gotMarks = gotMarks.enter(got)
	require.True(t, gotMarks.secret || !wantMarks.secret, "%v is no longer secret", want)
	require.Subset(t, gotMarks.dependencies, wantMarks.dependencies)
	require.Subset(t, wantMarks.dependencies, gotMarks.dependencies)
	switch want := want.(type) {
	case []picture:
		for i, item := range want {
			requireMarksKept(t, item, got.([]picture)[i], wantMarks, gotMarks)
		}
	case object:
		for key, value := range want {
			requireMarksKept(t, value, got.(object)[key], wantMarks, gotMarks)
		}
	}
}

// engineBag draws what an engine might return to a program, which has no output values.
func engineBag(t *rapid.T) codec.Value {
	return without(t, portable(t, nodeBag(t)), sdk.OutputValues)
}

func TestLiftSecretsIsWhatNodeDoes(t *testing.T) {
	seen := census{}
	rapid.Check(t, func(t *rapid.T) {
		bag := engineBag(t)
		lifted, err := sdk.LiftSecrets(without(t, bag, sdk.References))
		require.NoError(t, err)

		node := ask(t, request{Op: "deserialize", Bag: encode(t, bag), KeepUnknowns: true})
		got := object{}
		for name, value := range node.Values {
			got[name] = secretAsOutput(value)
		}
		require.Equal(t, meaning(lifted), got)
		seen.note("a secret moves", !lifted.Equal(without(t, bag, sdk.References)))
	})
	seen.expect(t, "a secret moves")
}

func TestResolveIsWhatNodeDoes(t *testing.T) {
	seen := census{}
	rapid.Check(t, func(t *rapid.T) {
		preview, keepUnknowns := rapid.Bool().Draw(t, "preview"), rapid.Bool().Draw(t, "keepUnknowns")
		inputs, outputs := nodeBag(t), engineBag(t)
		names := slices.DeleteFunc(slices.Concat(keysOf(inputs), keysOf(outputs), []string{"absent"}), func(name string) bool { return name == "id" })
		node := ask(t, request{
			Op: "register", URN: self, Inputs: meaning(inputs), Bag: encode(t, outputs), Names: names, Preview: preview, KeepUnknowns: keepUnknowns,
		})

		resolved, err := sdk.Registration{
			URN: self, Preview: preview, KeepUnknowns: keepUnknowns,
			Inputs: without(t, decode(t, node.Bag), sdk.References), Outputs: without(t, outputs, sdk.References),
		}.Resolve(names...)
		require.NoError(t, err)
		for _, name := range names {
			ours, _ := resolved.Field(name)
			if ours.ContainsUnknown() && !preview && !keepUnknowns {
				continue // See TestDifferenceUnknownInAnUpdate.
			}
			require.Equal(t, meaning(ours), settled(node.Values[name]), "output %q", name)
			_, returned := outputs.Field(name)
			seen.note("secret", ours.IsSecret())
			seen.note("returned unknown", returned && ours.ContainsUnknown())
			seen.note("copied input", !returned && ours.Kind() != codec.KindNull && !ours.ContainsUnknown())
		}
	})
	seen.expect(t, "secret", "returned unknown", "copied input")
}

// settled returns an output as apply sees it: unknown as a whole if any part is.
// Go has only null for undefined.
func settled(p picture) picture {
	o := maps.Clone(p.(object))
	if holds(o["value"], isUnknown) {
		o["value"] = unknown
	} else if value, ok := o["value"].(object); ok && value[tag] == "undefined" {
		o["value"] = nil
	}
	return o
}
