package sdk

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// Enum is a type that lists its allowed values. [Check] refuses any other, and names them.
// Decoding takes every value, since old state or a newer service may hold one that is not listed.
type Enum[T any] interface {
	// EnumValues is called on the zero T.
	EnumValues() []T
}

// Check does a provider's Check or CheckConfig, and serves for the arguments of an invoke
// too. It fills in defaults, and lists everything that would not decode into a T or is not
// a value of its [Enum]. Any input may be secret or unknown, whatever the type of its field.
//
// Each field of defaults that is not zero is the default for an input that is absent or
// null. A nested struct's defaults also fill the gaps in a map that the program gave. For a
// default of false or 0, and for the items of a list, see [Defaults]. Before you change the default
// of a field that is tagged replaceOnChanges, see [KeepDefaults].
//
// The checked inputs are news with those defaults, and with each field that is a
// secret.Value, or is tagged secret, marked so. With codec.JSONStrings, JSON text becomes the
// value that it spells. All else stays as it came. With codec.RefuseExtraKeys an unfamiliar
// input is a failure, unless it is one of Pulumi's own. Those have names that start with __,
// and with codec.JSONStrings they include the engine's settings, such as version.
//
// In a type with marshalers, the tags that count are those of what its marshaler returns and of
// what its unmarshaler decodes into. If a secret of those cannot be found in the input, as when a
// union's discriminator is unknown, the whole of the value is marked secret.
//
// The error is for what the program's author cannot mend, such as a bad struct tag.
func Check[T any](news *structpb.Struct, defaults T, opts ...codec.Option) (checked *structpb.Struct, failures []Failure, err error) {
	return check(reflect.TypeFor[T](), news, defaults, opts)
}

func check(t reflect.Type, news *structpb.Struct, defaults any, opts []codec.Option) (*structpb.Struct, []Failure, error) {
	s := settings.Of(opts)
	typ, layout := gotype.Of(t, s), gotype.LayoutOf(t, s)
	given, err := decodeBag(t, news, opts)
	if err != nil {
		return nil, failuresOf(codec.Errors(err), news, layout), nil
	}
	given = withoutDefaultsRecord(given)
	inputs, err := withAllDefaults(tree.Node(given), defaults, typ, s)
	if err != nil {
		return nil, nil, err
	}
	var record tree.Node
	if s.KeepDefaults {
		if inputs, record, err = withOldDefaults(t, tree.Node(given), inputs, opts); err != nil {
			return nil, nil, err
		}
	}
	forUsers := with(opts, asPlain(func(tree.Node) {}), func(s *settings.Settings) { s.ForUsers = true })
	err = codec.Value(withoutInternalKeys(inputs, typ)).Into(reflect.New(t).Interface(), forUsers...)
	if errors.Is(err, codec.ErrUnsupported) {
		return nil, nil, err
	}
	seen := typ.Read(inputs, s)
	faults := slices.DeleteFunc(mergeFaults(codec.Errors(err), faultsOf(&seen, codec.Path{}, false)), func(e *codec.Error) bool {
		return errors.Is(e, codec.ErrExtraKey) && e.Path.Len() == 1 && isEngineKey(e.Path.Steps()[0].Key, s)
	})
	checked, err := codec.Encode(codec.Value(withDefaultsRecord(withTaggedSecrets(&seen), record)), opts...)
	return checked, failuresOf(faults, news, layout), err
}

// isEngineKey reports whether Pulumi may add a top-level key by itself. JSONStrings is the sign of a
// provider's settings.
func isEngineKey(key string, s *settings.Settings) bool {
	return strings.HasPrefix(key, "__") || s.JSONStrings && (key == "version" || key == "pluginDownloadURL" || key == "pluginChecksums")
}

func ignoreRequired(s *settings.Settings) { s.IgnoreRequired = true }

// decodeBag reads the inputs for a Go type. With codec.JSONStrings it reads their JSON text too, so that
// what stands in that text is treated like everything else.
func decodeBag(t reflect.Type, inputs *structpb.Struct, opts []codec.Option) (codec.Value, error) {
	bag, err := codec.Decode[codec.Value](inputs, opts...)
	if s := settings.Of(opts); err == nil && s.JSONStrings {
		bag = codec.Value(gotype.Of(t, s).ExpandJSON(tree.Node(bag), s))
	}
	return bag, err
}

// faultsOf lists the faults of inputs that decoding does not find. Their paths stop at a secret,
// and it has one fault at most.
func faultsOf(in *gotype.Input, at codec.Path, hidden bool) (faults []*codec.Error) {
	switch {
	case in.Fault != "" && in.Stray:
		return []*codec.Error{{Path: at, Err: codec.ErrExtraKey, Detail: in.Fault}}
	case in.Fault != "":
		return []*codec.Error{{Path: at, Err: codec.ErrType, Detail: in.Fault}}
	}
	hidden = hidden || isHidden(in)
	for i := range in.Parts {
		part, path := &in.Parts[i], at
		if !hidden && part.Sent {
			path = at.Join(codec.PathOf(stepTo(in, i)))
		}
		if faults = append(faults, faultsOf(part, path, hidden)...); hidden && len(faults) > 0 {
			return faults[:1]
		}
	}
	return faults
}

// isHidden reports whether the paths inside a part must not be shown.
func isHidden(in *gotype.Input) bool { return in.AlwaysSecret || in.Given.IsSecret() }

// stepTo returns the step from a list or map to its i-th part, as the program spelled it.
func stepTo(container *gotype.Input, i int) codec.Step {
	if container.Given.Data().Tag() == tree.List || container.Data.Tag() == tree.List {
		return codec.Step{Kind: codec.StepIndex, Index: i}
	}
	return codec.Step{Key: container.Parts[i].GivenKey}
}

// mergeFaults returns both lists in path order. Where both have a fault, the later list says
// more, such as the values of an enum.
func mergeFaults(decoding, others []*codec.Error) []*codec.Error {
	taken := map[string]bool{}
	for _, e := range others {
		taken[e.Path.String()] = true
	}
	all := append(slices.DeleteFunc(decoding, func(e *codec.Error) bool { return taken[e.Path.String()] }), others...)
	slices.SortStableFunc(all, func(a, b *codec.Error) int {
		return slices.CompareFunc(a.Path.Steps(), b.Path.Steps(), func(x, y codec.Step) int {
			return cmp.Or(cmp.Compare(x.Index, y.Index), cmp.Compare(x.Key, y.Key))
		})
	})
	return all
}

func withTaggedSecrets(bag *gotype.Input) tree.Node {
	conceal := func(n tree.Node) tree.Node { return tree.Wrap(n, tree.Marks{Secret: n.Tag() != tree.Null}) }
	return bag.Rewrite(func(part *gotype.Input, n tree.Node) tree.Node {
		switch {
		case !part.AlwaysSecret:
			return n
		case part == bag:
			// A bag cannot be secret itself.
			return tree.MapChildren(n, func(_ int, property tree.Node) tree.Node { return conceal(property) })
		}
		return conceal(n)
	})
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
