// Package direct makes the codec fast for another library's model of property values, such as
// Pulumi's resource.PropertyValue.
//
// With codec.Adapt alone, the codec reaches each part of such a tree through reflection and a
// call to an adapter. A [Route] converts a whole tree in one call instead: it writes to a
// [Builder], and can read with package inspect.
//
// The adapters still define the result. A route handles the usual values and reports no errors.
// Where it declines, or the value breaks a rule or a limit, the codec starts again with the
// adapters. So a route must give what they give, and must have no side effects.
package direct

import (
	"reflect"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// Route is a quick way to encode and decode one Go type. Make one with [For].
type Route struct{ route settings.Route }

// For returns the route for T, which is a map, a slice or a type that has an adapter.
//
// write must add exactly one value to the Builder, or call [Builder.Decline]. It never gets a
// nil. read returns false to decline. It gets what T's adapter would get, and for a type
// without an adapter a list or map that has no marks of its own. Either function may be nil.
func For[T any](write func(*Builder, T), read func(codec.Value) (T, bool)) Route {
	return Route{settings.Route{
		Type: reflect.TypeFor[T](),
		Write: func(nodes *tree.Builder, v reflect.Value, levels, room int) (tree.Node, int, bool) {
			if write == nil {
				return tree.Node{}, room, false
			}
			x, _ := reflect.TypeAssert[T](v)
			return build(nodes, levels, room, func(b *Builder) { write(b, x) })
		},
		Read: func(n tree.Node, dst reflect.Value) bool {
			if read == nil {
				return false
			}
			x, ok := read(codec.Value(n))
			if ok {
				target, _ := reflect.TypeAssert[*T](dst.Addr())
				*target = x
			}
			return ok
		},
	}}
}

// Option returns one option that has the adapters and the routes. Make it once and keep it,
// because it also saves each call from setting the adapters up. Of the options in adapters,
// only those from codec.Adapt count.
//
// The routes are not used in a call that also adapts a type which the model's values may
// contain: one of Go's own such as string, one of pvwire's, or one from the same package as a
// type of the model. If a call has several such options, only the last one's routes are used.
func Option(adapters []codec.Option, routes ...Route) codec.Option {
	model := &settings.Model{Adapters: settings.Of(adapters).Adapters}
	for _, r := range routes {
		if r.route.Type != nil {
			model.Routes = append(model.Routes, r.route)
		}
	}
	return func(s *settings.Settings) { s.AddModel(model) }
}
