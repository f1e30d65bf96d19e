package sdk

import (
	"errors"
	"reflect"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// Failure is a fault in a program's inputs, worded for the program's author. Neither
// field tells what is in a secret.
type Failure struct {
	// Property is the path of the fault, such as rules[0].port.
	Property string
	Reason   string
}

// Check does a provider's Check or CheckConfig, and serves for the arguments of an invoke
// too. It fills in defaults, and lists everything that would not decode into a T. Any
// input may be secret or unknown, whatever the type of its field.
//
// Each field of defaults that is not zero is the default for an input that is absent or
// null. A nested struct's defaults also fill the gaps in a map that the program gave.
//
// The checked inputs are news with those defaults, and with each field that is a
// secret.Value, or is tagged secret, marked so. All else stays as it came. With codec.RefuseExtraKeys an unfamiliar
// input is a failure, unless it is one of Pulumi's own, whose names start with __.
//
// The error is for what the program's author cannot mend, such as a bad struct tag.
func Check[T any](news *structpb.Struct, defaults T, opts ...codec.Option) (checked *structpb.Struct, failures []Failure, err error) {
	given, err := codec.Decode[codec.Value](news, opts...)
	if err != nil {
		return nil, failuresOf(err), nil
	}
	standard, err := codec.ValueOf(defaults, with(opts, func(s *settings.Settings) { s.Absent = settings.OmitZero })...)
	if err != nil {
		return nil, nil, err
	}
	typ := typeOf[T](opts)
	inputs := withDefaults(tree.Node(given), tree.Node(standard), typ)
	forUsers := with(opts, asPlain(func(tree.Node) {}), func(s *settings.Settings) { s.ForUsers = true })
	err = codec.Value(withoutInternalKeys(inputs, typ)).Into(new(T), forUsers...)
	switch {
	case errors.Is(err, codec.ErrUnsupported):
		return nil, nil, err
	case err != nil:
		failures = failuresOf(err)
	}
	checked, err = codec.Encode(codec.Value(withTaggedSecrets(inputs, typ)), opts...)
	return checked, failures, err
}

func typeOf[T any](opts []codec.Option) gotype.Type {
	return gotype.Of(reflect.TypeFor[T](), settings.Of(opts))
}

func failuresOf(err error) (failures []Failure) {
	for _, e := range codec.Errors(err) {
		reason := e.Detail
		if errors.Is(e, codec.ErrWithheld) {
			reason = "the value is not valid; the reason is withheld, because it could show a secret"
		}
		failures = append(failures, Failure{Property: e.Path.String(), Reason: reason})
	}
	return failures
}

func withDefaults(given, defaults tree.Node, typ gotype.Type) tree.Node {
	data := given.Data()
	if data.Tag() == tree.Null {
		return tree.Wrap(defaults, given.Marks())
	}
	if !typ.IsStruct() || data.Tag() != tree.Map || defaults.Data().Tag() != tree.Map {
		return given
	}
	var entries []tree.Entry
	for _, e := range data.Entries() {
		if _, hasDefault := defaults.Data().Field(e.Key()); !hasDefault {
			entries = append(entries, e)
		}
	}
	for _, e := range defaults.Data().Entries() {
		value, _ := data.Field(e.Key())
		part, _ := typ.Part(e.Key())
		entries = append(entries, tree.NewEntry(e.Key(), withDefaults(value, tree.Wrap(e.Value, defaults.Marks()), part)))
	}
	return tree.WithData(given, tree.NewMap(entries...))
}

func withTaggedSecrets(n tree.Node, typ gotype.Type) tree.Node {
	data := n.Data()
	if n.IsSecret() || data.Tag() != tree.Map && data.Tag() != tree.List {
		return n
	}
	return tree.WithData(n, tree.MapChildren(data, func(i int, child tree.Node) tree.Node {
		part, _ := typ.Part(keyAt(data, i))
		if part.Secret && child.Tag() != tree.Null {
			return tree.Wrap(child, tree.Marks{Secret: true})
		}
		return withTaggedSecrets(child, part)
	}))
}

// keyAt returns the key of a map's i-th entry, and nothing for a list.
func keyAt(container tree.Node, i int) string {
	if container.Tag() == tree.List {
		return ""
	}
	return container.Entries()[i].Key()
}

// withoutInternalKeys takes Pulumi's own bookkeeping, such as __defaults, out of a bag,
// unless a struct asks for it.
func withoutInternalKeys(bag tree.Node, typ gotype.Type) tree.Node {
	return tree.Rebuild(bag, func(i int, value tree.Node) (tree.Node, bool) {
		key := keyAt(bag, i)
		_, hasPlace := typ.Part(key)
		return value, strings.HasPrefix(key, "__") && (!hasPlace || !typ.IsStruct())
	})
}
