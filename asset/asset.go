// Package asset holds Pulumi's assets (one file) and archives (a set of files)
// as immutable values. It does no I/O: package assetio reads, packs and hashes
// them.
package asset

import "strconv"

// Source says where the contents of an asset or archive are.
type Source uint8

// The sources.
const (
	// Inline is an asset's text, or an archive's members.
	Inline Source = iota
	// Path is a file, or for an archive a directory too.
	Path
	// URI is a file, http or https URI.
	URI
	// HashOnly is a placeholder whose contents were left out.
	HashOnly
)

// The hashes of empty contents. An envelope with one of these and no source is empty. With any
// other hash it is a placeholder.
const (
	emptyTextHash    = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	emptyArchiveHash = "5f70bf18a086007016e948b04aed3b82103a36bea41755b6cddfaf10ace3c6ef"
)

// origin is what assets and archives have in common.
type origin struct {
	source Source
	// text is the path, the URI or an asset's own text.
	text string
	hash string
}

// withHash sets the hash. If there are no contents, the hash also decides whether the value is
// empty or a placeholder, as it does on the wire.
func (o origin) withHash(hash, emptyHash string, hasMembers bool) origin {
	o.hash = hash
	switch {
	case o.text != "" || hasMembers:
	case hash != "" && hash != emptyHash:
		o.source = HashOnly
	case hash != "" || o.source == HashOnly:
		o.source = Inline
	}
	return o
}

func (o origin) textOf(source Source) (string, bool) {
	if o.source != source {
		return "", false
	}
	return o.text, true
}

func (o origin) describe(kind, inline string) string {
	return kind + "(" + [...]string{
		Inline: inline, Path: "path " + strconv.Quote(o.text), URI: "uri " + strconv.Quote(o.text), HashOnly: "hash " + strconv.Quote(o.hash),
	}[o.source] + ")"
}

// Asset is one file. The zero Asset is empty text.
type Asset struct{ origin origin }

// FromText returns an asset that holds text itself.
func FromText(text string) *Asset { return &Asset{origin{text: text}} }

// FromPath returns an asset for the file at path.
func FromPath(path string) *Asset { return &Asset{origin{source: Path, text: path}} }

// FromURI returns an asset for the contents at uri.
func FromURI(uri string) *Asset { return &Asset{origin{source: URI, text: uri}} }

// FromHash returns a placeholder for the contents with that hash. The hash of
// empty text gives empty text.
func FromHash(hash string) *Asset { return FromText("").WithHash(hash) }

// WithHash returns a copy with the given hash, which is not checked.
func (a *Asset) WithHash(hash string) *Asset {
	return &Asset{a.origin.withHash(hash, emptyTextHash, false)}
}

// Source says where the contents are.
func (a *Asset) Source() Source { return a.origin.source }

// Text returns the text of an [Inline] asset.
func (a *Asset) Text() (string, bool) { return a.origin.textOf(Inline) }

// Path returns the path of a [Path] asset.
func (a *Asset) Path() (string, bool) { return a.origin.textOf(Path) }

// URI returns the URI of a [URI] asset.
func (a *Asset) URI() (string, bool) { return a.origin.textOf(URI) }

// Hash returns the SHA-256 of the contents in hex, or "" if none is recorded.
func (a *Asset) Hash() string { return a.origin.hash }

// String says where the contents are, as in asset(path "index.html").
func (a *Asset) String() string {
	return a.origin.describe("asset", strconv.Itoa(len(a.origin.text))+" bytes of text")
}

// Equal reports whether both have the same source and recorded hash. It reads
// no contents.
func (a *Asset) Equal(other *Asset) bool {
	return a == other || a != nil && other != nil && *a == *other
}

func (a *Asset) equalMember(m Member) bool {
	other, ok := m.(*Asset)
	return ok && a.Equal(other)
}
