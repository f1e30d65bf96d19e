package inspect_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/fuzz"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/sig"
)

func ExampleNode_Walk() {
	v, _ := pvjson.Decode([]byte(wiretest.JSON(`{"flat":S(["a"])S,"nested":S([S("a")S])S}`)), pvjson.RPC)
	inspect.Of(v).Walk(codec.Path{}, func(n inspect.Node, path func() codec.Path) bool {
		if n.Tag() == inspect.Secret && n.InSecret() {
			fmt.Println("a secret holds a secret at", path())
		}
		return true
	})
	// Output: a secret holds a secret at nested
}

func everyNode(n inspect.Node, f func(inspect.Node)) {
	f(n)
	for i := range n.Len() {
		everyNode(n.Child(i), f)
	}
}

// told returns all that a node's accessors and printers give away.
func told(n inspect.Node) string {
	unexported := struct{ n inspect.Node }{n}
	text := fmt.Sprintf("%v %d %#v %v %+v %#v %s %s %s", n, n, n, n.Value(), unexported, unexported, n.Text(), n.Problem(), n.Ciphertext())
	for i := range n.Len() {
		text += n.Key(i) + n.ChildPath(codec.Path{}, i).String()
	}
	return text
}

func TestSecretsStaySecret(t *testing.T) {
	const leak = `CANARY|31337|4674308140465659904|40de9a4000000000` // The last two are the bits of 31337.
	v := wiretest.Value(t, `{"a":S({"CANARY":[31337,S("CANARY")S,{@asset,"text":"CANARY"}]})S,"b":{@unfamiliar,"CANARY":31337},
		"c":{@output,"secret":true,"value":31337}}`, codec.Lenient())
	root := inspect.Of(v)
	everyNode(root, func(n inspect.Node) {
		moved := inspect.Of(wiretest.Value(t, `[1]`)).Rewrite(func(int, inspect.Node) inspect.Node { return n })
		emptied := n.Rewrite(func(i int, child inspect.Node) inspect.Node {
			if i == 0 || child.Tag() == inspect.Bool {
				return inspect.Omit()
			}
			return child
		})
		for _, made := range []inspect.Node{n, n.Data(), moved, emptied, inspect.NewList(n), inspect.NewMap(map[string]inspect.Node{"k": n})} {
			everyNode(made, func(part inspect.Node) { assert.NotRegexp(t, leak, told(part)) })
		}
	})
	inspect.Reveal(v).Walk(codec.Path{}, func(_ inspect.Node, path func() codec.Path) bool {
		assert.NotRegexp(t, leak, path().String())
		return true
	})
	assert.Equal(t, "CANARY", inspect.Reveal(v).Field("a").Inner().Key(0))
	assert.Equal(t, "31337", root.Field("c").Inner().Reveal().Value().String())
}

func TestNewMapBuildsEnvelopesAsTheyAreSpelled(t *testing.T) {
	secret := func(n inspect.Node) inspect.Node {
		return inspect.NewMap(map[string]inspect.Node{sig.Key: inspect.Of(codec.String(sig.Secret)), "value": n})
	}
	nested := secret(secret(inspect.Of(codec.Number(1))))
	assert.Equal(t, []string{sig.Secret, sig.Secret}, nested.Value().Envelopes())
	assert.Equal(t, []string{sig.Secret, sig.Secret}, nested.WithData(inspect.Of(codec.Bool(true))).Value().Envelopes())
	assert.Equal(t, inspect.Malformed, inspect.NewMap(map[string]inspect.Node{"\xff": {}}).Tag())
}

func TestANodeAgreesWithItsValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v, err := codec.Decode[codec.Value](fuzz.Struct().Draw(t, "bag"))
		require.NoError(t, err)
		var copyOf func(int, inspect.Node) inspect.Node
		copyOf = func(_ int, n inspect.Node) inspect.Node { return n.Rewrite(copyOf) }
		assert.True(t, copyOf(0, inspect.Of(v)).Same(inspect.Of(v)))
		everyNode(inspect.Of(v), func(n inspect.Node) {
			assert.Equal(t, n.IsSecret() || n.InSecret(), n.Value().IsSecret())
			assert.Equal(t, inspect.Null, n.Child(n.Len()).Tag())
			assert.Equal(t, n.Reveal().Value().Kind(), n.Data().Value().Kind())
		})
	})
}
