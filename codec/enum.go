package codec

import (
	"reflect"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/internal/tree"
)

// enumValues returns the slice that the method EnumValues of t gives, if it has that method. See sdk.Enum.
func enumValues(t reflect.Type) (values reflect.Value, isEnum bool) {
	if t.PkgPath() == "" {
		return values, false
	}
	method := reflect.New(t).MethodByName("EnumValues")
	if !method.IsValid() || method.Type() != reflect.FuncOf(nil, []reflect.Type{reflect.SliceOf(t)}, false) {
		return values, false
	}
	return method.Call(nil)[0], true
}

// allowed returns what the values of an enum are written as, and nil for another type.
func (r *inputReader) allowed(p *plan) []Value {
	written, found := r.enums[p]
	if found {
		return written
	}
	if values, isEnum := enumValues(p.typ); isEnum {
		for _, value := range values.Seq2() {
			written = append(written, Value(r.write(value, p)))
		}
	}
	r.enums[p] = written
	return written
}

// enumFault names the values of an enum, if data is not one of them.
func (r *inputReader) enumFault(p *plan, data tree.Node) string {
	allowed := r.allowed(p)
	if len(allowed) == 0 || data.Has(tree.HasUnknown) || slices.ContainsFunc(allowed, func(v Value) bool { return v.Reveal().Equal(Value(withStandIns(data))) }) {
		return ""
	}
	names := make([]string, len(allowed))
	for i, value := range allowed {
		names[i] = value.String()
	}
	return "expected one of " + strings.Join(names, ", ")
}
