package changes

import (
	"maps"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
)

// Values is codec.Diff, except that an asset has not changed just because one side has no
// hash yet, or has its text left out. Both values have been through form.Form.ForComparing.
func Values(before, after codec.Value) []codec.Change {
	if before.Equal(after) {
		return nil
	}
	return codec.Diff(before, alignAssets(inspect.Reveal(before), inspect.Reveal(after)).Value())
}

// alignAssets returns after with before's spelling of each asset that has the same contents.
func alignAssets(before, after inspect.Node) inspect.Node {
	x, y := before.Data(), after.Data()
	switch tag := y.Tag(); {
	case x.Tag() != tag:
	case tag == inspect.Asset || tag == inspect.Archive:
		if sameContents(memberOf(x.Value()), memberOf(y.Value())) {
			return after.WithData(x)
		}
	case tag == inspect.Map:
		return after.WithData(y.Rewrite(func(i int, child inspect.Node) inspect.Node { return alignAssets(x.Field(y.Key(i)), child) }))
	case tag == inspect.List:
		return after.WithData(y.Rewrite(func(i int, child inspect.Node) inspect.Node { return alignAssets(x.Child(i), child) }))
	}
	return after
}

func sameContents(a, b asset.Member) bool {
	if location(a) != location(b) {
		return false
	}
	x, aIsArchive := a.(*asset.Archive)
	y, bIsArchive := b.(*asset.Archive)
	var these, those map[string]asset.Member
	if aIsArchive && bIsArchive {
		these, _ = x.Members()
		those, _ = y.Members()
	}
	haveHashes := a.Hash() != "" && b.Hash() != ""
	switch {
	case aIsArchive != bIsArchive, haveHashes && a.Hash() != b.Hash():
		return false
	case haveHashes && (inlineText(a) == "" || inlineText(b) == "") && min(len(these), len(those)) == 0:
		return true
	}
	return a.Source() == b.Source() && inlineText(a) == inlineText(b) && maps.EqualFunc(these, those, sameContents)
}

// elidedText is what an event log has in place of an asset's text.
const elidedText = "<contents elided>"

func inlineText(m asset.Member) (text string) {
	if file, ok := m.(*asset.Asset); ok {
		text, _ = file.Text()
	}
	if text == elidedText {
		return ""
	}
	return text
}

func location(m asset.Member) string {
	path, _ := m.Path()
	uri, _ := m.URI()
	return path + uri
}

// memberOf takes an asset or an archive.
func memberOf(v codec.Value) asset.Member {
	if file, ok := v.AsAsset(); ok {
		return file
	}
	archive, _ := v.AsArchive()
	return archive
}
