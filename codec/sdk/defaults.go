package sdk

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// Defaults gives [Check] the defaults of a struct type, for each map that a program sends where
// that type stands: at the top, in a field, as an item of a list or map, or in a union.
//
// As in Check, each field of defaults that is not zero is a default. zeroKeys names the fields whose
// default is their zero value: false, 0, "", or an empty list or map.
//
// The defaults that are given to Check itself come first. If two options give one field a default,
// the later one counts.
//
// Given to [ReadInputs], the option says what the service fills in.
func Defaults[T any](defaults T, zeroKeys ...string) codec.Option {
	return func(s *settings.Settings) {
		s.Defaults = append(s.Defaults, settings.Defaults{Struct: defaults, ZeroKeys: zeroKeys})
	}
}

func withAllDefaults(given tree.Node, defaults any, typ gotype.Type, s *settings.Settings) (tree.Node, error) {
	top, err := gotype.Defaults(settings.Defaults{Struct: defaults}, s)
	if err != nil {
		return given, err
	}
	return withDefaultsByType(gotype.Fill(given, top, typ), typ, s)
}

func withDefaultsByType(inputs tree.Node, typ gotype.Type, s *settings.Settings) (tree.Node, error) {
	if len(s.Defaults) == 0 {
		return inputs, nil
	}
	byType, err := gotype.DefaultsByType(s)
	if err != nil {
		return inputs, err
	}
	seen := typ.Read(inputs, s)
	return seen.Rewrite(func(part *gotype.Input, n tree.Node) tree.Node {
		if own, found := byType[part.Struct]; found {
			return gotype.Fill(n, own, gotype.Of(part.Struct, s))
		}
		return n
	}), nil
}
