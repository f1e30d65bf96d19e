package codec

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/internal/cell"
	"github.com/pvwire/pvwire/internal/deep"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// inputReader pairs a provider's inputs with their Go type, for sdk.Check and sdk.Diff. Unlike
// decoding it never fails, since old inputs need not fit the type of a newer provider.
type inputReader struct {
	// settings lets every mark into plain Go types.
	settings *settings.Settings
	plans    *planCache
	// refusesExtraKeys is the caller's RefuseExtraKeys.
	refusesExtraKeys bool
	// These hold what the caller's code has answered, so that it is asked once for each type.
	firstTargets map[*plan]*plan
	enums        map[*plan][]Value
	replacing    map[*plan]bool
}

// inputSource is what one gotype.Input is made from.
type inputSource struct {
	given tree.Node
	sent  bool
	// data is given, except inside a type with marshalers. There it is what they wrote for given,
	// and sample is the Go value that it was written from.
	data    tree.Node
	sample  reflect.Value
	written bool
	// inCustom: an unmarshaler reads this part.
	inCustom bool
	// zeroIsWritten: if the program leaves the part out, a provider returns its zero value.
	zeroIsWritten bool
}

// Read is for [gotype.Type].
func (p describedPlan) Read(inputs tree.Node, s *settings.Settings) gotype.Input {
	return newInputReader(s).read(inputSource{given: inputs, sent: true, data: inputs}, p.plan)
}

func newInputReader(s *settings.Settings) *inputReader {
	plain := *s
	plain.RevealSecrets, plain.DropDependencies, plain.IgnoreRequired, plain.RefuseExtraKeys = true, true, true, false
	return &inputReader{&plain, plansFor(s), s.RefuseExtraKeys, map[*plan]*plan{}, map[*plan][]Value{}, map[*plan]bool{}}
}

func anyValuePlan() *plan { return unadaptedPlans.of(reflect.TypeFor[Value]()) }

func (r *inputReader) read(s inputSource, p *plan) gotype.Input {
	in := gotype.Input{Given: s.given, Sent: s.sent, Data: s.data.Data(), Secret: s.given.IsSecret(), AlwaysSecret: s.written && s.data.IsSecret()}
	if s.written && in.Data.Tag() == tree.Null && s.given.Data().Tag() != tree.Null && s.given.Data().Tag() != tree.Unknown {
		// The marshaler left out what was given, but that still reaches state, so its tags count.
		in = r.read(inputSource{given: s.given, sent: true, data: s.given, inCustom: true}, withoutMarshalers(p))
		in.Data, in.Go, in.Unset, in.MayReplace = tree.Node{}, nil, true, false
		return in
	}
	outer := p
	p, canBeNil := r.unwrap(&in, &s, p)
	in.Untyped = p.read == shapeAny || p.read == shapeValue
	switch tag := in.Data.Tag(); {
	case s.given.Data().Tag() == tree.Unknown:
		in.Data, in.Go, in.Unset, in.MayReplace = tree.NewUnknown(), nil, false, r.holdsReplacing(outer)
		return in
	case tag == tree.Null && (canBeNil || !s.sent || p.read != shapeCustom || s.written):
		in.Unset = true
		return in
	case s.written || p.keepsSpelling(tag):
		r.readData(&in, s, p)
	default:
		r.convert(&in, s, p)
	}
	// A sample may be zero only because an unknown was decoded as zero.
	in.Unset = in.Unset && !canBeNil && (!s.written || !s.given.Has(tree.HasUnknown)) || in.Data.Tag() == tree.Null
	in.Empty = p.typ.Kind() == reflect.Slice && in.Data.Tag() == tree.String && in.Data.Len() == 0
	if s.sent && in.Data.Tag() != tree.Null && (!in.Unset || !s.zeroIsWritten) && in.Fault == "" {
		in.Fault = cmp.Or(r.enumFault(outer.unwrapped(), in.Data), r.enumFault(p, in.Data))
	}
	return in
}

// withoutMarshalers returns p, or if a marshaler decides its layout, a plan that says nothing.
func withoutMarshalers(p *plan) *plan {
	if p.unwrapped().read == shapeCustom {
		return anyValuePlan()
	}
	return p
}

// unwrap follows pointers, secrets and outputs to the type that holds the data. In what a
// marshaler wrote, the sample lets it follow interfaces and further marshalers too.
func (r *inputReader) unwrap(in *gotype.Input, s *inputSource, p *plan) (inner *plan, canBeNil bool) {
	for range maxHops {
		if canBeNil = canBeNil || p.nillable && in.Go == nil; p.nillable && s.sample.IsValid() && s.sample.IsNil() {
			s.sample = reflect.Value{}
		}
		shape, hasSample := p.read, s.sample.IsValid()
		if s.written {
			shape = p.write
		}
		switch {
		case shape == shapePointer:
			if p = p.elem; hasSample {
				s.sample = s.sample.Elem()
			}
		case shape == shapeSecret:
			if p, in.AlwaysSecret = p.elem, true; hasSample {
				contents, _ := cell.Of(as[any](s.sample))
				s.sample = contents.Load()
			}
		case shape == shapeOutput:
			in.Secret = in.Secret || r.outputIsSecret(*s, p)
			if p, canBeNil = p.elem, true; hasSample {
				s.sample = as[outputParts](s.sample).contents().Load()
			}
		case hasSample && (shape == shapeAny || shape == shapeInterface):
			s.sample = s.sample.Elem()
			p = r.plans.of(s.sample.Type())
		case hasSample && (shape == shapeCustom || shape == shapeText):
			if in.Go == nil {
				in.Go, in.Unset = comparablePointer(s.sample, s.given), s.sample.IsZero()
			}
			if shape == shapeText {
				return p, canBeNil
			}
			s.sample, p = r.replacement(s.sample, p)
		default:
			return p, canBeNil || shape == shapeValue && in.Go == nil
		}
	}
	return anyValuePlan(), true
}

// outputIsSecret reports whether an Output would be written as a secret, as it is if any part is.
func (r *inputReader) outputIsSecret(s inputSource, p *plan) bool {
	if s.given.Has(tree.HasSecret) || s.written || !p.elem.mayHoldMarks() {
		return s.given.Has(tree.HasSecret) || s.data.Has(tree.HasSecret)
	}
	return r.roundTrip(s.given, p).written.Has(tree.HasSecret)
}

// keepsSpelling reports whether decoding data of this kind and encoding it again changes nothing,
// apart from what happens to its parts.
func (p *plan) keepsSpelling(tag tree.Tag) bool {
	switch p.read {
	case shapeCustom, shapeText, shapeBytes, shapeJSONNumber:
		return false
	case shapeStruct:
		return tag == tree.Map
	case shapeInt, shapeUint:
		return p.write == p.read && !p.quoted && tag == tree.Number
	case shapeAsset, shapeArchive, shapeRef:
		return false
	}
	return p.write == p.read
}

// readData fills in the parts of a list or map, and says whether the data is the type's zero value.
func (r *inputReader) readData(in *gotype.Input, s inputSource, p *plan) {
	shape, data := p.read, in.Data
	if s.written {
		shape = p.write
	}
	isZero := false
	switch tag := data.Tag(); {
	case tag == tree.Map && shape == shapeStruct:
		in.Struct, in.Parts, in.HoldsReplacing = p.typ, r.fields(s, p), s.written && r.holdsReplacing(p)
		isZero = allUnset(in.Parts)
	case tag == tree.Map && shape == shapeMap:
		in.Parts = r.entries(s, p, nil)
		// Marks follow paths, so the mark under a key that gets another spelling would be lost.
		in.AlwaysSecret = in.AlwaysSecret || slices.ContainsFunc(in.Parts, func(entry gotype.Input) bool {
			return entry.Key != entry.GivenKey && entry.Given.Has(tree.HasSecret)
		})
	case tag == tree.List && (shape == shapeSlice || shape == shapeArray):
		in.Parts = r.items(s, p)
		isZero = shape == shapeArray && data.Len() == p.typ.Len() && allUnset(in.Parts)
	case tag == tree.Map || tag == tree.List:
		s.sample, in.MayReplace = reflect.Value{}, r.holdsReplacing(p)
		if untyped := (&plan{description: description{elem: anyValuePlan()}}); tag == tree.Map {
			in.Parts = r.entries(s, untyped, nil)
		} else {
			in.Parts = r.items(s, untyped)
		}
	default:
		isZero = shape <= shapeString && shape != shapeUnsupported && isZeroLeaf(data) && (s.written || p.zeroLeaf().Tag() == tag)
		in.MayReplace = shape > shapeBytes && shape <= shapeStruct && r.holdsReplacing(p)
	}
	if in.Go == nil {
		in.Unset = isZero || s.sample.IsValid() && s.sample.IsZero()
	}
	if given := s.given.Data(); given.Tag() != data.Tag() || data.Tag() == tree.List && given.Len() != data.Len() {
		// The marks cannot follow their paths, so they go to the whole.
		in.Secret = in.Secret || given.Has(tree.HasSecret)
	} else if s.inCustom && data.Tag() == tree.Map {
		addStrays(in)
	}
	if !s.written && shape == shapeStruct && p.write == shapeCustom {
		adoptSecrets(in, r.roundTrip(s.given, p).written)
	}
}

func allUnset(parts []gotype.Input) bool {
	return !slices.ContainsFunc(parts, func(part gotype.Input) bool { return !part.Unset || part.Exists })
}

// zeroLeaf is the zero value of a bool, number or string.
func (p *plan) zeroLeaf() tree.Node {
	switch p.read {
	case shapeBool:
		return tree.NewBool(false)
	case shapeString:
		return tree.NewString("")
	}
	return tree.NewNumber(0)
}

func isZeroLeaf(n tree.Node) bool {
	return n.Tag() == tree.Bool && !n.Bool() || n.Tag() == tree.Number && n.Float() == 0 || n.Tag() == tree.String && n.Len() == 0
}

// underKey returns the source of a field or an entry, without its sample.
func (s inputSource) underKey(key string) inputSource {
	part := inputSource{written: s.written, inCustom: s.inCustom}
	if given := s.given.Data(); given.Tag() == tree.Map {
		part.given, part.sent = given.Field(key)
	}
	part.data, _ = s.data.Data().Field(key)
	return part
}

func (r *inputReader) fields(s inputSource, p *plan) []gotype.Input {
	parts := make([]gotype.Input, len(p.fields))
	data := s.data.Data()
	for i := range p.fields {
		f, source := &p.fields[i], s.underKey(p.fields[i].key)
		if s.sample.IsValid() {
			source.sample, _ = f.in(s.sample)
		}
		source.zeroIsWritten = (s.zeroIsWritten || f.optional || r.settings.AllowMissing) && f.writesZero()
		part := r.read(source, f.plan)
		part.Key, part.GivenKey, part.Replaces, part.Set = f.key, f.key, f.replaces, f.set
		part.AlwaysSecret = part.AlwaysSecret || f.secret
		part.Exists = f.plan.read == shapeOutput && data.FieldIndex(f.key) >= 0
		parts[i] = part
	}
	for i := range p.fields {
		// An embedded pointer is set by any of its keys, and then its fields are written.
		if f := &p.fields[i]; f.behindPointer > 0 && f.writesZero() && groupPresent(data, p, f) {
			parts[i].Exists = true
		}
	}
	if p.extra == nil {
		return parts
	}
	if s.sample.IsValid() {
		s.sample, _ = p.extra.in(s.sample)
	}
	for _, part := range r.entries(s, p.extra.plan, p.fields) {
		part.Replaces = p.extra.replaces
		parts = append(parts, part)
	}
	return sortedByKey(parts)
}

// writesZero reports whether the field has a key when its value is zero.
func (f *field) writesZero() bool {
	return !f.plan.nillable && f.plan.write != shapeOutput && (!f.optional || !f.isUnset(reflect.Zero(f.plan.typ)))
}

// entries reads a map, or the extra keys of a struct whose fields are taken.
func (r *inputReader) entries(s inputSource, p *plan, taken []field) (parts []gotype.Input) {
	samples := map[string]reflect.Value{}
	if s.sample.IsValid() {
		for key, value := range s.sample.Seq2() {
			text, _ := formatKey(key) // It was written, so it has no fault.
			samples[text] = value
		}
	}
	for _, e := range s.data.Data().Entries() {
		if hasField(taken, e.Key()) {
			continue
		}
		source := s.underKey(e.Key())
		source.sample = samples[e.Key()]
		part := r.read(source, p.elem)
		part.Key, part.GivenKey, part.Exists, part.Unset = e.Key(), e.Key(), true, part.Data.Tag() == tree.Null
		if p.typ != nil && p.typ.Key() != stringType {
			r.readKey(&part, p.typ.Key())
		}
		parts = append(parts, part)
	}
	return sortedByKey(parts)
}

// readKey gives an entry the key that its Go map would write.
func (r *inputReader) readKey(entry *gotype.Input, keyType reflect.Type) {
	key := reflect.New(keyType).Elem()
	if parseKey(entry.GivenKey, key) != nil {
		return
	}
	if text, err := formatKey(key); err == nil {
		entry.Key = text
	}
	if fault := r.enumFault(r.plans.of(keyType), r.write(key, r.plans.of(keyType))); fault != "" {
		entry.Fault = "as a key, " + fault
	}
}

func (r *inputReader) items(s inputSource, p *plan) []gotype.Input {
	items, given := s.data.Data().Items(), s.given.Data().Items()
	parts := make([]gotype.Input, len(items))
	for i, item := range items {
		source := inputSource{data: item, written: s.written, inCustom: s.inCustom, zeroIsWritten: s.zeroIsWritten && !p.nillable}
		if len(given) == len(items) {
			source.given, source.sent = given[i], true
		}
		if s.sample.IsValid() && i < s.sample.Len() {
			source.sample = s.sample.Index(i)
		}
		parts[i] = r.read(source, p.elem)
		// An array that is absent has all its items too.
		parts[i].Exists = p.typ == nil || p.typ.Kind() != reflect.Array || p.typ.Len() != len(items)
	}
	return parts
}

func sortedByKey(parts []gotype.Input) []gotype.Input {
	slices.SortStableFunc(parts, func(a, b gotype.Input) int { return strings.Compare(a.Key, b.Key) })
	return parts
}

// comparablePointer returns a pointer to x, for Input.Go. It returns nil if comparing x would
// mislead: x may hold a function, or have lost an unknown of the value that it was made from.
func comparablePointer(x reflect.Value, given tree.Node) any {
	pointer := as[any](x)
	if given.Has(tree.HasUnknown|tree.HasRef) || !deep.Equal(pointer, pointer) {
		return nil
	}
	return pointer
}
