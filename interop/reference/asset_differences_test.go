package reference

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"testing"

	pulumiarchive "github.com/pulumi/pulumi/sdk/v3/go/common/resource/archive"
	pulumiasset "github.com/pulumi/pulumi/sdk/v3/go/common/resource/asset"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/asset/assetio"
)

func TestAssetDifferences(t *testing.T) {
	dir := oddFiles(t)
	inDir := func(o *plugin.MarshalOptions) { o.WorkingDirectory = dir }
	hashing, fileURI := writing(hashAssets, inDir), "file://"+filepath.ToSlash(dir)
	takenForEmpty := func(path string) string {
		return `{"p":{@archive,"path":"` + path + `","hash":"` + emptyArchiveHash + `"}}`
	}
	assertDifferences(t, []difference{
		{"unreadable/query", hashing, `{"p":{@asset,"uri":"` + fileURI + `/site/a?b"}}`, panics, fails},
		{"unreadable/link_in_tar", hashing, `{"p":{@archive,"assets":{"a":{@archive,"path":"link.tar"}}}}`, panics, fails},
		{"unreadable/hash_only_member", hashing, `{"p":{@archive,"assets":{"a":{@archive,"hash":"00"}}}}`, panics, fails},
		{"taken_for_empty/link", hashing, `{"p":{@archive,"path":"link"}}`, takenForEmpty("link"), fails},
		{"taken_for_empty/bookkeeping", hashing, `{"p":{@archive,"path":".pulumi"}}`, takenForEmpty(".pulumi"), fails},
		{"taken_for_empty/empty_path", hashing, `{"p":{@asset,"path":""}}`, `{"p":{@asset,"hash":` + emptyHash + `}}`, fails},
		{
			"losing_members", reading(hashAssets, inDir), `{"p":{@archive,"hash":"00","path":"site","assets":{"a":{@asset,"path":"missing"}}}}`,
			fails, `{"p":{@archive,"hash":"00","path":"site"}}`,
		},
	})
	t.Run("localhost", func(t *testing.T) {
		uri := "file://localhost" + filepath.ToSlash(dir) + "/link.tar"
		assert.Panics(t, func() { _ = (&pulumiarchive.Archive{URI: uri}).EnsureHash() })
		want, err := pulumiarchive.FromPathWithWD("link.tar", dir)
		require.NoError(t, err)
		hash, err := assetio.Loader{Dir: dir}.Hash(asset.ArchiveFromURI(uri))
		require.NoError(t, err)
		assert.Equal(t, want.Hash, hash)
	})
	t.Run("implicit_reading", func(t *testing.T) {
		path := filepath.Join(dir, "site", "a")
		assert.True(t, (&pulumiasset.Asset{Path: path}).Equals(&pulumiasset.Asset{Text: "hello"}))
		assert.False(t, asset.FromPath(path).Equal(asset.FromText("hello")))
		_, err := assetio.Loader{}.Hash(asset.FromPath(path))
		assert.ErrorIs(t, err, assetio.ErrNotAllowed)
	})
}

// oddFiles makes two directories with a file each, a link to one, and a tar file
// that holds a link.
func oddFiles(t *testing.T) string {
	dir := t.TempDir()
	for _, name := range []string{"site", ".pulumi"} {
		require.NoError(t, os.Mkdir(filepath.Join(dir, name), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name, "a"), []byte("hello"), 0o600))
	}
	require.NoError(t, os.Symlink("site", filepath.Join(dir, "link")))
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	require.NoError(t, w.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: "link", Linkname: "a"}))
	require.NoError(t, w.Close())
	require.NoError(t, os.WriteFile(filepath.Join(dir, "link.tar"), packed.Bytes(), 0o600))
	return dir
}
