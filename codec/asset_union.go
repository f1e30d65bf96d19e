package codec

import (
	"reflect"

	"github.com/pvwire/pvwire/internal/tree"
)

// The provider framework's types.AssetOrArchive is a struct with a field under each of these
// keys. They never travel: on the wire the struct is the one asset or archive that it holds.
const (
	unionArchiveKey = "195f3948f6769324d4661e1e245f3a4d"
	unionAssetKey   = "a9e28acb8ab501f883219e7c9f624fb6"
)

func (p *plan) isAssetUnion() bool {
	return len(p.fields) == 2 && p.fields[0].key == unionArchiveKey && p.fields[1].key == unionAssetKey
}

// assetUnion returns the member of such a struct, given the map of its fields.
func (w *goWriter) assetUnion(fields tree.Node) tree.Node {
	switch fields.Len() {
	case 0:
		return tree.Node{}
	case 1:
		return fields.Child(0)
	}
	return w.fail(ErrMalformed, "an AssetOrArchive holds an asset or an archive, not both")
}

// assetUnion fills such a struct from an asset or archive.
func (r *goReader) assetUnion(member tree.Node, dst reflect.Value, p *plan) {
	f := &p.fields[0]
	if member.Tag() == tree.Asset {
		f = &p.fields[1]
	}
	r.field(member, f.toFill(fresh(dst)), f)
}
