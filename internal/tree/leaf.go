package tree

import (
	"maps"
	"slices"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

// KeyProblem says why a user's map cannot have that key, or is empty.
func KeyProblem(key string) string {
	switch {
	case key == sig.Key:
		return "a map holds Pulumi's signature key, so it would be read as an envelope"
	case !ValidUTF8(key):
		return "a map key is not UTF-8"
	}
	return ""
}

// Ref returns the reference in a Ref node.
func (n Node) Ref() resourceref.Ref {
	_, hasID := n.Field("id")
	id := n.TextField("id")
	return resourceref.Ref{
		URN:            resourceref.URN(n.TextField("urn")),
		ID:             id,
		IDUnknown:      hasID && id == "",
		PackageVersion: n.TextField("packageVersion"),
		Name:           n.TextField("name"),
		Type:           resourceref.Type(n.TextField("type")),
	}
}

// EssentialRef is Ref without a name or type that only repeats the URN.
func (n Node) EssentialRef() resourceref.Ref {
	ref := n.Ref()
	if ref.Name == ref.URN.Name() {
		ref.Name = ""
	}
	if ref.Type == ref.URN.Type() {
		ref.Type = ""
	}
	return ref
}

// NewRef returns the envelope of a reference. An unknown ID is the sentinel,
// because Node takes an empty ID for a component.
func NewRef(ref resourceref.Ref) Node {
	fields := []Entry{NewEntry("urn", NewString(string(ref.URN)))}
	switch {
	case ref.IDUnknown && ref.ID != "":
		return invalidLeaf("a reference has both an ID and IDUnknown")
	case ref.IDUnknown:
		fields = append(fields, NewEntry("id", NewUnknown()))
	}
	fields = appendText(fields, "id", ref.ID)
	fields = appendText(fields, "packageVersion", ref.PackageVersion)
	fields = appendText(fields, "name", ref.Name)
	return NewEnvelope(sig.Reference, appendText(fields, "type", string(ref.Type))...)
}

func invalidLeaf(detail string) Node { return NewInvalid(&Reason{Cause: ErrMalformed, Detail: detail}) }

func appendText(fields []Entry, key, text string) []Entry {
	if text == "" {
		return fields
	}
	return append(fields, NewEntry(key, NewString(text)))
}

// source picks among several sources in the engine's order: path, URI, inline contents. An
// empty path or URI is chosen only if the envelope has no other source.
func (n Node) source(inlineKey string) (asset.Source, string) {
	path, uri := n.TextField("path"), n.TextField("uri")
	_, hasInline := n.Field(inlineKey)
	_, hasPath := n.Field("path")
	_, hasURI := n.Field("uri")
	switch {
	case path != "", uri == "" && hasPath && !hasInline:
		return asset.Path, path
	case uri != "", hasURI && !hasInline:
		return asset.URI, uri
	}
	return asset.Inline, ""
}

// Asset returns the asset in an Asset node.
func (n Node) Asset() *asset.Asset {
	a := asset.FromText(n.TextField("text"))
	switch source, location := n.source("text"); source {
	case asset.Path:
		a = asset.FromPath(location)
	case asset.URI:
		a = asset.FromURI(location)
	}
	return a.WithHash(n.TextField("hash"))
}

// Archive returns the archive in an Archive node.
func (n Node) Archive() *asset.Archive {
	hash := n.TextField("hash")
	switch source, location := n.source("assets"); source {
	case asset.Path:
		return asset.ArchiveFromPath(location).WithHash(hash)
	case asset.URI:
		return asset.ArchiveFromURI(location).WithHash(hash)
	}
	members := map[string]asset.Member{}
	if assets, ok := n.Field("assets"); ok {
		for _, e := range assets.Entries() {
			members[e.Key()] = e.Value.Member()
		}
	}
	return asset.ArchiveOf(members).WithHash(hash)
}

// Member returns what is in an Asset or Archive node.
func (n Node) Member() asset.Member {
	if n.Tag() == Asset {
		return n.Asset()
	}
	return n.Archive()
}

// NewMember returns the envelope of an asset or archive. Empty text is written
// out, because Python refuses an asset with no source.
func NewMember(m asset.Member) Node { return memberCache{}.node(m, 0) }

// memberCache makes an archive that is nested many times cost as much as one.
type memberCache map[*asset.Archive]Node

func (cache memberCache) node(m asset.Member, depth int) Node {
	if depth > maxHeight {
		return NewInvalid(&Reason{Cause: ErrTooDeep, Detail: "archives are nested deeper than any limit allows"})
	}
	switch m := m.(type) {
	case *asset.Asset:
		if m != nil {
			fields := locationFields(m)
			if text, ok := m.Text(); ok {
				fields = append(fields, NewEntry("text", NewString(text)))
			}
			return NewEnvelope(sig.Asset, fields...)
		}
	case *asset.Archive:
		if m != nil {
			if _, done := cache[m]; !done {
				cache[m] = cache.archive(m, depth)
			}
			return cache[m]
		}
	}
	return invalidLeaf("a member of an archive is nil, or neither *asset.Asset nor *asset.Archive")
}

func (cache memberCache) archive(a *asset.Archive, depth int) Node {
	members, inline := a.Members()
	if !inline {
		return NewEnvelope(sig.Archive, locationFields(a)...)
	}
	entries := make([]Entry, 0, len(members))
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if problem := KeyProblem(name); problem != "" {
			return invalidLeaf("in an archive, " + problem)
		}
		member := cache.node(members[name], depth+1)
		if member.Tag() == Malformed {
			return member
		}
		entries = append(entries, NewEntry(name, member))
	}
	return NewEnvelope(sig.Archive, append(locationFields(a), NewEntry("assets", NewMap(entries...)))...)
}

func locationFields(m asset.Member) []Entry {
	fields := appendText(nil, "hash", m.Hash())
	if path, ok := m.Path(); ok {
		return append(fields, NewEntry("path", NewString(path)))
	}
	if uri, ok := m.URI(); ok {
		return append(fields, NewEntry("uri", NewString(uri)))
	}
	return fields
}
