package config

import (
	"fmt"
	"maps"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/pvwire/pvwire/codec"
)

// decodeYAML returns a document as scalars, []any and map[string]any. The library parses it and
// reads its scalars. It is not asked for the maps, because it compares each key with all others.
func decodeYAML(text []byte) (any, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, syntaxError(text, err)
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	// Aliases of aliases can make a few lines stand for billions of values.
	const spareNodes = 1 << 20
	return (&yamlReader{room: spareNodes + len(text), expanding: map[*yaml.Node]bool{}}).value(document.Content[0])
}

type yamlReader struct {
	// room is how many more nodes may be read.
	room int
	// expanding has the aliases that are being followed.
	expanding map[*yaml.Node]bool
}

func faultAt(n *yaml.Node, cause string) error {
	return &codec.Error{Err: codec.ErrSyntax, Detail: "invalid YAML: " + cause + " at line " + strconv.Itoa(n.Line)}
}

func (r *yamlReader) value(n *yaml.Node) (x any, err error) {
	if r.room--; r.room < 0 || r.expanding[n] {
		return nil, faultAt(n, "aliases that repeat too much")
	}
	switch n.Kind {
	case yaml.AliasNode:
		r.expanding[n] = true
		defer delete(r.expanding, n)
		return r.value(n.Alias)
	case yaml.MappingNode:
		return r.mapping(n)
	case yaml.SequenceNode:
		items := make([]any, len(n.Content))
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = r.value(n.Content[i])
		}
		return items, err
	}
	if n.Decode(&x) != nil {
		return nil, faultAt(n, "a value that does not fit its tag")
	}
	return x, nil
}

func (r *yamlReader) mapping(n *yaml.Node) (map[string]any, error) {
	entries := make(map[string]any, len(n.Content)/2)
	var merged []any
	for i := 0; i < len(n.Content); i += 2 {
		keyNode := n.Content[i]
		key, err := r.value(keyNode)
		if err != nil {
			return nil, err
		}
		value, err := r.value(n.Content[i+1])
		if err != nil {
			return nil, err
		}
		switch key.(type) {
		case []any, map[string]any:
			return nil, faultAt(keyNode, "a key that is a list or a map")
		}
		name, isMerge := fmt.Sprint(key), keyNode.ShortTag() == "!!merge"
		switch _, isTaken := entries[name]; {
		case isMerge && merged != nil, !isMerge && isTaken:
			return nil, faultAt(keyNode, "a key is repeated")
		case !isMerge:
			entries[name] = value
		default:
			var isList bool
			if merged, isList = value.([]any); !isList {
				merged = []any{value}
			}
		}
	}
	// A map's own entries win over merged ones, and earlier merged ones over later.
	for _, other := range merged {
		inherited, isMap := other.(map[string]any)
		if !isMap {
			return nil, faultAt(n, "a << that merges something other than maps")
		}
		maps.Copy(inherited, entries)
		entries = inherited
		r.room -= len(entries)
	}
	return entries, nil
}
