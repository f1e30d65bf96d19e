package schema

import (
	"fmt"

	"github.com/pvwire/pvwire/resourceref"
)

// Set holds the schemas of several packages. A nil Set has none.
type Set struct {
	packages []*Package
	byName   map[string]*Package
}

// NewSet joins schemas. A reference to another package's type is followed if that package is
// among them, whatever its version. It is an error if two have the same name.
func NewSet(packages ...*Package) (*Set, error) {
	s := &Set{byName: map[string]*Package{}}
	for _, p := range packages {
		if s.byName[p.name] != nil {
			return nil, fmt.Errorf("there are two schemas of the package %q; give only one", p.name)
		}
		s.packages, s.byName[p.name] = append(s.packages, p), p
	}
	return s, nil
}

// Shape is what a schema says about one property bag, such as the inputs of one resource
// type. The zero Shape says nothing: every value fits it, and no part is secret.
type Shape struct {
	set *Set
	// load parses the bag's definition.
	load func() (*valueType, error)
	// isInput says that an SDK fills in defaults, so a property that has one is never missing.
	isInput bool
}

// Inputs returns the shape of a resource's inputs, and whether any schema covers the type.
// The inputs of the type pulumi:providers:NAME follow the rules of [Set.Settings].
func (s *Set) Inputs(typ resourceref.Type) (Shape, bool) { return s.resource(typ, true) }

// Outputs returns the shape of a resource's outputs, and whether any schema covers the type.
func (s *Set) Outputs(typ resourceref.Type) (Shape, bool) { return s.resource(typ, false) }

// Arguments returns the shape of the arguments of a function or method, and whether any
// schema covers the token.
func (s *Set) Arguments(token string) (Shape, bool) { return s.find(functionSection, token, true) }

// Result returns the shape of the result of a function or method, and whether any schema
// covers the token. A result is a property bag. If the function returns something other than
// an object, the bag holds it under a key of the provider's choice.
func (s *Set) Result(token string) (Shape, bool) {
	shape, ok := s.find(functionSection, token, false)
	if load := shape.load; ok {
		shape.load = func() (*valueType, error) {
			t, err := load()
			if err == nil {
				t, err = s.resolve(t)
			}
			if err != nil || t.kind == objectType || t.kind == namedType {
				return t, err
			}
			inBag := &valueType{kind: mapType, item: t}
			if t.kind == mapType {
				// A map is also accepted as the bag itself, which is what "type": "object" suggests.
				return &valueType{kind: unionType, alternatives: []*valueType{inBag, t}}, nil
			}
			return inBag, nil
		}
	}
	return shape, ok
}

// Settings returns the shape of a provider's settings, and whether the Set has the package.
//
// A key may be spelled region, aws:region or aws:config:region. A setting may be JSON text, such
// as "3" or "{...}", because the engine sends it so. The engine's own keys, such as version,
// need no declaration.
func (s *Set) Settings(pkg string) (Shape, bool) {
	return s.provider(pkg, true, func(bags providerBags) *valueType { return bags.config })
}

func (s *Set) resource(typ resourceref.Type, isInput bool) (Shape, bool) {
	pkg, isProvider := typ.ProviderPackage()
	if !isProvider {
		return s.find(resourceSection, string(typ), isInput)
	}
	return s.provider(pkg, isInput, func(bags providerBags) *valueType {
		if isInput {
			return bags.inputs
		}
		return bags.outputs
	})
}

func (s *Set) provider(pkg string, isInput bool, view func(providerBags) *valueType) (Shape, bool) {
	if s == nil || s.byName[pkg] == nil {
		return Shape{}, false
	}
	return Shape{s, func() (*valueType, error) {
		bags, err := s.byName[pkg].settings()
		return view(bags), err
	}, isInput}, true
}

// find asks every package, because a schema may define tokens under another name than its own.
func (s *Set) find(in section, token string, isInput bool) (Shape, bool) {
	if s == nil {
		return Shape{}, false
	}
	for _, p := range s.packages {
		if p.definitions(in)[token] != nil {
			return Shape{s, func() (*valueType, error) {
				d := p.load(in, token)
				if isInput {
					return d.in, d.err
				}
				return d.out, d.err
			}, isInput}, true
		}
	}
	return Shape{}, false
}

// resolve returns the definition of a named type. Any other type comes back as it is, and so does
// a named type that no schema of the Set defines.
func (s *Set) resolve(t *valueType) (*valueType, error) {
	if t.kind != namedType {
		return t, nil
	}
	p := s.byName[t.pkg]
	if p == nil || p.types[t.token] == nil {
		return t, nil
	}
	d := p.load(typeSection, t.token)
	return d.out, d.err
}

// resolver resolves the types of one walk over a value, and keeps the first error.
type resolver struct {
	set *Set
	err error
}

func (r *resolver) resolve(t *valueType) *valueType {
	resolved, err := r.set.resolve(t)
	if err == nil {
		return resolved
	}
	if r.err == nil {
		r.err = err
	}
	return &valueType{}
}
