package node

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

// Each test here asserts both sides of one deliberate difference, so it fails when
// Node changes. The property under test is always named p.

const bucket = "urn:pulumi:dev::shop::aws:s3/bucket:Bucket::logs"

func bagOf(t *testing.T, short string) codec.Value {
	t.Helper()
	return wiretest.Value(t, `{"p":`+short+`}`)
}

func property(bag codec.Value) codec.Value {
	v, _ := bag.Field("p")
	return v
}

func nodeReads(t *testing.T, bag codec.Value) reply {
	t.Helper()
	return try(t, request{Op: "deserialize", Bag: encode(t, bag), Preview: true})
}

func nodeWrites(t *testing.T, input picture) []byte {
	t.Helper()
	return ask(t, request{Op: "serialize", Inputs: object{"p": input}}).Bag
}

// bothResolve returns the output p of a resource in an update, from Node and from us.
func bothResolve(t *testing.T, outputs codec.Value) (node, ours picture) {
	t.Helper()
	r := ask(t, request{Op: "register", URN: self, Bag: encode(t, outputs), Names: []string{"p"}})
	resolved, err := sdk.Registration{URN: self, Outputs: outputs}.Resolve("p")
	require.NoError(t, err)
	return r.Values["p"], meaning(property(resolved))
}

func TestDifferenceNestedSecrets(t *testing.T) {
	node, ours := bothResolve(t, bagOf(t, `S([S("x")S])S`))
	assert.Equal(t, output(rawSecret([]picture{"x"}), true, self), node)
	assert.Equal(t, output([]picture{"x"}, true, self), ours)
}

func TestDifferenceSecretInsideAnOutputValue(t *testing.T) {
	bag := bagOf(t, `{@output,"value":S("x")S}`)
	assert.Equal(t, output(rawSecret("x"), false), nodeReads(t, bag).Values["p"])
	assert.Equal(t, output("x", true), meaning(property(bag)))
}

func TestDifferenceSecretsStayInPlace(t *testing.T) {
	bag := bagOf(t, `[1,S(2)S]`)
	assert.Equal(t, parse(t, `S([1,2])S`), nodeReads(t, bag).Values["p"])
	assert.Equal(t, []picture{1.0, output(2.0, true)}, meaning(property(bag)))
}

func TestDifferenceTypedSentinels(t *testing.T) {
	bag := bagOf(t, `@typed`)
	assert.Equal(t, sig.UnknownNumber, nodeReads(t, bag).Values["p"])
	assert.Equal(t, codec.KindUnknown, property(bag).Kind())
}

func TestDifferenceTextEqualToASentinel(t *testing.T) {
	assert.Equal(t, codec.KindUnknown, property(decode(t, nodeWrites(t, sig.Unknown))).Kind())
	wiretest.Encodes(t, `{@bytes,"value":"MDRkYTZiNTQtODBlNC00NmY3LTk2ZWMtYjU2ZmYwMzMxYmE5"}`, sig.Unknown)
}

func TestDifferenceMapWithTheSignatureKey(t *testing.T) {
	forged := rawSecret("x")
	assert.True(t, property(decode(t, nodeWrites(t, forged))).IsSecret())
	_, err := codec.Encode(object{"p": forged})
	assert.ErrorIs(t, err, codec.ErrMalformed)
}

func TestDifferenceEmptySignature(t *testing.T) {
	const short = `{"p":{@key:""}}`
	node := ask(t, request{Op: "deserialize", Bag: wiretest.Deterministic(t, wiretest.Proto(t, short).GetStructValue())})
	assert.Equal(t, parse(t, short), node.Values)
	_, err := codec.DecodeValue[codec.Value](wiretest.Proto(t, short))
	wiretest.Fails(t, err, codec.ErrMalformed, "p")
}

func TestDifferenceByteString(t *testing.T) {
	bag := bagOf(t, `{@bytes,"value":"/w=="}`)
	assert.Contains(t, nodeReads(t, bag).Error, "Unrecognized signature")
	assert.Equal(t, "\xff", meaning(property(bag)))
}

func TestDifferenceEmptyAsset(t *testing.T) {
	bag := decode(t, nodeWrites(t, object{tag: "StringAsset", "source": ""}))
	assert.Contains(t, nodeReads(t, bag).Error, "Invalid asset")
	ours, _ := property(bag).AsAsset()
	assert.True(t, asset.FromText("").Equal(ours))
}

func TestDifferenceHashOnlyAsset(t *testing.T) {
	bag := bagOf(t, `{@asset,"hash":"29b3"}`)
	assert.Contains(t, nodeReads(t, bag).Error, "Invalid asset")
	ours, _ := property(bag).AsAsset()
	assert.True(t, asset.FromHash("29b3").Equal(ours))
}

func TestDifferenceSeveralSources(t *testing.T) {
	bag := bagOf(t, `[{@asset,"text":"t","uri":"file:///u"},{@archive,"assets":{},"path":"p"}]`)
	assert.Equal(t, parse(t, `[{"$js":"StringAsset","source":"t"},{"$js":"AssetArchive","source":{}}]`), nodeReads(t, bag).Values["p"])
	assert.Equal(t, parse(t, `[{"$js":"RemoteAsset","source":"file:///u"},{"$js":"FileArchive","source":"p"}]`), meaning(property(bag)))
}

func TestDifferenceSecretInAnAssetField(t *testing.T) {
	written := nodeWrites(t, object{tag: "StringAsset", "source": output("CANARY", true)})
	assert.Equal(t, wiretest.Deterministic(t, wiretest.Proto(t, `{"p":{@asset,"__pulumiAsset":true,"text":S("CANARY")S}}`).GetStructValue()), written)
	_, err := codec.DecodeBytes[codec.Value](written)
	wiretest.Fails(t, err, codec.ErrMalformed, "p")
}

func TestDifferenceUnknownInAnUpdate(t *testing.T) {
	node, ours := bothResolve(t, bagOf(t, `[1,@unknown]`))
	assert.Equal(t, output([]picture{1.0, undefined}, false, self), node)
	assert.Equal(t, output(unknown, false, self), ours)
}

func TestDifferenceSecretUnknown(t *testing.T) {
	secretUnknown := codec.Unknown().WithSecret()
	assert.Equal(t, unknown, meaning(property(decode(t, nodeWrites(t, meaning(secretUnknown))))))
	wiretest.Encodes(t, `S(@unknown)S`, without(t, secretUnknown, sdk.OutputValues))
}

func TestDifferencePartlyUnknownOutput(t *testing.T) {
	bag := bagOf(t, `{@output,"value":[1,@unknown],"dependencies":["`+bucket+`"]}`)
	assert.Equal(t, unknown, meaning(property(decode(t, nodeWrites(t, meaning(property(bag)))))))
	wiretest.Encodes(t, `{"p":[1,@unknown]}`, without(t, bag, sdk.OutputValues))
}

func TestDifferenceReferenceInUnknownOutput(t *testing.T) {
	bag := bagOf(t, `S([@unknown,{@ref,"urn":"`+bucket+`","id":"i"}])S`)
	assert.Empty(t, ask(t, request{Op: "serializeResource", Inputs: meaning(bag)}).Dependencies["p"])
	ours, err := sdk.ResourceInputs(bag, everything)
	require.NoError(t, err)
	assert.Equal(t, []resourceref.URN{bucket}, ours.PropertyDependencies["p"])
}

func TestDifferenceEmptyReferenceID(t *testing.T) {
	bag := bagOf(t, `{@ref,"urn":"`+bucket+`","id":""}`)
	assert.Equal(t, bucket, nodeReads(t, bag).Values["p"])
	ref, _ := property(bag).AsRef()
	_, err := new(resourceref.Registry).Rebuild(ref)
	assert.ErrorIs(t, err, resourceref.ErrUnknownID)
}

// bothRebuild returns what Node's registry and ours make of a reference to a bucket:
// its ID, or the name and the version that a constructor got.
func bothRebuild(t *testing.T, urn, wanted string, registered ...string) (node, ours picture) {
	t.Helper()
	bag := bagOf(t, `{@ref,"urn":"`+urn+`","id":"the ID","packageVersion":"`+wanted+`"}`)
	req := request{Op: "deserialize", Bag: encode(t, bag), ShowConstructor: true}
	var registry resourceref.Registry
	for _, version := range registered {
		req.Modules = append(req.Modules, module{"aws", "s3/bucket", version})
		require.NoError(t, registry.RegisterModule("aws", "s3/bucket", version, func(ref resourceref.Ref) (any, error) {
			return ref.Name + "@" + version, nil
		}))
	}
	node = ask(t, req).Values["p"]
	if resource, ok := node.(object); ok {
		node = resource["name"].(string) + "@" + resource["version"].(string)
	}
	ref, _ := property(bag).AsRef()
	ours, err := registry.Rebuild(ref)
	require.NoError(t, err)
	return node, ours
}

func TestDifferenceRegistryNewerMinorVersion(t *testing.T) {
	node, ours := bothRebuild(t, bucket, "1.2.5", "1.3.0")
	assert.Equal(t, "the ID", node)
	assert.Equal(t, "logs@1.3.0", ours)
}

func TestDifferenceRegistryExactVersion(t *testing.T) {
	node, ours := bothRebuild(t, bucket, "1.2.0", "1.2.0", "1.3.0")
	assert.Equal(t, "logs@1.3.0", node)
	assert.Equal(t, "logs@1.2.0", ours)
}

func TestDifferenceNameWithTwoColons(t *testing.T) {
	node, ours := bothRebuild(t, bucket+"::eu", "1.2.0", "1.2.0")
	assert.Equal(t, "logs@1.2.0", node)
	assert.Equal(t, "logs::eu@1.2.0", ours)
}
