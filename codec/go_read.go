package codec

import (
	"errors"
	"reflect"

	"github.com/pvwire/pvwire/internal/cell"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// Into decodes v into what ptr points to. It is the reverse of [ValueOf], and:
//
//   - A secret, an unknown or dependencies are an error in a plain Go variable.
//     A secret.Value or a field tagged secret takes secrets, and an [Output] or
//     a [Value] takes all three. See also [RevealSecrets] and [DropDependencies].
//   - A struct whose fields all take such marks also takes a map that has them as
//     a whole. Each field then gets them.
//   - An interface of type any gets nil, a bool, float64, string, []any,
//     map[string]any, *asset.Asset, *asset.Archive or resourceref.Ref, and a
//     [Value] for any part that is marked or unknown.
//   - An absent or null key is an error, unless the field is optional, an
//     [Output] or can be nil. An extra key is ignored.
//   - A number must fit exactly: 2.5 is no int, 300 no int8, and 0.1 no float32.
//   - A []byte also reads a list of numbers, or a byte string.
//
// A field whose key is absent keeps what it held, and slices, maps and unmarshalers
// are replaced. Every bad field is reported (see [Errors]), and then *ptr is left as
// it was.
func (v Value) Into(ptr any, opts ...Option) error {
	target := reflect.ValueOf(ptr)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return &Error{Err: ErrUnsupported, Detail: "Into needs a pointer that is not nil"}
	}
	s := settings.Of(opts)
	if err := checkMessage(v.node(), v.node().Tag() == tree.Map, s); err != nil {
		return err
	}
	if v.node().Same(probe) {
		return probeAnswer{plansFor(s).of(target.Type().Elem())}
	}
	draft := reflect.New(target.Type().Elem()).Elem()
	draft.Set(target.Elem())
	if err := intoGo(v.node(), draft, s); err != nil {
		return err
	}
	target.Elem().Set(draft)
	return nil
}

func intoNew[T any](n tree.Node, s *settings.Settings) (result T, err error) {
	draft := new(T)
	if err := intoGo(n, reflect.ValueOf(draft).Elem(), s); err != nil {
		return result, err
	}
	return *draft, nil
}

func intoGo(n tree.Node, dst reflect.Value, s *settings.Settings) error {
	r := goReader{settings: s}
	p := plansFor(s).of(dst.Type())
	if openWatches.Load() > 0 {
		end := noteAttempt(n, p, s)
		defer func() { end(len(r.list) > 0) }()
	}
	if tag := n.Data().Tag(); s.Spread && p.read == shapeStruct && (tag == tree.Unknown || tag == tree.Map) {
		r.spread(n, dst, p)
	} else {
		r.value(n, dst, p, 0)
	}
	if s.ForUsers {
		r.wordForUsers()
	}
	return r.err()
}

// goReader fills Go values from a tree.
type goReader struct {
	faults
	settings *settings.Settings
	scope
	// metUnknown tells the enclosing Output that it is unknown, because a plain part of it was.
	metUnknown bool
}

// scope is the state that a value inherits from the envelopes and Go types around it.
type scope struct {
	// marks are added to each Value and Output that is filled.
	marks tree.Marks
	// guarded lets secrets into plain Go types, because the type around them keeps them secret.
	guarded bool
	// hidden keeps paths and unmarshalers' errors out of messages.
	hidden   bool
	inOutput bool
}

func (r *goReader) value(n tree.Node, dst reflect.Value, p *plan, hops int) {
	if r.settings.JSONStrings {
		var ok bool
		if n, ok = r.fromJSONString(n, p); !ok {
			return
		}
	}
	if p.read < shapeAny || r.rebuilds(n, p) {
		if n.IsWrapper() || n.Tag() == tree.Unknown {
			r.unwrap(n, dst, p)
		} else {
			r.data(n, dst, p)
		}
		return
	}
	if hops++; hops > maxHops {
		r.addFatal(ErrUnsupported, "the Go type "+typeName(p.typ)+" points to itself without end")
		return
	}
	switch p.read {
	case shapeValue:
		*as[*Value](dst) = Value(tree.Wrap(n, r.marks))
	case shapeAny:
		if x := r.dynamic(n); x != nil {
			dst.Set(reflect.ValueOf(x))
		} else {
			dst.SetZero()
		}
	case shapePointer:
		r.pointer(n, dst, p, hops)
	case shapeSecret:
		data, _ := cell.Of(as[any](dst))
		r.guard(n, data.Fill(), p.elem, hops)
	case shapeOutput:
		r.output(n, dst, p, hops)
	default:
		r.custom(n, dst, p)
	}
}

func (r *goReader) admitsSecret() bool { return r.guarded || r.settings.RevealSecrets }
func (r *goReader) admitsDeps() bool   { return r.inOutput || r.settings.DropDependencies }

// unwrap takes a value's own marks off for a plain Go type, if that is allowed.
func (r *goReader) unwrap(n tree.Node, dst reflect.Value, p *plan) {
	marks, data := n.Marks(), n.Data()
	refused := data.Tag() == tree.Unknown || marks.Secret && !r.admitsSecret() || marks.HasDeps() && !r.admitsDeps()
	switch {
	case refused && r.canSpread(n, p):
		r.spreadHidden(n, dst, p)
	case data.Tag() == tree.Unknown || data.Tag() >= tree.Sealed:
		r.data(data, dst, p)
	case marks.Secret && !r.admitsSecret():
		r.refuseSecret(n, p)
	case marks.HasDeps() && !r.admitsDeps():
		r.add(ErrDependencies, "the value has dependencies, which the Go type "+typeName(p.typ)+
			" would lose; use codec.Output[T], or the option DropDependencies")
	default:
		outer, before := r.enter(tree.Marks{Secret: marks.Secret}), len(r.list)
		r.data(data, dst, p)
		r.leave(outer, before)
	}
}

func (r *goReader) refuseSecret(n tree.Node, p *plan) {
	r.add(ErrSecret, "found a secret "+Value(n).Kind().String()+" where the Go type "+typeName(p.typ)+
		" would not keep it secret; use secret.Value[T] or codec.Output[T], or the tag option secret")
}

func (r *goReader) enter(marks tree.Marks) (outer scope) {
	outer = r.scope
	r.marks, r.hidden = r.marks.Union(marks), r.hidden || marks.Secret
	return outer
}

func (r *goReader) leave(outer scope, faultsBefore int) {
	if r.hidden {
		r.hide(faultsBefore)
	}
	r.scope = outer
}

// guard fills the contents of a secret.Value, or a field tagged secret.
func (r *goReader) guard(n tree.Node, dst reflect.Value, p *plan, hops int) {
	outer, before := r.scope, len(r.list)
	r.guarded, r.hidden = true, true
	r.value(n, dst, p, hops)
	r.leave(outer, before)
}

func (r *goReader) pointer(n tree.Node, dst reflect.Value, p *plan, hops int) {
	switch {
	case n.Tag() == tree.Null:
		dst.SetZero()
	case n.Data().Tag() == tree.Unknown && !p.pointsToMarks() && r.zeroes(n, dst):
	case n.IsWrapper() && n.Data().Tag() == tree.Null && !p.elem.takesNull():
		r.null(n, dst, p)
	default:
		r.value(n, renew(dst), p.elem, hops)
	}
}

// zeroes gives dst its zero value in place of a part that is or holds an unknown, if the
// call asks for that.
func (r *goReader) zeroes(n tree.Node, dst reflect.Value) bool {
	if r.settings.OnUnknown == nil || r.inOutput {
		return false
	}
	dst.SetZero()
	r.settings.OnUnknown(n.Data())
	return true
}

// null zeroes dst for a null, if the type or the scope allows the null's marks.
func (r *goReader) null(n tree.Node, dst reflect.Value, p *plan) {
	outer := r.scope
	r.guarded = r.guarded || p.isSecret()
	r.unwrap(n, dst, &plan{description: description{typ: p.typ, read: shapeInterface, nillable: true}})
	r.scope = outer
}

func (r *goReader) output(n tree.Node, dst reflect.Value, p *plan, hops int) {
	dst.SetZero()
	output := as[outputParts](dst)
	head := output.header()
	switch n.Data().Tag() {
	case tree.Null:
		*head = outputHead{outputNull, Value(tree.Wrap(n, r.marks))}
		return
	case tree.Unknown:
		*head = outputHead{outputUnknown, Value(tree.Wrap(n, r.marks))}
		return
	}
	outerMetUnknown := r.metUnknown
	outer, before := r.enter(n.AllMarks()), len(r.list)
	r.guarded, r.inOutput, r.metUnknown = true, true, false
	*head = outputHead{knownState(n), Value(tree.Wrap(tree.Node{}, r.marks))}
	r.value(tree.Strip(n, tree.HasOpenSecret|tree.HasOutput), output.contents().Fill(), p.elem, hops)
	r.leave(outer, before)
	if r.metUnknown {
		dst.SetZero()
		*head = outputHead{outputUnknown, Value(tree.Wrap(n, r.marks))}
	}
	r.metUnknown = outerMetUnknown
}

func (r *goReader) custom(n tree.Node, dst reflect.Value, p *plan) {
	if p.nillable && n.Tag() == tree.Null {
		dst.SetZero()
		return
	}
	withhold := r.hidden || n.IsSecret()
	given := n
	switch {
	case r.inOutput && n.Has(tree.HasUnknown):
		r.metUnknown = true
		return
	case r.admitsSecret():
		given = tree.Strip(given, tree.HasOpenSecret)
	}
	if r.settings.DropDependencies {
		given = tree.Strip(given, tree.HasOutput)
	}
	var err error
	who := "the UnmarshalProperty of "
	if p.adaptedRead {
		who, err = "the adapter of ", r.adapted(given, dst, p)
	} else {
		err = as[Unmarshaler](fresh(dst)).UnmarshalProperty(Value(given))
	}
	switch {
	case err == nil, n.Same(standIn), n.Has(tree.HasUnknown) && r.zeroes(n, dst):
	case p.adaptedRead && given.IsSecret() && errors.Is(err, ErrSecret):
		r.refuseSecret(n, p)
	default:
		// Our own errors are safe as long as the secrets were still marked.
		safe := !n.Has(tree.HasSecret) || given.Has(tree.HasSecret) && isOurs(err)
		r.addForeign(err, withhold || !safe, who+typeName(p.typ))
	}
}

// fresh zeroes a value that an unmarshaler will fill: it could otherwise write
// through to memory that the caller's value still shares.
func fresh(dst reflect.Value) reflect.Value {
	dst.SetZero()
	return dst
}

// dynamic returns what an interface of type any gets.
func (r *goReader) dynamic(n tree.Node) any {
	if n.IsWrapper() {
		marks := n.Marks()
		if marks.Secret && !r.admitsSecret() || marks.HasDeps() && !r.admitsDeps() {
			return Value(tree.Wrap(n, r.marks))
		}
		defer r.leave(r.enter(tree.Marks{Secret: marks.Secret}), len(r.list))
		n = n.Data()
	}
	switch n.Tag() {
	case tree.Null:
		return nil
	case tree.Bool:
		return n.Bool()
	case tree.Number:
		return n.Float()
	case tree.String, tree.Bytes:
		text, _ := n.Text()
		return text
	case tree.List:
		return r.dynamicList(n)
	case tree.Map:
		return r.dynamicMap(n)
	case tree.Asset, tree.Archive:
		return n.Member()
	case tree.Ref:
		if r.settings.Registry == nil {
			return n.Ref()
		}
		if rebuilt, known := r.rebuild(n); known {
			return rebuilt
		}
		n = tree.NewUnknown()
	}
	if n.Tag() == tree.Unknown && r.settings.OnUnknown != nil && !r.inOutput {
		return nil
	}
	r.metUnknown = r.metUnknown || n.Tag() == tree.Unknown
	return Value(tree.Wrap(n, r.marks))
}

func (r *goReader) dynamicList(n tree.Node) []any {
	list := make([]any, n.Len())
	for i, item := range n.Items() {
		before := len(r.list)
		list[i] = r.dynamic(item)
		r.underIndex(before, i)
	}
	return list
}

func (r *goReader) dynamicMap(n tree.Node) map[string]any {
	m := make(map[string]any, n.Len())
	for _, e := range n.Entries() {
		before := len(r.list)
		m[e.Key()] = r.dynamic(e.Value)
		r.underKey(before, e.Key())
	}
	return m
}
