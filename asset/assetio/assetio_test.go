package assetio_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/asset/assetio"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

type members = map[string]asset.Member

var samples = assetio.Loader{Dir: "../../testdata"}

// scratch returns a loader on a new folder with these files and symbolic links.
func scratch(t *testing.T, files, links map[string]string) assetio.Loader {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for name, target := range links {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	return assetio.Loader{Dir: dir}
}

func listing(t *testing.T, l assetio.Loader, a *asset.Archive) (all []string) {
	t.Helper()
	for f, err := range l.Files(a) {
		require.NoError(t, err)
		contents, err := io.ReadAll(f.Contents)
		require.NoError(t, err)
		assert.Len(t, contents, int(f.Size))
		all = append(all, f.Name+"="+string(contents))
	}
	return all
}

func TestHashVectors(t *testing.T) {
	text := asset.FromText
	nested := asset.ArchiveOf(members{"a": asset.ArchiveOf(members{"x": text("1")}), "a.txt": text("2")})
	var zipped bytes.Buffer
	require.NoError(t, assetio.Loader{}.WriteZip(&zipped, nested))
	l := scratch(t,
		map[string]string{"x.tgz": "hello", "five.zip": zipped.String(), "d/a/x": "1", "d/a.txt": "2", "d/.pulumi/skip": "3"},
		map[string]string{"d/lf": "a.txt", "d/ld": "a"})
	require.NoError(t, os.Mkdir(filepath.Join(l.Dir, "d", "empty"), 0o700))

	for want, sources := range map[string][]asset.Member{
		"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855": {text("")},
		"2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824": {
			text("hello"), asset.ArchiveFromPath("x.tgz"), asset.FromURI("file://localhost" + l.Dir + "/x.tgz"),
		},
		"5f70bf18a086007016e948b04aed3b82103a36bea41755b6cddfaf10ace3c6ef": {asset.ArchiveOf(nil)},
		"abe1608443363f153db85c1098d8bff5dd0feb574270b05b451d81bc2807abde": {asset.ArchiveOf(members{"a.txt": text("hello")})},
		"ef206c81f04f39cec00c155689d17ba5a59725c34a38b65559ba43e0eab2f653": {
			nested, asset.ArchiveOf(members{".": asset.ArchiveFromPath("five.zip")}),
		},
		"19153dc40d596b0243d178aad52042f853974622c5a8b44a6419b028fdd35fdb": {asset.ArchiveOf(members{"a/x": text("1"), "a.txt": text("2")})},
		"d26013d7d5ad6dfc55ff9e0f5687dc45121bccaa99734cf59d7ead69cbea9ef0": {asset.ArchiveFromPath("d")},
		"c554213b3caf911fd210a57c82780b110d0d55df856f01a4dde44122c0ea376b": {asset.ArchiveOf(members{"é.txt": text("hello")})},
	} {
		for _, source := range sources {
			got, err := l.Hash(source)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	}
}

// expectedMember is an asset or archive in the list of a sample stack's outputs.
type expectedMember struct {
	Asset   *expectedFields `json:"$asset"`
	Archive *expectedFields `json:"$archive"`
}

type expectedFields struct {
	Text, Path, Hash string
	Assets           map[string]expectedMember
}

func (m expectedMember) build(hashed bool) asset.Member {
	hash := func(f *expectedFields) string { return map[bool]string{true: f.Hash}[hashed] }
	switch {
	case m.Asset != nil && m.Asset.Path != "":
		return asset.FromPath(m.Asset.Path).WithHash(hash(m.Asset))
	case m.Asset != nil:
		return asset.FromText(m.Asset.Text).WithHash(hash(m.Asset))
	case m.Archive.Path != "":
		return asset.ArchiveFromPath(m.Archive.Path).WithHash(hash(m.Archive))
	}
	inner := members{}
	for name, member := range m.Archive.Assets {
		inner[name] = member.build(hashed)
	}
	return asset.ArchiveOf(inner).WithHash(hash(m.Archive))
}

func TestHashesAreTheEngines(t *testing.T) {
	var outputs map[string]struct{ Value json.RawMessage }
	require.NoError(t, json.Unmarshal(wiretest.Sample(t, "state/every-kind.expected.json"), &outputs))
	count := 0
	for name, output := range outputs {
		var m expectedMember
		if json.Unmarshal(output.Value, &m) != nil || m == (expectedMember{}) {
			continue
		}
		got, err := samples.WithHashes(m.build(false))
		require.NoError(t, err)
		assert.Equal(t, m.build(true), got, name)
		count++
	}
	assert.Equal(t, 8, count)
}

func TestEveryPackingHoldsTheSameFiles(t *testing.T) {
	want := listing(t, samples, asset.ArchiveFromPath("assets/site"))
	require.Len(t, want, 2)
	remote := assetio.Loader{OpenRemote: func(u *url.URL) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(wiretest.Sample(t, u.Path))), nil
	}}
	for _, name := range []string{"assets/site.tar", "assets/site.tgz", "assets/site.zip"} {
		assert.ElementsMatch(t, want, listing(t, samples, asset.ArchiveFromPath(name)))
		assert.ElementsMatch(t, want, listing(t, remote, asset.ArchiveFromURI("https://files.example/"+name+"?token=1")))

		var asTar, asZip bytes.Buffer
		require.NoError(t, samples.WriteTar(&asTar, asset.ArchiveFromPath(name)))
		require.NoError(t, samples.WriteZip(&asZip, asset.ArchiveFromPath(name)))
		assert.Equal(t, name == "assets/site.zip", bytes.Equal(asZip.Bytes(), wiretest.Sample(t, name)))
		again := scratch(t, map[string]string{"a.tar": asTar.String(), "a.jar": asZip.String()}, nil)
		assert.ElementsMatch(t, want, listing(t, again, asset.ArchiveFromPath("a.tar")))
		assert.ElementsMatch(t, want, listing(t, again, asset.ArchiveFromPath("a.jar")))
	}
	inMap := asset.ArchiveOf(members{"h": asset.FromURI("https://files.example/assets/hello.txt")})
	assert.Equal(t, []string{"h=" + string(wiretest.Sample(t, "assets/hello.txt"))}, listing(t, remote, inMap))
}

func TestTheFirstOfTwoNamesWinsAndIterationCanStop(t *testing.T) {
	a := asset.ArchiveOf(members{".": asset.ArchiveOf(members{"./x": asset.FromText("1")}), "x": asset.FromText("2"), "y": asset.FromText("3")})
	assert.Equal(t, []string{"x=1", "y=3"}, listing(t, assetio.Loader{}, a))
	for f, err := range (assetio.Loader{}).Files(a) {
		require.NoError(t, err)
		assert.Equal(t, "x", f.Name)
		break
	}
}

func TestWhatCannotBeReadIsAnError(t *testing.T) {
	var withLink bytes.Buffer
	w := tar.NewWriter(&withLink)
	require.NoError(t, w.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: "l", Linkname: "x"}))
	require.NoError(t, w.Close())
	l := scratch(t,
		map[string]string{"d/f": "", "link.tar": withLink.String(), ".pulumi/f": "", "bad.zip": "no", "broken/f": ""},
		map[string]string{"alias": "d", "broken/l": "nowhere"})
	inMap := func(m asset.Member) asset.Member { return asset.ArchiveOf(members{"m": m}) }

	for cause, sources := range map[error][]asset.Member{
		assetio.ErrNoContents: {
			nil, (*asset.Asset)(nil), inMap(nil), inMap(asset.FromHash("29b3")), inMap(asset.ArchiveFromHash("29b3")), asset.ArchiveFromPath(""),
		},
		assetio.ErrNotAllowed: {asset.FromURI("https://files.example/CANARY")},
		assetio.ErrUnsupported: {
			asset.FromPath("d"), asset.ArchiveFromPath("d/f"), asset.ArchiveFromPath("alias"), asset.ArchiveFromPath(".pulumi"),
			inMap(asset.ArchiveFromPath("link.tar")), asset.FromURI("ftp://files.example/CANARY"), asset.FromURI("file:///x?CANARY"),
			asset.FromURI("file://files.example/x"), asset.FromURI("%CANARY"), asset.ArchiveFromURI("file://" + l.Dir),
		},
		fs.ErrNotExist: {asset.FromPath("none"), asset.ArchiveFromPath("broken")},
		zip.ErrFormat:  {inMap(asset.ArchiveFromPath("bad.zip"))},
	} {
		for i, source := range sources {
			_, err := l.Hash(source)
			require.ErrorIs(t, err, cause, "source %d", i)
			assert.NotContains(t, err.Error(), "CANARY")
		}
	}
	_, err := l.Open(asset.FromHash("29b3"))
	require.ErrorIs(t, err, assetio.ErrNoContents)
	_, err = assetio.Loader{}.Open(asset.FromPath(filepath.Join(l.Dir, "d", "f")))
	require.ErrorIs(t, err, assetio.ErrNotAllowed)
}

func TestAGibibyteHashesInLittleMemory(t *testing.T) {
	l := scratch(t, map[string]string{"d/zeros": ""}, nil)
	require.NoError(t, os.Truncate(filepath.Join(l.Dir, "d", "zeros"), 1<<30))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got, err := l.WithHashes(asset.ArchiveOf(members{"zeros": asset.FromPath("d/zeros")}))
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	hashed, _ := got.(*asset.Archive).Members()
	assert.Equal(t, "49bc20df15e412a64472421e13fe86ff1c5165e18b2afccf160d4dc19fe68a14", hashed["zeros"].Hash())
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(32<<20))
}
