package node

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

func TestWeReadWhatNodeWrites(t *testing.T) {
	seen := census{}
	rapid.Check(t, func(t *rapid.T) {
		bag, keep := nodeBag(t), rapid.Bool().Draw(t, "keepOutputValues")
		written := ask(t, request{Op: "serialize", Inputs: meaning(bag), Options: serializeOptions{KeepOutputValues: keep}})

		read := decode(t, written.Bag)
		require.Equal(t, asNodeSends(tree.Node(bag), keep), meaning(read))
		seen.note("secret", read.ContainsSecret())
		seen.note("unknown", read.ContainsUnknown())
		seen.note("dependencies", len(read.AllDependencies()) > 0)
		for _, part := range read.Reveal().Walk() {
			seen.note(part.Kind().String(), true)
		}
	})
	seen.expect(t, "secret", "unknown", "dependencies",
		codec.KindAsset.String(), codec.KindArchive.String(), codec.KindRef.String(), codec.KindList.String())
}

// asNodeSends applies Node's rule that an output is one unit: it takes the secrecy,
// the dependencies and the unknowns of all that it holds.
func asNodeSends(n tree.Node, keepOutputValues bool) picture {
	if marks := n.Marks(); !marks.Secret && !marks.HasDeps() {
		return drawData(n.Data(), func(child tree.Node) picture { return asNodeSends(child, keepOutputValues) })
	}
	v := codec.Value(n)
	data, _ := v.RevealMarks()
	if v.ContainsUnknown() {
		data = codec.Unknown()
	}
	switch {
	case keepOutputValues:
		return output(meaning(data), v.ContainsSecret(), sortedSet(append(v.AllDependencies(), referencedBy(data)...))...)
	case v.ContainsSecret() && !v.ContainsUnknown():
		return output(meaning(data), true)
	}
	return meaning(data)
}

func referencedBy(v codec.Value) (urns []resourceref.URN) {
	for _, part := range v.Reveal().Walk() {
		if ref, ok := part.AsRef(); ok {
			urns = append(urns, ref.URN)
		}
	}
	return urns
}

func sortedSet(urns []resourceref.URN) []resourceref.URN {
	return slices.Compact(slices.Sorted(slices.Values(urns)))
}

func TestWeReadWhatOnlyJavaScriptHas(t *testing.T) {
	for name, c := range map[string]struct {
		input picture
		keep  bool
		want  string
	}{
		"undefined in a map":       {object{"a": undefined, "b": nil}, false, `{"b":null}`},
		"undefined in a list":      {[]picture{undefined, object{tag: "function"}, 1}, false, `[null,null,1]`},
		"a promise":                {object{tag: "promise", "value": output("x", true)}, false, `S("x")S`},
		"a secret undefined":       {output(undefined, true), false, `S(null)S`},
		"an output with no marks":  {output(1, false), true, `1`},
		"an output of undefined":   {output(undefined, false), true, `null`},
		"an output of an output":   {output(output(1, true), false, self), true, `{@output,"value":1,"secret":true,"dependencies":["` + string(self) + `"]}`},
		"an asset with empty text": {object{tag: "StringAsset", "source": ""}, false, `{@asset}`},
	} {
		t.Run(name, func(t *testing.T) {
			written := ask(t, request{Op: "serialize", Inputs: object{"p": c.input}, Options: serializeOptions{KeepOutputValues: c.keep}})
			got, want := decode(t, written.Bag), wiretest.Value(t, `{"p":`+c.want+`}`)
			assert.True(t, want.Equal(got), "%v", codec.Diff(want, got))
		})
	}
}

func TestResourceInputsHasNodesDependencies(t *testing.T) {
	seen := census{}
	rapid.Check(t, func(t *rapid.T) {
		bag, exclude := nodeBag(t), rapid.Bool().Draw(t, "excludeReferences")
		if hasReferenceInOutput(bag, codec.Value.ContainsUnknown) {
			t.Skip("see TestDifferenceReferenceInUnknownOutput")
		}
		var opts []codec.Option
		if exclude {
			opts = append(opts, sdk.ExcludeReferences())
		}
		ours, err := sdk.ResourceInputs(bag, everything.Without(sdk.OutputValues), opts...)
		require.NoError(t, err)

		node := ask(t, request{Op: "serializeResource", Inputs: meaning(bag), Options: serializeOptions{ExcludeReferences: exclude}})
		require.Equal(t, keysOf(decode(t, node.Bag)), keysOf(ours.Properties))
		require.Len(t, ours.PropertyDependencies, len(node.Dependencies))
		var all []resourceref.URN
		for name, urns := range node.Dependencies {
			require.ElementsMatch(t, sortedSet(urns), ours.PropertyDependencies[name], "property %q", name)
			all = append(all, urns...)
		}
		require.ElementsMatch(t, sortedSet(all), ours.Dependencies)
		seen.note("outputs", len(bag.AllDependencies()) > 0)
		seen.note("references", !exclude && len(referencedBy(bag)) > 0)
		seen.note("excluded references", exclude && len(referencedBy(bag)) > 0)
		seen.note("an input named id", slices.Contains(keysOf(bag), "id"))
	})
	seen.expect(t, "outputs", "references", "excluded references", "an input named id")
}

// hasReferenceInOutput looks only into the outputs that pass a test.
func hasReferenceInOutput(bag codec.Value, test func(codec.Value) bool) bool {
	for _, part := range bag.Walk() {
		if (part.IsSecret() || len(part.Dependencies()) > 0) && test(part) && len(referencedBy(part)) > 0 {
			return true
		}
	}
	return false
}
