package schema

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/pvwire/pvwire/codec/internal/jsontree"
)

// ErrInvalid is the cause of every error about a schema itself. The error's text says where
// the fault is: by line and column if the JSON is bad, and otherwise by a JSON pointer such
// as #/types/farm:index:Logging/properties/level.
var ErrInvalid = errors.New("invalid schema")

// Package is one package's schema.
type Package struct {
	name, version               string
	types, resources, functions map[string]*definition
	provider, config            []byte
	// settings merges the two sections that describe the provider's settings.
	settings func() (providerBags, error)
}

// definition is one entry of a schema's types, resources or functions, parsed on first use.
type definition struct {
	text []byte
	once sync.Once
	// A resource or function has both in and out. A type has only out.
	in, out *valueType
	err     error
}

// Parse opens a schema, which must be JSON in UTF-8. It checks the syntax and notes where each
// definition is. A fault inside a definition is reported when a value reaches that
// definition, or by [Package.Validate].
//
// The Package keeps text without copying it, so the caller must not change text afterwards.
func Parse(text []byte) (*Package, error) {
	p := &Package{}
	p.settings = sync.OnceValues(p.parseSettings)
	s := jsontree.ScanBytes(text)
	next := func() ([]byte, error) {
		value, err := s.Raw()
		return text[s.Offset()-len(value) : s.Offset()], err
	}
	index := func(section string) (map[string]*definition, error) {
		all := map[string]*definition{}
		return all, s.Object(section, func(token []byte) (err error) {
			d := &definition{}
			all[string(token)] = d
			d.text, err = next()
			return err
		})
	}
	err := s.Object("the schema", func(key []byte) (err error) {
		switch string(key) {
		case "name":
			p.name, err = s.String(`"name"`)
		case "version":
			p.version, err = s.String(`"version"`)
		case "types":
			p.types, err = index(`"types"`)
		case "resources":
			p.resources, err = index(`"resources"`)
		case "functions":
			p.functions, err = index(`"functions"`)
		case "provider":
			p.provider, err = next()
		case "config":
			p.config, err = next()
		default:
			err = s.Skip()
		}
		return err
	})
	if err == nil {
		err = s.End()
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	case p.name == "":
		return nil, fmt.Errorf(`%w: it has no "name"; a schema is what "pulumi package get-schema" prints`, ErrInvalid)
	}
	return p, nil
}

// Name returns the package's name, such as "aws".
func (p *Package) Name() string { return p.name }

// Version returns the package's version. It is empty if the schema states none.
func (p *Package) Version() string { return p.version }

// Validate parses every definition, and returns the faults of all that are broken. It looks
// only at what describes values; "pulumi schema check" has further rules.
func (p *Package) Validate() error {
	_, err := p.settings()
	all := []error{err}
	for _, in := range []section{typeSection, resourceSection, functionSection} {
		for _, token := range slices.Sorted(maps.Keys(p.definitions(in))) {
			all = append(all, p.load(in, token).err)
		}
	}
	return errors.Join(all...)
}

// section is a key at the top of a schema that holds definitions by token.
type section string

const (
	typeSection     section = "types"
	resourceSection section = "resources"
	functionSection section = "functions"
)

func (p *Package) definitions(in section) map[string]*definition {
	switch in {
	case resourceSection:
		return p.resources
	case functionSection:
		return p.functions
	}
	return p.types
}

// load returns a definition in its parsed form. The package must have the token.
func (p *Package) load(in section, token string) *definition {
	d := p.definitions(in)[token]
	d.once.Do(func() {
		r := specReader{pkg: p}
		switch at := pointer(string(in), token); in {
		case typeSection:
			d.out = r.namedType(at, token, d.text)
		case resourceSection:
			d.in, d.out = r.resource(at, d.text)
		case functionSection:
			d.in, d.out = r.function(at, d.text)
		}
		d.err = r.err
	})
	return d
}
