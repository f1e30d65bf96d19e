package gotype

import (
	"fmt"
	"reflect"

	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// DefaultsByType returns the defaults that the options give to each struct type.
func DefaultsByType(s *settings.Settings) (map[reflect.Type]tree.Node, error) {
	byType := map[reflect.Type]tree.Node{}
	for _, d := range s.Defaults {
		if d.Struct == nil || !Of(reflect.TypeOf(d.Struct), s).IsStruct() {
			return nil, fmt.Errorf("sdk.Defaults needs a struct that is read by its tags, and got a %T", d.Struct)
		}
		defaults, err := Defaults(d, s)
		if err != nil {
			return nil, err
		}
		typ := Of(reflect.TypeOf(d.Struct), s)
		byType[typ.Go()] = Fill(defaults, byType[typ.Go()], typ)
	}
	return byType, nil
}

// Fill returns given with the defaults in place of what is absent or null, in nested structs too.
func Fill(given, defaults tree.Node, typ Type) tree.Node {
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
		entries = append(entries, tree.NewEntry(e.Key(), Fill(value, tree.Wrap(e.Value, defaults.Marks()), part)))
	}
	return tree.WithData(given, tree.NewMap(entries...))
}
