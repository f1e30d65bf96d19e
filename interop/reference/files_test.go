package reference

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	pulumiarchive "github.com/pulumi/pulumi/sdk/v3/go/common/resource/archive"
	pulumiasset "github.com/pulumi/pulumi/sdk/v3/go/common/resource/asset"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/asset"
)

var (
	// fileNames sort differently with and without a slash, and some need a PAX header.
	fileNames = rapid.SampledFrom([]string{
		"a", "a.txt", "a-b", "B", "é.txt", "日本", "with space", ".pulumi", ".hidden", strings.Repeat("n", 90), strings.Repeat("long", 40),
	})
	// entryNames may be unclean, so that two of them can name one file.
	entryNames = rapid.Map(rapid.SliceOfN(rapid.OneOf(fileNames, fileNames, rapid.SampledFrom([]string{".", ".."})), 1, 3),
		func(names []string) string { return strings.Join(names, "/") })
	// fileTexts end before, at and after a tar block's edge.
	fileTexts = rapid.OneOf(rapid.StringN(0, 8, -1), rapid.Map(rapid.IntRange(511, 513), func(n int) string { return strings.Repeat("x", n) }))
)

// fileMaker generates each asset or archive as both sides hold it, and writes the
// files that it names.
type fileMaker struct {
	*rapid.T
	dir   string
	files int
}

func newFileMaker(t *rapid.T, parent string) *fileMaker {
	dir, err := os.MkdirTemp(parent, "")
	require.NoError(t, err)
	return &fileMaker{T: t, dir: dir}
}

func (m *fileMaker) newName(suffix string) string {
	m.files++
	return strconv.Itoa(m.files) + suffix
}

// place names a file by a relative path, an absolute path or a URI.
func (m *fileMaker) place(suffix string, data []byte) (path, uri string) {
	name := m.newName(suffix)
	absolute := filepath.Join(m.dir, name)
	require.NoError(m, os.WriteFile(absolute, data, 0o600))
	if rapid.Bool().Draw(m.T, "by URI") {
		return "", (&url.URL{Scheme: "file", Path: absolute}).String()
	}
	return rapid.SampledFrom([]string{name, absolute}).Draw(m.T, "path"), ""
}

func (m *fileMaker) asset() (*asset.Asset, *pulumiasset.Asset) {
	text := fileTexts.Draw(m.T, "text")
	if rapid.Bool().Draw(m.T, "inline") {
		return asset.FromText(text), &pulumiasset.Asset{Text: text}
	}
	path, uri := m.place(".txt", []byte(text))
	if uri != "" {
		return asset.FromURI(uri), &pulumiasset.Asset{URI: uri}
	}
	return asset.FromPath(path), &pulumiasset.Asset{Path: path}
}

func (m *fileMaker) archive(depth int) (*asset.Archive, *pulumiarchive.Archive) {
	switch rapid.SampledFrom([]string{"members", "directory", "file"}).Draw(m.T, "source") {
	case "directory":
		name := m.newName("")
		m.directory(filepath.Join(m.dir, name), 2)
		return asset.ArchiveFromPath(name), &pulumiarchive.Archive{Path: name}
	case "file":
		suffix := rapid.SampledFrom([]string{".tar", ".tgz", ".tar.gz", ".zip", ".jar"}).Draw(m.T, "suffix")
		path, uri := m.place(suffix, m.packed(suffix))
		if uri != "" {
			return asset.ArchiveFromURI(uri), &pulumiarchive.Archive{URI: uri}
		}
		return asset.ArchiveFromPath(path), &pulumiarchive.Archive{Path: path}
	}
	ours, theirs := map[string]asset.Member{}, map[string]any{}
	for _, name := range rapid.SliceOfN(entryNames, 0, 4).Draw(m.T, "members") {
		if depth > 0 && rapid.Bool().Draw(m.T, "nested") {
			ours[name], theirs[name] = m.archive(depth - 1)
		} else {
			ours[name], theirs[name] = m.asset()
		}
	}
	return asset.ArchiveOf(ours), &pulumiarchive.Archive{Assets: theirs}
}

func (m *fileMaker) directory(dir string, depth int) {
	require.NoError(m, os.Mkdir(dir, 0o700))
	previous := "."
	for _, name := range rapid.SliceOfNDistinct(fileNames, 0, 4, rapid.ID).Draw(m.T, "names") {
		switch path, kind := filepath.Join(dir, name), rapid.SampledFrom([]string{"file", "directory", "link"}).Draw(m.T, "kind"); {
		case kind == "directory" && depth > 0:
			m.directory(path, depth-1)
		case kind == "link":
			require.NoError(m, os.Symlink(previous, path))
		default:
			mode := rapid.SampledFrom([]os.FileMode{0o600, 0o755}).Draw(m.T, "mode")
			require.NoError(m, os.WriteFile(path, []byte(fileTexts.Draw(m.T, "text")), mode))
		}
		previous = name
	}
}

// file is one entry of an archive. A name that ends in a slash is a directory.
type file struct{ Name, Text string }

func (m *fileMaker) packed(suffix string) []byte {
	var files []file
	for _, name := range rapid.SliceOfN(entryNames, 0, 4).Draw(m.T, "entries") {
		if rapid.IntRange(0, 3).Draw(m.T, "directory") == 3 {
			files = append(files, file{Name: name + "/"})
		} else {
			files = append(files, file{name, fileTexts.Draw(m.T, "text")})
		}
	}
	switch suffix {
	case ".zip", ".jar":
		return zipOf(m, files)
	case ".tar":
		return tarOf(m, files)
	}
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write(tarOf(m, files))
	require.NoError(m, err)
	require.NoError(m, w.Close())
	return b.Bytes()
}

func tarOf(t require.TestingT, files []file) []byte {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for _, f := range files {
		require.NoError(t, w.WriteHeader(&tar.Header{Name: f.Name, Size: int64(len(f.Text)), Mode: 0o755, Uname: "someone"}))
		_, err := io.WriteString(w, f.Text)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return b.Bytes()
}

func zipOf(t require.TestingT, files []file) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, f := range files {
		entry, err := w.Create(f.Name)
		require.NoError(t, err)
		_, err = io.WriteString(entry, f.Text)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return b.Bytes()
}
