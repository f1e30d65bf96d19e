package reference

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/sig"
)

// keepAll makes the plugin codec lose as little as it can.
var keepAll = plugin.MarshalOptions{
	KeepUnknowns: true, KeepSecrets: true, KeepResources: true, KeepOutputValues: true, KeepByteString: true,
}

func pluginBag(t require.TestingT, s *structpb.Struct) resource.PropertyMap {
	bag, err := plugin.UnmarshalProperties(s, keepAll)
	require.NoError(t, err)
	return bag
}

func decode(t require.TestingT, s *structpb.Struct) codec.Value {
	v, err := codec.Decode[codec.Value](s)
	require.NoError(t, err)
	return v
}

func encode(t require.TestingT, v any) *structpb.Struct {
	s, err := codec.Encode(v)
	require.NoError(t, err)
	return s
}

// bothSucceed requires one verdict from both sides, and reports which.
func bothSucceed(t require.TestingT, theirs, ours error) bool {
	require.Equal(t, theirs == nil, ours == nil, "Pulumi: %v\npvwire: %v", theirs, ours)
	return theirs == nil
}

func drawOptions(t *rapid.T, dir string) plugin.MarshalOptions {
	often := func(name string) bool { return rapid.Bool().Draw(t, name) }
	// The options that end in an error, or hide contents, come less often.
	seldom := func(name string) bool { return rapid.IntRange(0, 7).Draw(t, name) == 3 }
	return plugin.MarshalOptions{
		SkipNulls: often("SkipNulls"), SkipInternalKeys: often("SkipInternalKeys"),
		KeepUnknowns: often("KeepUnknowns"), KeepSecrets: often("KeepSecrets"), KeepResources: often("KeepResources"),
		KeepOutputValues: often("KeepOutputValues"), UpgradeToOutputValues: often("UpgradeToOutputValues"),
		KeepByteString: often("KeepByteString"), ElideAssetContents: seldom("ElideAssetContents"),
		RejectUnknowns: seldom("RejectUnknowns"), RejectAssets: seldom("RejectAssets"),
		ComputeAssetHashes: often("ComputeAssetHashes"), WorkingDirectory: dir,
	}
}

// workingDirectory holds the one relative path that generated assets name.
func workingDirectory(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "nowhere"), []byte("found"), 0o600))
	return dir
}

// classSet gathers the classes that apply under some options.
type classSet []class

func (s *classSet) addIf(applies bool, classes ...class) {
	if applies {
		*s = append(*s, classes...)
	}
}

// becomesUnknown is the data that is unknown once references are downgraded.
func becomesUnknown(o plugin.MarshalOptions) class {
	return func(p part) bool { return p.isSentinel() || unknownOutput(p) || !o.KeepResources && unknownID(p) }
}

// holding is a secret or output, of a class, whose data is of another.
func holding(wrapper, data class) class {
	return func(p part) bool { return wrapper(p) && p.anyLayer(data) }
}

func isSecretEnvelope(p part) bool { return p.is(sig.Secret) }
func isOutput(p part) bool         { return p.is(sig.Output) }

func commonDifferences(o plugin.MarshalOptions) (s classSet) {
	s.addIf(o.KeepOutputValues && !o.KeepSecrets, secretOutput)
	s.addIf(o.KeepOutputValues && o.RejectUnknowns, unknownOutput)
	s.addIf(o.KeepOutputValues && !o.KeepUnknowns && !o.RejectUnknowns, holding(isOutput, becomesUnknown(o)))
	s.addIf(o.ComputeAssetHashes, hashOnlyArchiveMember, emptyPlace)
	return s
}

func marshalDifferences(o plugin.MarshalOptions) classSet {
	s, dropsUnknowns := commonDifferences(o), !o.KeepUnknowns && !o.RejectUnknowns
	s.addIf(true, sentinelLookalike)
	s.addIf(dropsUnknowns, func(p part) bool { return p.inList && p.anyLayer(becomesUnknown(o)) })
	s.addIf(dropsUnknowns && o.KeepSecrets, holding(secretLayer, becomesUnknown(o)))
	s.addIf(o.RejectUnknowns && o.KeepResources, unknownID)
	s.addIf(o.SkipNulls && o.KeepSecrets, holding(secretLayer, part.isNull))
	s.addIf(o.SkipNulls && o.KeepOutputValues, holding(isOutput, part.isNull))
	s.addIf(o.ElideAssetContents, unhashed)
	return s
}

func unmarshalDifferences(o plugin.MarshalOptions) classSet {
	s, dropsUnknowns := commonDifferences(o), !o.KeepUnknowns && !o.RejectUnknowns
	s.addIf(dropsUnknowns, holding(isSecretEnvelope, becomesUnknown(o)), sentinelID)
	s.addIf(!o.KeepUnknowns && !o.KeepResources || o.RejectUnknowns && o.KeepResources, emptyID)
	s.addIf(o.SkipNulls, holding(part.isWrapper, part.isNull))
	s.addIf(o.ComputeAssetHashes, losingMembers)
	return s
}

func TestMarshalProperties(t *testing.T) {
	dir := workingDirectory(t)
	checkMostly(t, func(t *rapid.T) bool {
		o := drawOptions(t, dir)
		bag := drawBag(t, marshalDifferences(o)...)
		theirs, theirErr := plugin.MarshalProperties(pluginBag(t, bag), o)
		ours, ourErr := likeMarshal(decode(t, bag), o)
		if !bothSucceed(t, theirErr, ourErr) {
			return false
		}
		want, written := bagMeaning(pluginBag(t, theirs)), encode(t, ours)
		require.Equal(t, want, bagMeaning(pluginBag(t, written)), "Pulumi reads our message")
		require.Equal(t, want, ourMeaning(decode(t, theirs)), "we read Pulumi's message")
		requireSpelling(t, theirs, o)
		requireSpelling(t, written, o)
		return true
	})
}

func TestUnmarshalProperties(t *testing.T) {
	dir := workingDirectory(t)
	checkMostly(t, func(t *rapid.T) bool {
		o := drawOptions(t, dir)
		bag := drawBag(t, unmarshalDifferences(o)...)
		theirs, theirErr := plugin.UnmarshalProperties(bag, o)
		ours, ourErr := likeUnmarshal(decode(t, bag), o)
		if !bothSucceed(t, theirErr, ourErr) {
			return false
		}
		require.Equal(t, bagMeaning(theirs), ourMeaning(ours))
		return true
	})
}

// requireSpelling checks the options that choose an envelope and leave the meaning.
func requireSpelling(t *rapid.T, bag *structpb.Struct, o plugin.MarshalOptions) {
	top := part{Value: structpb.NewStructValue(bag)}
	require.False(t, !o.KeepOutputValues && top.anyPart(isOutput), "an output is left")
	require.False(t, !o.KeepByteString && top.anyPart(func(p part) bool { return p.is(sig.ByteString) }), "a byte string is left")
	require.False(t, o.KeepOutputValues && o.UpgradeToOutputValues && notUpgraded(top), "a secret or unknown is no output")
}

func (p part) anyPart(in class) bool {
	return in(p) || slices.ContainsFunc(p.children(), func(child part) bool { return child.anyPart(in) })
}

// notUpgraded stops at a secret, inside which we leave unknowns as they are.
func notUpgraded(p part) bool {
	return p.is(sig.Secret) || p.isSentinel() || !secretOutput(p) && slices.ContainsFunc(p.children(), notUpgraded)
}
