package schema

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/internal/visit"
	"github.com/pvwire/pvwire/internal/tree"
)

// MarkSecrets returns a property bag in which each property that the schema calls secret is a
// secret, at any depth, unless it is null. Nothing else changes. The error is for a broken schema.
//
// Where there is doubt, it hides. In a union, a property is secret if any alternative that the
// discriminator allows says so. A setting that is JSON text is secret as a whole if any
// property in it is. And an object's secrets are found also where an older version of the
// provider stored a list of such objects, or the other way round.
func (s Shape) MarkSecrets(v codec.Value) (codec.Value, error) {
	marked, _, err := s.markSecrets(v)
	return marked, err
}

// SecretPaths returns the paths, in order, of the parts of a property bag that the schema calls
// secret, by the rules of [Shape.MarkSecrets]. A path is listed whether or not its value is
// secret already, but no path leads into a secret.
func (s Shape) SecretPaths(v codec.Value) ([]codec.Path, error) {
	_, paths, err := s.markSecrets(v)
	return paths, err
}

func (s Shape) markSecrets(v codec.Value) (codec.Value, []codec.Path, error) {
	if s.load == nil {
		return v, nil, nil
	}
	t, err := s.load()
	if err != nil {
		return codec.Value{}, nil, err
	}
	m := marker{resolver: resolver{set: s.set}}
	marked := m.mark(tree.Node(v), []*valueType{t})
	if m.err != nil {
		return codec.Value{}, nil, m.err
	}
	return codec.Value(marked), m.paths, nil
}

// marker carries all the types that a value might have down the value together. So it visits each
// part once, however many unions lie above it.
type marker struct {
	resolver
	cursor visit.Cursor
	paths  []codec.Path
}

func (m *marker) mark(n tree.Node, types []*valueType) tree.Node {
	data := n.Data()
	if len(types) == 0 || n.IsSecret() || data.Tag() != tree.List && data.Tag() != tree.Map {
		return n
	}
	types = m.containers(data, types)
	var childTypes []*valueType
	return tree.WithData(n, tree.MapChildren(data, func(i int, child tree.Node) tree.Node {
		childTypes = childTypes[:0]
		secret, isSetting := false, false
		for _, t := range types {
			if t.kind == listType || t.kind == mapType && data.Tag() == tree.Map {
				childTypes = append(childTypes, t.item)
			} else if data.Tag() == tree.List {
				childTypes = append(childTypes, t)
			} else if declared, ok := t.properties[t.propertyName(data.KeyAt(i))]; ok {
				childTypes = append(childTypes, declared.typ)
				secret, isSetting = secret || declared.secret, t.settingsOf != ""
			}
		}
		m.cursor.Enter(data, i, false)
		defer m.cursor.Leave()
		if child.Data().Tag() == tree.Null || !secret && (!isSetting || !m.textHoldsSecrets(child, childTypes)) {
			return m.mark(child, childTypes)
		}
		m.paths = append(m.paths, m.cursor.Path())
		return tree.Wrap(child, tree.Marks{Secret: true})
	}))
}

// containers returns the list, map and object types among types and their alternatives, each once.
// For a map, a list type is replaced by the type of its items.
func (m *marker) containers(data tree.Node, types []*valueType) (found []*valueType) {
	seen := map[*valueType]bool{}
	var add func(t *valueType)
	add = func(t *valueType) {
		if t = m.resolve(t); seen[t] {
			return
		}
		switch seen[t] = true; {
		case t.kind == unionType:
			for _, choice := range t.choices(data) {
				add(choice)
			}
		case t.kind == listType && data.Tag() == tree.Map:
			add(t.item)
		case t.kind == listType, t.kind == mapType, t.kind == objectType:
			found = append(found, t)
		}
	}
	for _, t := range types {
		add(t)
	}
	return found
}

// textHoldsSecrets reports whether a setting is JSON text in which the schema calls something secret.
func (m *marker) textHoldsSecrets(setting tree.Node, types []*valueType) bool {
	text, isText := setting.Data().Text()
	if !isText || setting.IsSecret() {
		return false
	}
	parsed, ok := parseSetting(text)
	if !ok {
		return false
	}
	inner := marker{resolver: m.resolver}
	inner.mark(parsed, types)
	m.resolver = inner.resolver
	return len(inner.paths) > 0
}
