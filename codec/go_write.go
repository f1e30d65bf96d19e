package codec

import (
	"encoding"
	"encoding/base64"
	"encoding/json"
	"reflect"
	"strconv"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/internal/cell"
	"github.com/pvwire/pvwire/internal/decimal"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

// ValueOf turns a Go value into a [Value].
//
//	bool, string, float         the same; a string may hold any bytes
//	integer                     a number, or an error if a double would round it
//	[]byte                      a base64 string
//	slice, array                a list
//	map                         a map; keys are strings, integers or text marshalers
//	struct                      a map of its tagged fields
//	pointer, interface          what it holds
//	nil, the zero Output        left out of a struct, and null elsewhere
//	secret.Value                a secret
//	Output, Value               what it holds, with its marks
//	asset.Asset, asset.Archive  an asset, an archive
//	resourceref.Ref             a reference
//	Marshaler, Adapt            what it returns
//	encoding.TextMarshaler      a string
//
// A field's key comes from its pulumi tag, or else its json tag. Untagged fields
// are left out, and those of an untagged embedded struct are promoted. The
// options after the key are:
//
//	optional, omitempty  the key may be absent or null; zero scalars are still written
//	omitzero             optional, and left out when zero, unless it is a plain struct or array
//	required             the key must be there and not null, whatever the type
//	secret               written as a secret, and may read one; so does provider:"secret"
//	string               integers travel as decimal strings
//	extra                this map collects the keys that no field takes
//	skip, or the key -   left out
//
// A bad or misspelled tag, a struct that has fields but no tag at all, a cycle, and a map key
// that is not UTF-8 or is the signature key are errors.
func ValueOf(v any, opts ...Option) (Value, error) {
	s := settings.Of(opts)
	value, isValue := v.(Value)
	if value = value.settled(); !isValue {
		b := tree.NewBuilder(32)
		defer b.Release()
		n, err := fromGo(b, v, s)
		if value = Value(n); err != nil {
			return Value{}, err
		}
	}
	if err := checkMessage(value.node(), value.node().Tag() == tree.Map, s); err != nil {
		return Value{}, err
	}
	return value, nil
}

// goWriter turns Go values into a tree.
type goWriter struct {
	*tree.Builder
	faults
	settings *settings.Settings
	// room is how many bytes may still be written.
	room     int
	level    int
	inSecret bool
	trail    trail
	plans    *planCache
	shared   sharedParts[plannedPlace]
	// inMarshaler: what is being written may be a buffer that a marshaler fills again.
	inMarshaler bool
	// metPulumiValue: a part was left out that only an adapter could have seen into.
	metPulumiValue bool
	// routeDeclined: a direct route gave up, so that trying it again on each part would take quadratic time.
	routeDeclined bool
}

func newGoWriter(b *tree.Builder, s *settings.Settings) goWriter {
	return goWriter{Builder: b, settings: s, room: s.MaxSize, plans: plansFor(s)}
}

func fromGo(b *tree.Builder, v any, s *settings.Settings) (tree.Node, error) {
	w := newGoWriter(b, s)
	n := w.dynamic(v, 0)
	return n, w.err()
}

func (w *goWriter) fail(cause error, detail string) tree.Node {
	w.add(cause, detail)
	return tree.Node{}
}

func (w *goWriter) dynamic(v any, hops int) tree.Node {
	if v == nil {
		return tree.Node{}
	}
	if w.settings.Adapters == nil {
		switch v := v.(type) {
		case string:
			return w.text(v)
		case float64:
			return tree.NewNumber(v)
		case bool:
			return tree.NewBool(v)
		}
	}
	value := reflect.ValueOf(v)
	return w.value(value, w.plans.of(value.Type()), hops)
}

func (w *goWriter) value(v reflect.Value, p *plan, hops int) tree.Node {
	if p.nillable && v.IsNil() {
		return tree.Node{}
	}
	switch p.write {
	case shapeString:
		return w.text(v.String())
	case shapeBool:
		return tree.NewBool(v.Bool())
	case shapeFloat:
		return tree.NewNumber(v.Float())
	case shapeInt, shapeUint:
		return w.integer(v, p)
	case shapeJSONNumber:
		return w.jsonNumber([]byte(v.String()))
	case shapeBytes:
		return w.text(base64.StdEncoding.EncodeToString(v.Bytes()))
	case shapeSlice, shapeArray, shapeMap, shapeStruct:
		if p.nillable && w.shares() {
			return w.once(v, p, func() tree.Node { return w.container(v, p) })
		}
		return w.container(v, p)
	case shapeValue:
		return w.settled(*as[*Value](v))
	case shapeAsset, shapeArchive:
		return w.leaf(tree.NewMember(as[asset.Member](v)))
	case shapeRef:
		return w.leaf(tree.NewRef(*as[*resourceref.Ref](v)))
	case shapeText:
		text, err := as[encoding.TextMarshaler](v).MarshalText()
		if err != nil {
			w.addForeign(err, w.inSecret, "the MarshalText of "+typeName(p.typ))
		}
		return w.text(string(text))
	case shapeUnsupported:
		w.metPulumiValue = w.metPulumiValue || isPulumiValue(p.typ)
		return w.fail(ErrUnsupported, p.problem)
	}
	if hops++; hops > maxHops {
		w.addFatal(ErrCycle, "pointers or marshalers lead from one to the next without end")
		return tree.Node{}
	}
	return w.indirect(v, p, hops)
}

// indirect writes the shapes that stand for another Go value.
func (w *goWriter) indirect(v reflect.Value, p *plan, hops int) tree.Node {
	switch p.write {
	case shapePointer:
		if !w.visit(v) {
			return tree.Node{}
		}
		defer w.trail.leave()
		if w.shares() {
			return w.once(v, p, func() tree.Node { return w.value(v.Elem(), p.elem, hops) })
		}
		return w.value(v.Elem(), p.elem, hops)
	case shapeSecret:
		data, _ := cell.Of(as[any](v))
		return tree.Conceal(w.hidden(data.Load(), p.elem, hops))
	case shapeOutput:
		return w.output(as[outputParts](v), p, hops)
	case shapeCustom:
		if p.adaptedWrite {
			return w.adapted(v, p, hops)
		}
		defer func(was bool) { w.inMarshaler = was }(w.inMarshaler)
		w.inMarshaler = true
		replacement, err := as[Marshaler](v).MarshalProperty()
		if err != nil {
			w.addForeign(err, w.inSecret, "the MarshalProperty of "+typeName(p.typ))
			return tree.Node{}
		}
		return w.dynamic(replacement, hops)
	}
	return w.dynamic(v.Interface(), hops)
}

func (w *goWriter) shares() bool { return w.settings.MaxSize-w.room > shareAfter && !w.inMarshaler }

// once writes a pointer, slice or map, unless it has written that very one before.
func (w *goWriter) once(v reflect.Value, p *plan, write func() tree.Node) tree.Node {
	address := plannedPlace{placeOf(v), p}
	if part, found := w.shared.find(address, w.level); found {
		w.spend(part.cost)
		return part.node
	}
	room, faults := w.room, len(w.list)
	n := write()
	if len(w.list) == faults {
		w.shared.remember(address, sharedPart{node: n, cost: room - w.room, level: w.level})
	}
	return n
}

// plannedPlace includes the plan, because tags can have one container written in two ways.
type plannedPlace struct {
	place
	plan *plan
}

// settled returns a Value as it is written. Merging its dependencies makes new nodes,
// so those count against the size limit.
func (w *goWriter) settled(v Value) tree.Node {
	if n := v.node(); !n.Has(tree.HasPairedDeps) || w.stopped() {
		return n
	}
	n := v.settled().node()
	w.spend(int(min(n.Size(), settings.HighestMaxSize)))
	return n
}

// hidden writes the contents of a secret.
func (w *goWriter) hidden(v reflect.Value, p *plan, hops int) tree.Node {
	defer w.leaveSecret(w.enterSecret())
	return w.value(v, p, hops)
}

func (w *goWriter) enterSecret() (faultsBefore int, wasInSecret bool) {
	wasInSecret, w.inSecret = w.inSecret, true
	return len(w.list), wasInSecret
}

func (w *goWriter) leaveSecret(faultsBefore int, wasInSecret bool) {
	w.inSecret = wasInSecret
	w.hide(faultsBefore)
}

func (w *goWriter) output(o outputParts, p *plan, hops int) tree.Node {
	head := o.header()
	if !head.holdsData() {
		return w.settled(head.shell)
	}
	if p.scalar && head.shell.node().Tag() == tree.Null {
		if n, ok := w.scalarOutput(o); ok {
			return n
		}
	}
	// An output has the marks of its parts already.
	if w.settings.MarksOnly {
		return tree.Wrap(head.placeholder(), head.shell.node().Marks())
	}
	write := w.value
	if head.shell.IsSecret() {
		write = w.hidden
	}
	n := write(o.contents().Load(), p.elem, hops)
	marks := head.shell.node().Marks().Union(n.AllMarks())
	return w.settled(Value(tree.Wrap(tree.Strip(n, tree.HasOpenSecret|tree.HasOutput), marks)))
}

func (w *goWriter) spend(size int) bool {
	if w.room < size {
		w.addFatal(ErrTooLarge, tooLarge(w.settings).Detail)
		return false
	}
	w.room -= size
	return true
}

func (w *goWriter) text(s string) tree.Node {
	if !w.spend(len(s)) {
		return tree.Node{}
	}
	if w.settings.ReadEnvelopes && sig.IsUnknown(s) {
		return tree.FromWire(s)
	}
	return tree.NewString(s)
}

func (w *goWriter) leaf(n tree.Node) tree.Node {
	if n.Tag() == tree.Malformed {
		return w.fail(n.Reason().Cause, n.Reason().Detail)
	}
	if !w.spend(int(min(n.BodySize(), settings.HighestMaxSize))) {
		return tree.Node{}
	}
	return n
}

const roundedDetail = "a double cannot hold this integer exactly; carry it as a string, with the tag option string"

func (w *goWriter) integer(v reflect.Value, p *plan) tree.Node {
	var f float64
	var exact bool
	switch {
	case p.quoted && v.CanInt():
		return w.text(strconv.FormatInt(v.Int(), 10))
	case p.quoted:
		return w.text(strconv.FormatUint(v.Uint(), 10))
	case v.CanInt():
		f, exact = exactInt(v.Int())
	default:
		f, exact = exactUint(v.Uint())
	}
	if !exact {
		return w.fail(ErrNumber, roundedDetail)
	}
	return tree.NewNumber(f)
}

func (w *goWriter) jsonNumber(text []byte) tree.Node {
	if len(text) == 0 {
		return tree.NewNumber(0)
	}
	if _, err := json.Marshal(json.Number(text)); err != nil {
		return w.fail(ErrNumber, "the json.Number is not a number")
	}
	f, exact := decimal.Parse(text)
	if !exact || !decimal.IsOwnValue(text, f) {
		return w.fail(ErrNumber, "a double cannot hold this json.Number")
	}
	return tree.NewNumber(f)
}
