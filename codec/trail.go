package codec

import (
	"reflect"
	"slices"
)

// trail holds the pointers, slices and maps on the way to the Go value that is
// being written, to find cycles.
type trail struct {
	depth int
	// Most values are shallow, and searching a few places beats a map.
	near [8]place
	far  []place
	seen map[place]bool
}

// place identifies a pointer, slice or map.
type place struct {
	// address is a real pointer, which keeps the value alive. Otherwise the collector could
	// free a map that a marshaler returned, and give its address to one of its children.
	address any
	length  int
	typ     reflect.Type
}

func placeOf(v reflect.Value) place {
	here := place{address: v.UnsafePointer(), typ: v.Type()}
	if v.Kind() == reflect.Slice {
		here.length = v.Len()
	}
	return here
}

// enter adds v, unless it is there already.
func (t *trail) enter(v reflect.Value) bool {
	here := placeOf(v)
	if slices.Contains(t.near[:min(t.depth, len(t.near))], here) || t.seen != nil && t.seen[here] {
		return false
	}
	if t.depth < len(t.near) {
		t.near[t.depth] = here
	} else {
		if t.seen == nil {
			t.seen = map[place]bool{}
		}
		t.seen[here], t.far = true, append(t.far, here)
	}
	t.depth++
	return true
}

func (t *trail) leave() {
	if t.depth--; t.depth >= len(t.near) {
		last := len(t.far) - 1
		delete(t.seen, t.far[last])
		t.far = t.far[:last]
	}
}
