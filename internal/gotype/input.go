package gotype

import (
	"reflect"

	"github.com/pvwire/pvwire/internal/tree"
)

// Input is one part of a provider's inputs, as its Go type sees it. The zero Input, with Unset,
// is a part that is not there.
type Input struct {
	// Given is what the program sent here, if Sent. GivenKey is its key in the map around it.
	Given    tree.Node
	GivenKey string
	Sent     bool

	// Data is what the Go value would be written as, without its own marks, so that two spellings
	// of one value have the same Data. For a list or map, look at Parts.
	Data tree.Node
	// Parts holds the items of a list, or else the fields or entries, sorted by Key. A struct has
	// a part for each field, sent or not.
	Parts []Input
	Key   string
	// Struct is the Go type, if that is a struct whose fields are the Parts.
	Struct reflect.Type
	// Go points to the Go value, if an unmarshaler made it.
	Go any
	// AsDecoded is a second reading of a part with an unmarshaler: Given, paired with the Go types
	// that the unmarshaler decoded it into. If Unwritten, no marshaler could say what the part
	// becomes, so it can only be compared with the AsDecoded of another.
	AsDecoded *Input
	Unwritten bool

	// Unset: the Go value is the one that an absent key gives.
	Unset bool
	// Exists: the Go type can tell that the key or item is there, even if it is null.
	Exists bool
	// Empty: the Go value is an empty slice that is written as a string, such as a []byte.
	Empty bool
	// Stray: an unmarshaler was given this key, and the Go type of this reading has no place for it.
	Stray bool
	// Untyped: the Go type takes any value, and so has no tags.
	Untyped bool

	// Secret: the part is secret as a whole when a provider returns it.
	Secret bool
	// AlwaysSecret: the tag or the type asks for a secret here.
	AlwaysSecret bool
	// Replaces and Set are the tag options replaceOnChanges and set.
	Replaces, Set bool
	// MayReplace: the part is unknown or does not fit, and its type has a field that Replaces.
	MayReplace bool
	// HoldsReplacing: a marshaler returned this struct, which has such a field, perhaps in a part that is absent.
	HoldsReplacing bool

	// Fault is why Check refuses the part, though it decodes.
	Fault string
}

// Rewrite returns Given, with what f makes of each part that was sent, children first.
func (in *Input) Rewrite(f func(part *Input, given tree.Node) tree.Node) tree.Node {
	data := in.Given.Data()
	changed := map[int]tree.Node{}
	for i := range in.Parts {
		if part := &in.Parts[i]; part.Sent && data.Tag() == tree.List {
			changed[i] = part.Rewrite(f)
		} else if part.Sent {
			changed[data.FieldIndex(part.GivenKey)] = part.Rewrite(f)
		}
	}
	if len(changed) == 0 {
		return f(in, in.Given)
	}
	return f(in, tree.WithData(in.Given, tree.MapChildren(data, func(i int, child tree.Node) tree.Node {
		if rewritten, found := changed[i]; found {
			return rewritten
		}
		return child
	})))
}
