package reference

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/resource/stack"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/secret/passphrase"
)

// A raw data key spares these tests the key derivation.
var (
	dataKey      = bytes.Repeat([]byte("pvwire, "), 4)
	theirCrypter = config.NewSymmetricCrypter(dataKey)
)

func ourKey(t require.TestingT) *passphrase.Key {
	key, err := passphrase.FromDataKey(dataKey)
	require.NoError(t, err)
	return key
}

func theyWriteState(t require.TestingT, bag resource.PropertyMap, shown bool) []byte {
	plain, err := stack.SerializeProperties(context.Background(), bag, theirCrypter, shown)
	require.NoError(t, err)
	text, err := json.Marshal(plain)
	require.NoError(t, err)
	return text
}

func theyReadState(text []byte) (resource.PropertyMap, error) {
	var plain map[string]any
	if err := json.Unmarshal(text, &plain); err != nil {
		return nil, err
	}
	return stack.DeserializeProperties(plain, theirCrypter)
}

func weWriteState(t require.TestingT, v codec.Value, shown bool) []byte {
	opts := []codec.Option{codec.RevealSecrets(), codec.DropDependencies()}
	if !shown {
		sealed, err := pvjson.Seal(v, ourKey(t), codec.DropDependencies())
		require.NoError(t, err)
		v, opts = sealed, nil
	}
	text, err := pvjson.Encode(v, pvjson.State, opts...)
	require.NoError(t, err)
	return text
}

func weReadState(t require.TestingT, text []byte) codec.Value {
	v, err := pvjson.Decode(text, pvjson.State)
	require.NoError(t, err)
	v, err = pvjson.Unseal(v, ourKey(t))
	require.NoError(t, err)
	return v
}

func TestWeReadTheirState(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bag := pluginBag(t, drawBag(t, commonSentinelLookalike))
		ours := weReadState(t, theyWriteState(t, bag, rapid.Bool().Draw(t, "shown")))
		require.Equal(t, bagMeaning(bag).withoutDependencies(), ourMeaning(ours))
	})
}

func TestTheyReadOurState(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bag, shown := drawBag(t), rapid.Bool().Draw(t, "shown")
		text := weWriteState(t, decode(t, bag), shown)
		theirs, err := theyReadState(text)
		require.NoError(t, err)
		require.Equal(t, bagMeaning(pluginBag(t, bag)).withoutDependencies(), bagMeaning(theirs))
		require.False(t, !shown && strings.Contains(string(text), `"plaintext"`), "a secret is in the clear")
	})
}

// A meaning has one flag for all the secrets around a value, so this compares
// Pulumi's own text, in which every layer shows.
func TestStateKeepsNestedSecrets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bag := resource.PropertyMap{"p": resource.MakeSecret(resource.NewProperty(pluginBag(t, drawBag(t))))}
		text := theyWriteState(t, bag, rapid.Bool().Draw(t, "they show"))
		direct, err := theyReadState(text)
		require.NoError(t, err)
		throughUs, err := theyReadState(weWriteState(t, weReadState(t, text), rapid.Bool().Draw(t, "we show")))
		require.NoError(t, err)
		require.Equal(t, string(theyWriteState(t, direct, true)), string(theyWriteState(t, throughUs, true)))
	})
}
