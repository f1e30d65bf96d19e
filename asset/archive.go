package asset

import (
	"maps"
	"strconv"
)

// Member is an *[Asset] or an *[Archive]. As the type of a struct field it
// accepts either kind.
type Member interface {
	// Source says where the contents are.
	Source() Source
	// Path returns the path, if the source is [Path].
	Path() (string, bool)
	// URI returns the URI, if the source is [URI].
	URI() (string, bool)
	// Hash returns the recorded hash, or "".
	Hash() string

	equalMember(Member) bool
}

// Archive is a set of files. The zero Archive is empty.
type Archive struct {
	origin  origin
	members map[string]Member
}

// ArchiveOf returns an archive of the named assets and nested archives.
func ArchiveOf(members map[string]Member) *Archive {
	if len(members) == 0 {
		return &Archive{}
	}
	return &Archive{members: maps.Clone(members)}
}

// ArchiveFromPath returns an archive for a directory, or a tar or zip file.
func ArchiveFromPath(path string) *Archive {
	return &Archive{origin: origin{source: Path, text: path}}
}

// ArchiveFromURI returns an archive for the tar or zip file at uri.
func ArchiveFromURI(uri string) *Archive {
	return &Archive{origin: origin{source: URI, text: uri}}
}

// ArchiveFromHash returns a placeholder for the archive with that hash. The
// hash of the empty archive gives the empty archive.
func ArchiveFromHash(hash string) *Archive { return ArchiveOf(nil).WithHash(hash) }

// WithHash returns a copy with the given hash, which is not checked.
func (a *Archive) WithHash(hash string) *Archive {
	return &Archive{a.origin.withHash(hash, emptyArchiveHash, len(a.members) > 0), a.members}
}

// Source says where the contents are.
func (a *Archive) Source() Source { return a.origin.source }

// Members returns a copy of the members of an [Inline] archive.
func (a *Archive) Members() (map[string]Member, bool) {
	if a.origin.source != Inline {
		return nil, false
	}
	members := make(map[string]Member, len(a.members))
	maps.Copy(members, a.members)
	return members, true
}

// Path returns the path of a [Path] archive.
func (a *Archive) Path() (string, bool) { return a.origin.textOf(Path) }

// URI returns the URI of a [URI] archive.
func (a *Archive) URI() (string, bool) { return a.origin.textOf(URI) }

// Hash returns the engine's SHA-256 of the archive in hex, or "" if none is
// recorded.
func (a *Archive) Hash() string { return a.origin.hash }

// String says where the contents are, as in archive(path "site").
func (a *Archive) String() string {
	return a.origin.describe("archive", "members: "+strconv.Itoa(len(a.members)))
}

// Equal reports whether both have the same source, members and recorded hash.
// It reads no contents.
func (a *Archive) Equal(other *Archive) bool {
	if a == nil || other == nil {
		return a == other
	}
	return a.origin == other.origin && maps.EqualFunc(a.members, other.members, func(x, y Member) bool {
		return x == y || x != nil && x.equalMember(y)
	})
}

func (a *Archive) equalMember(m Member) bool {
	other, ok := m.(*Archive)
	return ok && a.Equal(other)
}
