package bridge

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

// marks are what both of Pulumi's value types say about their data.
type marks struct {
	secret       bool
	dependencies []resource.URN
}

// mostDependents bounds values with dependencies inside one another. Each is converted in
// a call of its own, where the codec's depth limit starts afresh.
const mostDependents = 100

// around returns what encodes as data with the marks. dependents counts the values with
// dependencies that it stands in.
func (m marks) around(data any, dependents int) (any, error) {
	switch {
	case len(m.dependencies) == 0 && m.secret:
		return secret.New(data), nil
	case len(m.dependencies) == 0:
		return data, nil
	case dependents == mostDependents:
		return nil, &codec.Error{Err: codec.ErrTooDeep, Detail: fmt.Sprintf("values with dependencies are nested more than %d deep", mostDependents)}
	case m.secret:
		data = secret.New(data)
	}
	v, err := codec.ValueOf(data, types(dependents+1))
	return v.WithDependencies(convert.All[resourceref.URN](m.dependencies)...), err
}

// model builds one of Pulumi's two value types.
type model[V any] interface {
	// leaf gets a value that is not secret, and is neither a list nor a map.
	leaf(v codec.Value) V
	list(items []V) V
	object(entries map[string]V) V
	marked(data V, m marks) V
}

// part is a converted value whose marks are not on it yet, since only its parent knows
// whether it is the outermost secret.
type part[V any] struct {
	data V
	marks
}

// build converts v children first, which is the order in which Transform visits it. Unlike
// the other walks, Transform gives each part only its own dependencies.
func build[V any](m model[V], v codec.Value) (result V, err error) {
	if err := v.Err(); err != nil {
		return result, err
	}
	var stack []part[V]
	var sealed error
	_, err = v.Transform(func(at codec.Path, v codec.Value) (codec.Value, error) {
		if v.Kind() == codec.KindSealed && sealed == nil {
			sealed = &codec.Error{Path: at, Err: codec.ErrSealed, Detail: "the secret is still encrypted; open it with pvjson.Unseal"}
		}
		stack = push(m, stack, v)
		return v, nil
	})
	switch {
	case err != nil:
		return result, err
	case sealed != nil:
		return result, sealed
	}
	return m.marked(stack[0].data, stack[0].marks), nil
}

// push puts v on the stack, in place of its children.
func push[V any](m model[V], stack []part[V], v codec.Value) []part[V] {
	next := part[V]{marks: marks{v.IsSecret(), convert.All[resource.URN](v.Dependencies())}}
	if next.secret {
		v = v.Reveal()
	}
	length, _ := v.Len()
	stack, parts := stack[:len(stack)-length], stack[len(stack)-length:]
	children := make([]V, length)
	for i, child := range parts {
		children[i] = m.marked(child.data, marks{child.secret && !next.secret, child.dependencies})
	}
	switch v.Kind() {
	case codec.KindList:
		next.data = m.list(children)
	case codec.KindMap:
		entries := make(map[string]V, length)
		for key := range v.Entries() {
			entries[key], children = children[0], children[1:]
		}
		next.data = m.object(entries)
	default:
		next.data = m.leaf(v)
	}
	return append(stack, next)
}
