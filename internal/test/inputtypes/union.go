package inputtypes

import (
	"errors"
	"reflect"

	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
)

// Union holds a drawn struct behind an unmarshaler, where reflection cannot see its tags.
type Union struct{ member any }

// UnionOf draws one of the ways in which people write a union, as an adapter for [Union]. The
// union's member is the struct typ.
func UnionOf(t *rapid.T, typ Type) codec.Option {
	first := pick(t, "nothing", "a discriminator", "a Go map", "another member")
	dropsKind, validates := pick(t, false, true), pick(t, false, true)
	encode := pick(t, nil, func(u Union) (any, error) { return u.member, nil })
	return codec.Adapt(encode, func(v codec.Value) (Union, error) {
		var head struct {
			Kind string `pulumi:"kind,optional"`
		}
		var other struct {
			Size int `pulumi:"size" provider:"replaceOnChanges"`
		}
		switch {
		case first == "a discriminator" && v.Into(&head) != nil,
			first == "a Go map" && v.Into(new(map[string]any)) != nil,
			first == "another member" && v.Into(&other) == nil:
			return Union{}, errors.New("no such member")
		}
		if rest, err := v.Delete(codec.Path{}.Key("kind")); dropsKind && err == nil {
			v = rest
		}
		member := reflect.New(typ.Go).Interface()
		if err := v.Into(member); err != nil {
			return Union{}, err
		}
		if validates && v.ContainsUnknown() {
			// A rule such as "size must be positive" refuses the zero that an unknown decodes as.
			return Union{}, errors.New("the member is not valid")
		}
		return Union{member}, nil
	})
}
