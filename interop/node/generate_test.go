package node

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/fuzz"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

const self resourceref.URN = "urn:pulumi:stack::project::test:index:Custom::self"

var everything = sdk.Features{}.With(sdk.Secrets, sdk.References, sdk.OutputValues, sdk.ByteStrings, sdk.Unknowns)

// anyBag draws a bag in any spelling.
func anyBag(t *rapid.T) codec.Value {
	bag, err := codec.Decode[codec.Value](fuzz.Struct().Draw(t, "bag"))
	require.NoError(t, err)
	return bag
}

// nodeBag is anyBag without the leaves that Node cannot hold, such as byte strings.
func nodeBag(t *rapid.T) codec.Value {
	return replaceLeaves(anyBag(t), func(leaf tree.Node) tree.Node {
		if _, err := sdk.Portable(codec.Value(leaf)); err != nil {
			return tree.NewString("replaced")
		}
		return leaf
	})
}

// replaceLeaves keeps every envelope around the leaves as it is.
func replaceLeaves(v codec.Value, f func(tree.Node) tree.Node) codec.Value {
	n := tree.Node(v)
	data := n.Data()
	if data.Tag() != tree.List && data.Tag() != tree.Map {
		return codec.Value(tree.WithData(n, f(data)))
	}
	return codec.Value(tree.WithData(n, tree.MapChildren(data, func(_ int, child tree.Node) tree.Node {
		return tree.Node(replaceLeaves(codec.Value(child), f))
	})))
}

func portable(t require.TestingT, v codec.Value) codec.Value {
	v, err := sdk.Portable(v)
	require.NoError(t, err)
	return v
}

func without(t require.TestingT, v codec.Value, features ...sdk.Feature) codec.Value {
	v, err := sdk.Downgrade(v, everything.Without(features...))
	require.NoError(t, err)
	return v
}

func keysOf(bag codec.Value) (keys []string) {
	for key := range bag.Entries() {
		keys = append(keys, key)
	}
	return keys
}

// census counts the cases that a property meets, so that it cannot pass by missing them.
type census map[string]int

func (c census) note(name string, met bool) {
	if met {
		c[name]++
	}
}

func (c census) expect(t *testing.T, names ...string) {
	t.Helper()
	t.Log(map[string]int(c))
	for _, name := range names {
		assert.GreaterOrEqual(t, c[name], 3, "too few cases of: %s", name)
	}
}
