package sdk

import (
	"reflect"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// DecodePlain is codec.Decode for a struct of plain Go types, in a preview too. Secrets
// are revealed, dependencies are dropped, and an unknown becomes the zero value. The
// [InputMarks] remember where all of those were, so that the outputs get them back.
//
// A field that is an Output, a Value or a secret.Value keeps what it can hold.
func DecodePlain[T any](inputs *structpb.Struct, opts ...codec.Option) (T, InputMarks, error) {
	var plain T
	marks, err := decodePlain(inputs, &plain, opts)
	return plain, marks, err
}

func decodePlain(inputs *structpb.Struct, ptr any, opts []codec.Option) (InputMarks, error) {
	bag, err := decodeBag(reflect.TypeOf(ptr), inputs, opts)
	if err != nil {
		return InputMarks{}, err
	}
	bag = withoutDefaultsRecord(bag)
	zeroed := map[*tree.Node]bool{}
	if err := bag.Into(ptr, with(opts, asPlain(func(part tree.Node) { zeroed[firstChild(part)] = true }))...); err != nil {
		return InputMarks{}, err
	}
	return InputMarks{codec.Value(whollyUnknown(tree.Node(bag), zeroed))}, nil
}

// asPlain lets every mark and unknown into plain Go types.
func asPlain(onUnknown func(zeroed tree.Node)) codec.Option {
	return func(s *settings.Settings) { s.RevealSecrets, s.DropDependencies, s.OnUnknown = true, true, onUnknown }
}

// firstChild returns an address that identifies a list or map, and nil for anything else.
func firstChild(n tree.Node) *tree.Node {
	if items := n.Items(); len(items) > 0 {
		return &items[0]
	}
	if entries := n.Entries(); len(entries) > 0 {
		return &entries[0].Value
	}
	return nil
}

// whollyUnknown puts an unknown in place of each list or map that an unmarshaler refused
// because of an unknown in it. Its known parts did not reach the Go value either.
func whollyUnknown(n tree.Node, zeroed map[*tree.Node]bool) tree.Node {
	data := n.Data()
	switch {
	case !n.Has(tree.HasUnknown) || data.Tag() == tree.Unknown:
		return n
	case zeroed[firstChild(data)]:
		return tree.Wrap(tree.NewUnknown(), n.AllMarks())
	}
	return tree.WithData(n, tree.MapChildren(data, func(_ int, child tree.Node) tree.Node { return whollyUnknown(child, zeroed) }))
}

// InputMarks records where the inputs of [DecodePlain] had secrets, unknowns and dependencies.
type InputMarks struct{ inputs codec.Value }

// HasUnknown reports whether any input was unknown, and so stands as a zero value.
func (m InputMarks) HasUnknown() bool { return m.inputs.ContainsUnknown() }

// Field returns the marks of the input under one key, so that an output need wait only for what it
// is made from: marks.Field("password").HasUnknown(). Calls chain for a nested key. Every part of an
// unknown is unknown, and a key that was not sent has no marks.
func (m InputMarks) Field(key string) InputMarks {
	if m.inputs.Kind() != codec.KindMap {
		return m
	}
	field, _ := m.inputs.Field(key)
	return InputMarks{field}
}

// Encode is [Encode] for outputs that were made from plain inputs. Each output gets the
// marks of the input at its own path, and is unknown if that was. Where an output has
// another shape than its input, or is a list of another length, that goes for all of it.
//
// A service may move a secret, as when it sorts a list or makes a map's keys lower case. So a list
// whose secret items have changed is secret as a whole. If a secret's place is gone or empty, the
// nearest list or map around it that holds anything new is secret. The outputs as a whole cannot
// be, so at the top each property is secret that holds a copy of the missing data.
//
// Otherwise marks follow paths, not data. An output under another key that is made from a
// secret needs the tag option secret. In a preview, leave out the outputs that cannot be known
// yet: programs take a missing output for unknown.
func (m InputMarks) Encode(outputs any, peer Features, opts ...codec.Option) (*structpb.Struct, error) {
	if m.HasUnknown() {
		opts = with(opts, ignoreRequired)
	}
	v, err := bagOf(outputs, opts)
	if err != nil {
		return nil, err
	}
	if m.HasUnknown() {
		// An unknown that became nil is left out of v, but its field is among these.
		places, err := codec.ValueOf(outputs, with(opts, func(s *settings.Settings) { s.Absent = settings.NullUnset })...)
		if err != nil {
			return nil, err
		}
		v = codec.Value(withUnknowns(tree.Node(m.inputs), tree.Node(v), tree.Node(places)))
	}
	v = codec.Value(concealMovedSecrets(tree.Node(m.inputs), tree.Node(v), reflect.TypeOf(outputs), settings.Of(opts)))
	_, marks := m.inputs.RevealMarks()
	return Encode(marks.Apply(v), peer, opts...)
}

// withUnknowns returns output with the unknowns of input. places is output with a null
// for each field that was left out.
func withUnknowns(input, output, places tree.Node) tree.Node {
	if !input.Has(tree.HasUnknown) {
		return output
	}
	from, to, all := input.Data(), output.Data(), places.Data()
	switch {
	case from.Tag() != to.Tag() || to.Tag() != all.Tag():
	case to.Tag() == tree.List && from.Len() == to.Len() && to.Len() == all.Len():
		return tree.WithData(output, tree.MapChildren(to, func(i int, item tree.Node) tree.Node {
			return withUnknowns(from.Child(i), item, all.Child(i))
		}))
	case to.Tag() == tree.Map:
		var entries []tree.Entry
		for _, place := range all.Entries() {
			given, _ := from.Field(place.Key())
			if value, written := to.Field(place.Key()); written || given.Has(tree.HasUnknown) {
				entries = append(entries, tree.NewEntry(place.Key(), withUnknowns(given, value, place.Value)))
			}
		}
		return tree.WithData(output, tree.NewMap(entries...))
	}
	return tree.Wrap(tree.NewUnknown(), output.AllMarks())
}
