package sdk

import (
	"cmp"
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
// secret.Value, or is tagged secret, marked so. With codec.JSONStrings, JSON text becomes the
// value that it spells. All else stays as it came. With codec.RefuseExtraKeys an unfamiliar
// input is a failure, unless it is one of Pulumi's own, whose names start with __.
//
// The error is for what the program's author cannot mend, such as a bad struct tag.
func Check[T any](news *structpb.Struct, defaults T, opts ...codec.Option) (checked *structpb.Struct, failures []Failure, err error) {
	given, err := decodeBag[T](news, opts)
	if err != nil {
		return nil, failuresOf(err), nil
	}
	whole, wholeErr := codec.ValueOf(defaults, with(opts, ignoreRequired)...)
	nonZero, err := codec.ValueOf(defaults, with(opts, func(s *settings.Settings) { s.Absent = settings.OmitZero })...)
	if err := cmp.Or(wholeErr, err); err != nil {
		return nil, nil, err
	}
	typ := typeOf[T](opts)
	inputs := withDefaults(tree.Node(given), tree.Node(nonZero), tree.Node(whole), typ)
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

func ignoreRequired(s *settings.Settings) { s.IgnoreRequired = true }

// decodeBag reads the inputs for a T. With codec.JSONStrings it reads their JSON text too, so that
// what stands in that text is treated like everything else.
func decodeBag[T any](inputs *structpb.Struct, opts []codec.Option) (codec.Value, error) {
	bag, err := codec.Decode[codec.Value](inputs, opts...)
	if s := settings.Of(opts); err == nil && s.JSONStrings {
		bag = codec.Value(typeOf[T](opts).ExpandJSON(tree.Node(bag), s))
	}
	return bag, err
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

// withDefaults takes the defaults twice: without their zero fields, which says where there is a
// default, and whole, which is what an absent input gets.
func withDefaults(given, defaults, whole tree.Node, typ gotype.Type) tree.Node {
	data := given.Data()
	if data.Tag() == tree.Null {
		return tree.Wrap(whole, given.Marks())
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
		standard, _ := whole.Data().Field(e.Key())
		entries = append(entries, tree.NewEntry(e.Key(), withDefaults(value, e.Value, tree.Wrap(standard, whole.Marks()), part)))
	}
	return tree.WithData(given, tree.NewMap(entries...))
}

func withTaggedSecrets(n tree.Node, typ gotype.Type) tree.Node {
	data := n.Data()
	if n.IsSecret() || data.Tag() != tree.Map && data.Tag() != tree.List {
		return n
	}
	return tree.WithData(n, tree.MapChildren(data, func(i int, child tree.Node) tree.Node {
		part, _ := typ.Part(data.KeyAt(i))
		if part.Secret && child.Tag() != tree.Null {
			return tree.Wrap(child, tree.Marks{Secret: true})
		}
		return withTaggedSecrets(child, part)
	}))
}

// withoutInternalKeys takes Pulumi's own bookkeeping, such as __defaults, out of a bag,
// unless a struct asks for it.
func withoutInternalKeys(bag tree.Node, typ gotype.Type) tree.Node {
	return tree.Rebuild(bag, func(i int, value tree.Node) (tree.Node, bool) {
		key := bag.KeyAt(i)
		_, hasPlace := typ.Part(key)
		return value, strings.HasPrefix(key, "__") && (!hasPlace || !typ.IsStruct())
	})
}
