package asset_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pvwire/pvwire/asset"
)

func TestAHashAloneIsEmptyOrAPlaceholder(t *testing.T) {
	emptyText := fmt.Sprintf("%x", sha256.Sum256(nil))
	emptyTar := fmt.Sprintf("%x", sha256.Sum256(make([]byte, 1024)))

	assert.Equal(t, asset.Inline, asset.FromHash(emptyText).Source())
	assert.Equal(t, asset.Inline, asset.ArchiveFromHash(emptyTar).Source())
	assert.Equal(t, asset.HashOnly, asset.FromHash(emptyTar).Source())
	assert.Equal(t, asset.HashOnly, asset.ArchiveFromHash(emptyText).Source())
	assert.Equal(t, asset.Path, asset.FromPath("a").WithHash("abc").Source())

	_, ok := asset.FromHash("abc").Text()
	assert.False(t, ok, "a placeholder is not empty text")
	_, ok = asset.ArchiveFromHash("abc").Members()
	assert.False(t, ok, "a placeholder is not an empty archive")
}

func TestArchivesAreImmutableAndCompareDeeply(t *testing.T) {
	nest := func(m asset.Member) *asset.Archive {
		return asset.ArchiveOf(map[string]asset.Member{"in": asset.ArchiveOf(map[string]asset.Member{"a": m})})
	}
	assert.True(t, nest(asset.FromText("x")).Equal(nest(asset.FromText("x"))))
	assert.False(t, nest(asset.FromText("x")).Equal(nest(asset.FromPath("x"))))
	assert.False(t, nest(asset.FromPath("x")).Equal(nest(asset.ArchiveFromPath("x"))))
	assert.False(t, nest(nil).Equal(nest(asset.FromText(""))))

	given := map[string]asset.Member{"a": asset.FromText("x")}
	archive := asset.ArchiveOf(given)
	clear(given)
	taken, _ := archive.Members()
	clear(taken)
	kept, _ := archive.Members()
	assert.Len(t, kept, 1)
}

func ExampleArchiveOf() {
	site := asset.ArchiveOf(map[string]asset.Member{
		"index.html": asset.FromText("<h1>Hello</h1>"),
		"static":     asset.ArchiveFromPath("./static"),
	})
	members, _ := site.Members()
	fmt.Println(site, members["index.html"], members["static"])
	// Output: archive(members: 2) asset(14 bytes of text) archive(path "./static")
}
