package node

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/internal/test/payloads"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

func TestStackReferencePredictions(t *testing.T) {
	seen := census{}
	rapid.Check(t, func(t *rapid.T) { requirePrediction(t, drawPayload(t), seen) })
	for _, text := range payloads.EachLeaf() {
		requirePrediction(t, parsePayload(t, text), seen)
	}
	rapid.Check(t, func(t *rapid.T) { requirePrediction(t, parsePayload(t, payloads.Generated().Draw(t, "payload")), seen) })
	seen.expect(t, "plain", "secret", "raw envelope", "unknown", "lost", "a byte string", "an empty asset", "an archive with no source",
		"a reference with an invalid URN", "a reference with an invalid package version")
}

func parsePayload(t require.TestingT, text string) codec.Value {
	payload, err := pvjson.Decode([]byte(text), pvjson.RPC, codec.Lenient())
	require.NoError(t, err)
	return payload
}

func TestStackReferencePredictionsOnChosenPayloads(t *testing.T) {
	for name, c := range map[string]struct{ outputs, want string }{
		"secret list of secrets":  {`{"a":S([S("x")S])S}`, "raw envelope"},
		"three layers":            {`{"a":S({"b":S([S(1)S])S})S}`, "raw envelope"},
		"list of secrets":         {`{"a":[S("x")S]}`, "secret"},
		"undecryptable secret":    {`{"a":S({})S}`, "secret"},
		"invalid URN":             {`{"a":1,"b":{@ref,"urn":"a::b"}}`, "a reference with an invalid URN"},
		"unfamiliar signature":    {`{"a":1,"b":{@unfamiliar}}`, "a malformed envelope"},
		"secret with no value":    {`{"a":1,"b":{@secret}}`, "a malformed envelope"},
		"empty asset in archive":  {`{"a":1,"b":{@archive,"assets":{"c":{@asset,"text":""}}}}`, "an empty asset"},
		"outputs secret as whole": {`S({"a":1})S`, "secret"},
	} {
		t.Run(name, func(t *testing.T) {
			seen := census{}
			requirePrediction(t, wiretest.Value(t, `{"name":"n","secretOutputNames":["a"],"outputs":`+c.outputs+`}`, codec.Lenient()), seen)
			assert.Contains(t, seen, c.want)
		})
	}
}

func TestStackReferencePredictionOnACapturedPayload(t *testing.T) {
	seen := census{}
	file := bytes.NewReader(wiretest.Sample(t, "state/nested-secret-consumer.shown.json"))
	for resource, err := range state.NewReader(file).Resources(nil) {
		require.NoError(t, err)
		if resource.Type == resourceref.StackReferenceType {
			requirePrediction(t, resource.Outputs, seen)
		}
	}
	assert.Contains(t, seen, "raw envelope")
}

// drawPayload draws outputs as state holds them, so with no output values.
func drawPayload(t *rapid.T) codec.Value {
	// Most bags hold a leaf that fails the whole reference, so most draws must avoid them.
	draw := rapid.SampledFrom([]func(*rapid.T) codec.Value{nodeBag, anyBag, nodeBag}).Draw(t, "generator")
	outputs := replaceLeaves(without(t, draw(t), sdk.OutputValues), withOneSource)
	payload := map[string]any{"name": "organization/producer/dev", "outputs": outputs}
	if rapid.IntRange(0, 7).Draw(t, "whole") == 7 {
		payload["outputs"] = codec.Value(tree.NewEnvelope(sig.Secret, tree.NewEntry("value", tree.Node(outputs))))
	}
	if rapid.IntRange(0, 7).Draw(t, "names") < 7 {
		names := []codec.Value{}
		for name, v := range outputs.Entries() {
			if v.ContainsSecret() {
				names = append(names, codec.Value(tree.FromWire(name)))
			}
		}
		payload["secretOutputNames"] = names
	}
	v, err := codec.ValueOf(payload)
	require.NoError(t, err)
	return v
}

// withOneSource avoids the case of TestDifferenceSeveralSources.
func withOneSource(n tree.Node) tree.Node {
	if n.Tag() != tree.Asset && n.Tag() != tree.Archive {
		return n
	}
	if m := n.Member(); m.Source() == asset.Path || m.Source() == asset.URI {
		return tree.NewMember(m)
	}
	return tree.MapChildren(n, func(_ int, field tree.Node) tree.Node {
		if field.Tag() != tree.Map {
			return field
		}
		return tree.MapChildren(field, func(_ int, member tree.Node) tree.Node { return withOneSource(member) })
	})
}

// requirePrediction reads every output, and one that is missing, through a real
// StackReference in an update and in a preview.
func requirePrediction(t require.TestingT, payload codec.Value, seen census) {
	requireRun(t, payload, false, stackref.Node.Receive(payload), seen)
	requireRun(t, payload, true, stackref.Node.Preview(payload), seen)
}

func requireRun(t require.TestingT, payload codec.Value, preview bool, getOutput func(string) stackref.Receipt, seen census) {
	outputs, _ := payload.Field("outputs")
	names := append(keysOf(outputs.Reveal()), "absent")
	node := try(t, request{Op: "getOutput", URN: self, Bag: encode(t, payload), Names: names, Preview: preview})

	if _, obstacle := stackref.Node.Fails(payload); obstacle != "" {
		require.NotEmpty(t, node.Error, "Node does not fail on %s", obstacle)
		seen.note(string(obstacle), true)
		return
	}
	require.Empty(t, node.Error)
	for _, name := range names {
		receipt := getOutput(name)
		want := asReceived(tree.Node(receipt.Data.Reveal().Value()))
		got := node.Values[name].(object)
		require.Equal(t, want, redraw(got["value"], nullIfUndefined), "output %q, preview %t", name, preview)
		require.Equal(t, receipt.Secret, got["secret"], "secrecy of %q, preview %t", name, preview)
		leaked := holds(want, isRawSecret)
		seen.note("raw envelope", leaked)
		seen.note("unknown", holds(want, isUnknown))
		seen.note("lost", receipt.Lost != "")
		seen.note("secret", receipt.Secret && !leaked)
		seen.note("plain", !receipt.Secret && name != "absent")
	}
}

// nullIfUndefined is needed because a receipt has only null.
func nullIfUndefined(o object) picture {
	if assert.ObjectsAreEqual(undefined, o) {
		return nil
	}
	return o
}

// asReceived draws the data of a receipt, in which a secret is a raw envelope.
func asReceived(n tree.Node) picture {
	if n.Tag() == tree.Secret {
		return rawSecret(asReceived(n.Inner()))
	}
	return drawData(n, asReceived)
}
