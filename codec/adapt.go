package codec

import (
	"reflect"
	"slices"

	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// Adapt gives a type that you do not own the functions of a [Marshaler] and an
// [Unmarshaler], for one call. They serve wherever a field, an item, a map's value or
// the value as a whole has the type T, and they win over T's own methods. Map keys are
// not adapted. If two options adapt one type, the later one counts.
//
// encode returns what to encode in the value's place, and must not change that
// afterwards. It never gets a nil, which stays null. If it returns a T, that is encoded
// as it would be without the option. decode gets what [Unmarshaler] describes. Either may
// be nil, which leaves that direction as it is.
//
// If T is an interface, such as a union, the functions also serve the types that
// implement it and would otherwise be [ErrUnsupported].
func Adapt[T any](encode func(T) (any, error), decode func(Value) (T, error)) Option {
	adapter := settings.Adapter{Type: reflect.TypeFor[T]()}
	if encode != nil {
		adapter.Encode = func(v reflect.Value) (any, error) {
			x, _ := reflect.TypeAssert[T](v)
			return encode(x)
		}
	}
	if decode != nil {
		adapter.Decode = func(n tree.Node) (reflect.Value, error) {
			x, err := decode(Value(n))
			return reflect.ValueOf(&x).Elem(), err
		}
	}
	return func(s *settings.Settings) { s.AddAdapter(adapter) }
}

// adaptedType is all that a plan needs to know of an adapter.
type adaptedType struct {
	typ              reflect.Type
	encodes, decodes bool
}

// adapt points a finished plan to the last adapter that serves its type.
func (p *plan) adapt(adapted []adaptedType) {
	at := lastIndex(adapted, func(a adaptedType) bool { return a.typ == p.typ })
	if at < 0 && (p.isUnsupported() || p.write == shapePointer && p.elem.isUnsupported()) {
		at = lastIndex(adapted, func(a adaptedType) bool { return a.typ.Kind() == reflect.Interface && p.typ.Implements(a.typ) })
	}
	if at < 0 {
		return
	}
	p.adapter, p.unadapted = at, &plan{description: p.description}
	if adapted[at].encodes {
		p.write = shapeCustom
	}
	if adapted[at].decodes {
		p.read = shapeCustom
	}
	p.adaptedWrite, p.adaptedRead = adapted[at].encodes, adapted[at].decodes
}

// isUnsupported is false for a plan that is still being made, whose shape is not set yet.
func (p *plan) isUnsupported() bool { return p.write == shapeUnsupported && p.problem != "" }

func lastIndex(adapted []adaptedType, fits func(adaptedType) bool) int {
	for i, a := range slices.Backward(adapted) {
		if fits(a) {
			return i
		}
	}
	return -1
}

// adapted writes what an adapter makes of v.
func (w *goWriter) adapted(v reflect.Value, p *plan, hops int) tree.Node {
	if n, ok := w.direct(v, p); ok {
		return n
	}
	replacement, err := w.settings.Adapters[p.adapter].Encode(v)
	switch {
	case err != nil:
		w.addForeign(err, w.inSecret, "the adapter of "+typeName(p.typ))
		return tree.Node{}
	case reflect.TypeOf(replacement) == p.typ:
		return w.value(reflect.ValueOf(replacement), p.unadapted, hops)
	}
	return w.dynamic(replacement, hops)
}

// adapted fills dst with what an adapter makes of n.
func (r *goReader) adapted(n tree.Node, dst reflect.Value, p *plan) error {
	if route := r.settings.Model.Route(p.typ); route != nil && route.Read(n, dst) {
		return nil
	}
	result, err := r.settings.Adapters[p.adapter].Decode(n)
	if err != nil {
		return err
	}
	// The adapter of an interface may be filling one of the types that implement it.
	if result.Type() != p.typ {
		if result = result.Elem(); !result.IsValid() || result.Type() != p.typ {
			return &Error{Err: ErrType, Detail: "the adapter made another type than the Go type " + typeName(p.typ)}
		}
	}
	dst.Set(result)
	return nil
}
