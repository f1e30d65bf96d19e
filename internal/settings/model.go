package settings

import (
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/pvwire/pvwire/internal/tree"
)

// Model is what direct.Option makes once and many calls share: the adapters for a family of Go
// types, and quicker routes to the same results.
type Model struct {
	Adapters []Adapter
	Routes   []Route
	// Plans is where package codec keeps its plans for exactly these adapters.
	Plans atomic.Value
}

// Route is a direct.Route with its type parameter erased. Both functions return false to decline.
type Route struct {
	Type reflect.Type
	// Write builds a node of at most so many levels. It returns what is left of room, the size limit.
	Write func(b *tree.Builder, v reflect.Value, levels, room int) (n tree.Node, left int, ok bool)
	Read  func(n tree.Node, dst reflect.Value) bool
}

// Route returns the route for a type, or nil. A nil Model has none.
func (m *Model) Route(t reflect.Type) *Route {
	if m != nil {
		for i := range m.Routes {
			if m.Routes[i].Type == t {
				return &m.Routes[i]
			}
		}
	}
	return nil
}

// AddAdapter adds an adapter, and turns off the routes that might pass it by.
func (s *Settings) AddAdapter(a Adapter) {
	s.Adapters = append(s.Adapters, a)
	if s.Model != nil && s.Model.mayContain(a) {
		s.Model = nil
	}
}

// AddModel adds a model's adapters, and its routes unless they might pass an earlier adapter by.
func (s *Settings) AddModel(m *Model) {
	if s.Model != m && slices.ContainsFunc(s.Adapters, m.mayContain) {
		s.Model = nil
	} else {
		s.Model = m
	}
	if s.Adapters == nil {
		s.Adapters = slices.Clip(m.Adapters)
	} else {
		s.Adapters = append(s.Adapters, m.Adapters...)
	}
}

var ownModule = strings.TrimSuffix(reflect.TypeFor[Model]().PkgPath(), "internal/settings")

// mayContain reports whether the model's values may have parts of an adapter's type. That holds
// for Go's own types such as string, for pvwire's, and for those of the model's packages.
func (m *Model) mayContain(a Adapter) bool {
	pkg := packageOf(a.Type)
	return pkg == "" || strings.HasPrefix(pkg, ownModule) ||
		slices.ContainsFunc(m.Routes, func(r Route) bool { return packageOf(r.Type) == pkg }) ||
		slices.ContainsFunc(m.Adapters, func(own Adapter) bool { return packageOf(own.Type) == pkg })
}

// packageOf returns the package that defines a type, or what an unnamed pointer, slice or map holds.
func packageOf(t reflect.Type) string {
	for t.Name() == "" && (t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map) {
		t = t.Elem()
	}
	return t.PkgPath()
}
