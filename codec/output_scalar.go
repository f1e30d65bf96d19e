package codec

import (
	"reflect"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/secret"
)

// Most Output fields hold a string, bool or number with no marks. These functions write and
// read those without reflecting on the T, and leave all else to the general code.

// holdsScalar reports whether the plan is that of an Output with one of the types below, and
// with no tag option or adapter that would write it otherwise.
func (p *plan) holdsScalar() bool {
	if p.elem.quoted || p.elem.unadapted != nil {
		return false
	}
	switch p.elem.typ {
	case reflect.TypeFor[string](), reflect.TypeFor[bool](), reflect.TypeFor[int](), reflect.TypeFor[float64]():
		return true
	}
	return false
}

// scalarOutput writes the data of an *Output that holds a scalar. It declines an integer that
// a double would round, so that the general code reports it.
func (w *goWriter) scalarOutput(output outputParts) (tree.Node, bool) {
	switch o := output.(type) {
	case *Output[string]:
		return w.text(o.data.Reveal()), true
	case *Output[bool]:
		return tree.NewBool(o.data.Reveal()), true
	case *Output[float64]:
		return tree.NewNumber(o.data.Reveal()), true
	case *Output[int]:
		f, exact := exactInt(int64(o.data.Reveal()))
		return tree.NewNumber(f), exact
	}
	return tree.Node{}, false
}

// scalarOutput fills an *Output that holds a scalar from a plain value of that kind.
func (q *quickReader) scalarOutput(v *structpb.Value, output any) bool {
	switch o := output.(type) {
	case *Output[string]:
		text, ok := q.text(v)
		return ok && setKnown(o, text)
	case *Output[bool]:
		kind, _ := v.GetKind().(*structpb.Value_BoolValue)
		return kind != nil && setKnown(o, kind.BoolValue)
	case *Output[float64]:
		kind, _ := v.GetKind().(*structpb.Value_NumberValue)
		return kind != nil && setKnown(o, kind.NumberValue)
	case *Output[int]:
		// Every int holds these, on any platform.
		kind, _ := v.GetKind().(*structpb.Value_NumberValue)
		return kind != nil && kind.NumberValue == float64(int32(kind.NumberValue)) && setKnown(o, int(kind.NumberValue))
	}
	return false
}

func setKnown[T any](o *Output[T], x T) bool {
	*o = Output[T]{head: outputHead{state: outputKnown}, data: secret.New(x)}
	return true
}
