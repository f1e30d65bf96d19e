package reference

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	pulumiarchive "github.com/pulumi/pulumi/sdk/v3/go/common/resource/archive"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/asset/assetio"
)

func TestAssetHash(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		m := &fileMaker{T: t, dir: dir}
		ours, theirs := m.asset()
		require.NoError(t, theirs.EnsureHashWithWD(dir))
		hash, err := assetio.Loader{Dir: dir}.Hash(ours)
		require.NoError(t, err)
		require.Equal(t, theirs.Hash, hash)
	})
}

// One property serves hashing and packing, as making the files costs the most.
func TestArchiveHashAndPacking(t *testing.T) {
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		m := newFileMaker(t, parent)
		loader := assetio.Loader{Dir: m.dir}
		ours, theirs := m.archive(2)

		require.NoError(t, theirs.EnsureHashWithWD(m.dir))
		hash, err := loader.Hash(ours)
		require.NoError(t, err)
		require.Equal(t, theirs.Hash, hash)

		want := theirFiles(t, theirs, m.dir)
		require.Equal(t, want, ourFiles(t, loader, ours))

		suffix, write := ".tar", loader.WriteTar
		if rapid.Bool().Draw(t, "zip") {
			suffix, write = ".zip", loader.WriteZip
		}
		var packed bytes.Buffer
		require.NoError(t, write(&packed, ours))
		name := filepath.Join(m.dir, "packed"+suffix)
		require.NoError(t, os.WriteFile(name, packed.Bytes(), 0o600))
		var cleaned []file // Unpacking cleans the names.
		for _, f := range want {
			cleaned = addFirst(cleaned, file{path.Clean(f.Name), f.Text})
		}
		require.Equal(t, cleaned, theirFiles(t, &pulumiarchive.Archive{Path: name}, m.dir))
	})
}

// addFirst keeps the first file of each name, as Pulumi does when it packs.
func addFirst(files []file, f file) []file {
	if slices.ContainsFunc(files, func(other file) bool { return other.Name == f.Name }) {
		return files
	}
	return append(files, f)
}

func theirFiles(t require.TestingT, a *pulumiarchive.Archive, dir string) (files []file) {
	r, err := a.OpenWithWD(dir)
	require.NoError(t, err)
	defer r.Close()
	for {
		name, blob, err := r.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		require.NoError(t, err)
		text, err := io.ReadAll(blob)
		require.NoError(t, errors.Join(err, blob.Close()))
		files = addFirst(files, file{name, string(text)})
	}
}

func ourFiles(t require.TestingT, loader assetio.Loader, a *asset.Archive) (files []file) {
	for f, err := range loader.Files(a) {
		require.NoError(t, err)
		text, err := io.ReadAll(f.Contents)
		require.NoError(t, err)
		files = append(files, file{f.Name, string(text)})
	}
	return files
}
