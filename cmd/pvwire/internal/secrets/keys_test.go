package secrets

import (
	"bytes"
	"io"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/source"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

func newFinder(stdin []byte) *Finder {
	return NewFinder(&source.Opener{Stdin: bytes.NewReader(stdin)}, render.NewOutput(io.Discard), render.NewDiagnostics(io.Discard))
}

func TestAKeyIsMadeOnceAndOnlyWhereItIsNeeded(t *testing.T) {
	t.Setenv("PULUMI_CONFIG_PASSPHRASE", wiretest.Passphrase)
	finder := newFinder(nil)
	var files []*File
	for _, name := range []string{"every-kind.json", "every-kind.checkpoint.json.gz", "nested-secret-producer.json", "elided-consumer.shown.json"} {
		file, err := finder.Open(filepath.Join(wiretest.Root(t), "testdata", "state", name))
		require.NoError(t, err)
		files = append(files, file)
	}
	assert.Equal(t, []bool{true, true, true, false}, finder.Unlock(files))
	assert.Len(t, finder.Keys.keys, 2)
	export, err := files[0].Key()
	require.NoError(t, err)
	checkpoint, err := files[1].Key()
	require.NoError(t, err)
	assert.Same(t, export, checkpoint)
}

func TestAPrinterKnowsTheSecretsOfFilesThatNobodyRead(t *testing.T) {
	finder := newFinder([]byte(wiretest.JSON(`{"a":S("CANARY-long")S}`)))
	_, err := finder.Open("-")
	require.NoError(t, err)
	printer, err := finder.Printer()
	require.NoError(t, err)
	assert.Equal(t, "a [secret]!", printer.Text("a CANARY-long!"))
}
