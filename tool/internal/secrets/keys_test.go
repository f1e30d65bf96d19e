package secrets

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/secret"
)

func TestAKeyIsMadeOnceAndOnlyWhereItIsNeeded(t *testing.T) {
	finder := &Finder{Keys: Keyring{Passphrases: []secret.Value[string]{secret.New(wiretest.Passphrase)}}}
	var files []*File
	for _, name := range []string{"every-kind.json", "every-kind.checkpoint.json.gz", "nested-secret-producer.json", "elided-consumer.shown.json"} {
		file, err := finder.Open(filepath.Join(wiretest.Root(t), "testdata", "state", name))
		require.NoError(t, err)
		files = append(files, file)
	}
	assert.Equal(t, []bool{true, true, true, false}, Unlock(files, func() {}))
	assert.Len(t, finder.Keys.keys, 2)
	export, err := files[0].Key()
	require.NoError(t, err)
	checkpoint, err := files[1].Key()
	require.NoError(t, err)
	assert.Same(t, export, checkpoint)
}

func TestAMaskerKnowsTheSecretsOfFilesThatNobodyRead(t *testing.T) {
	var finder Finder
	_, err := finder.OpenBytes("f", []byte(wiretest.JSON(`{"a":S("CANARY-long")S}`)))
	require.NoError(t, err)
	masker, err := finder.Masker()
	require.NoError(t, err)
	assert.Equal(t, "a [secret]!", masker.Text("a CANARY-long!"))
}

func TestPastTheLimitOnSecretsAllThatCouldBeACopyIsMasked(t *testing.T) {
	for name, c := range map[string]struct {
		limit      func(*Known)
		file, want string
	}{
		"texts": {
			func(k *Known) { k.Texts.Limit = 2 },
			`{"a":S("one secret")S,"b":S("two secrets")S,"c":S("CANARY three")S,"copy":"CANARY three","short":"kept"}`, `"copy":"[secret]","short":"kept"`,
		},
		"values in secret places": {
			func(k *Known) { k.bare.limit = 2 },
			`{"inputs":{"a":S(1)S,"b":S(2)S,"c":S(3)S},"outputs":{"a":1,"b":2,"c":4711}}`, `"outputs":{"a":"[secret]","b":"[secret]","c":"[secret]"}`,
		},
	} {
		var finder Finder
		c.limit(&finder.Known)
		file, err := finder.OpenBytes("f", []byte(wiretest.JSON(c.file)))
		require.NoError(t, err)
		masker, err := finder.Masker()
		require.NoError(t, err)
		root, err := file.Root(codec.Path{})
		require.NoError(t, err)
		printed, err := masker.Value(root).MarshalJSON()
		require.NoError(t, err)
		assert.Contains(t, string(printed), c.want, name)
		gaps := Gaps[Gap](&finder, NotMasked)
		require.Len(t, gaps, 1, name)
		assert.Contains(t, gaps[0].Reason, "more secrets than the limit")
	}
}
