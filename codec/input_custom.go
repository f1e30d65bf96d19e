package codec

import (
	"errors"
	"reflect"
	"slices"

	"github.com/pvwire/pvwire/internal/deep"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/tree"
)

// A type with marshalers has no layout that reflection could read, but the Go value that its
// marshaler returns has. So we decode the input, encode it again, and take the tags from that.
// The Go types that its unmarshaler decodes into have tags too, and those serve even if it fails.

// These two unknowns are told from all others by their addresses. They reach an unmarshaler as
// ordinary unknowns, and act when it passes them to [Value.Into].
var (
	// standIn decodes as the zero value of any type, so that the parts beside it can be read.
	standIn = tree.Clone(tree.NewUnknown())
	// probe makes Into fail with a probeAnswer.
	probe = tree.Clone(tree.NewUnknown())
)

// probeAnswer names the type that an unmarshaler tried to decode into.
type probeAnswer struct{ target *plan }

func (probeAnswer) Error() string { return ErrUnknown.Error() }
func (probeAnswer) Unwrap() error { return ErrUnknown }

// trip is the result of decoding a value and encoding it again.
type trip struct {
	// decoded is not valid if decoding failed.
	decoded reflect.Value
	err     error
	written tree.Node
	wrote   bool
}

func (r *inputReader) roundTrip(given tree.Node, p *plan) trip {
	return r.exactTrip(withStandIns(given), p)
}

func (r *inputReader) exactTrip(n tree.Node, p *plan) (t trip) {
	if n.Has(tree.HasUnknown) {
		// The unknowns are of our making, and so are the zero values that they become. A
		// marshaler that cannot cope with those must not bring the provider down.
		defer func() { _ = recover() }()
	}
	reader, x := goReader{settings: r.settings}, reflect.New(p.typ).Elem()
	reader.value(n, x, p, 0)
	if t.err = reader.err(); t.err == nil {
		t.decoded = x
		t.written, t.wrote = r.tryWrite(x, p)
	}
	return t
}

func (r *inputReader) tryWrite(x reflect.Value, p *plan) (tree.Node, bool) {
	b := tree.NewBuilder(0)
	defer b.Release()
	w := newGoWriter(b, r.settings)
	if n := w.value(x, p, 0); len(w.list) == 0 {
		return n, true
	}
	return tree.Node{}, false
}

// write returns null for a value that cannot be written.
func (r *inputReader) write(x reflect.Value, p *plan) tree.Node {
	n, _ := r.tryWrite(x, p)
	return n
}

// withStandIns takes off all marks, and puts standIn in place of each unknown.
func withStandIns(n tree.Node) tree.Node {
	switch n = tree.Strip(n, tree.HasOpenSecret|tree.HasOutput); {
	case n.Tag() == tree.Unknown:
		return standIn
	case n.Has(tree.HasUnknown):
		return tree.MapChildren(n, func(_ int, child tree.Node) tree.Node { return withStandIns(child) })
	}
	return n
}

// replacement returns what the marshaler or adapter of x writes in its place.
func (r *inputReader) replacement(x reflect.Value, p *plan) (reflect.Value, *plan) {
	var result any
	var err error
	if p.adaptedWrite {
		result, err = r.settings.Adapters[p.adapter].Encode(x)
	} else {
		result, err = as[Marshaler](x).MarshalProperty()
	}
	switch {
	case err != nil || result == nil:
		return reflect.Value{}, anyValuePlan()
	case p.adaptedWrite && reflect.TypeOf(result) == p.typ:
		return reflect.ValueOf(result), p.unadapted
	}
	return reflect.ValueOf(result), r.plans.of(reflect.TypeOf(result))
}

// firstTarget returns the first type that the unmarshaler of p decodes its whole value into, or nil.
func (r *inputReader) firstTarget(p *plan) *plan {
	target, found := r.firstTargets[p]
	if found || p.read != shapeCustom {
		return target
	}
	r.firstTargets[p] = nil // An unmarshaler may lead back to itself.
	if answer, answered := errors.AsType[probeAnswer](r.exactTrip(probe, p).err); answered {
		if target = answer.target.unwrapped(); target.read == shapeCustom {
			target = r.firstTarget(target)
		}
	}
	r.firstTargets[p] = target
	return target
}

// holdsReplacing reports whether any field in the type is tagged replaceOnChanges.
func (r *inputReader) holdsReplacing(p *plan) bool {
	if answer, found := r.replacing[p]; found {
		return answer
	}
	seen := map[*plan]bool{nil: true}
	var holds func(*plan) bool
	holds = func(p *plan) bool {
		if seen[p] {
			return false
		}
		seen[p] = true
		return p.reaches(func(part *plan) bool {
			return part.extra != nil && part.extra.replaces || slices.ContainsFunc(part.fields, func(f field) bool { return f.replaces }) ||
				holds(r.firstTarget(part))
		})
	}
	r.replacing[p] = holds(p)
	return r.replacing[p]
}

// convert reads a part whose type may write it otherwise than it was given.
func (r *inputReader) convert(in *gotype.Input, s inputSource, p *plan) {
	t, attempts := r.watchedTrip(s.given, p)
	given := s.given.Data()
	// Assets and references are compared by rules of their own.
	seen := gotype.Input{Data: given}
	if given.Tag() <= tree.Map || given.Tag() == tree.Bytes {
		seen = r.readConverted(s.given, p, t, attempts)
		if t.decoded.IsValid() {
			in.Go = comparablePointer(t.decoded, given)
		}
	}
	in.Data, in.Parts, in.Struct, in.MayReplace, in.Fault = seen.Data, seen.Parts, seen.Struct, seen.MayReplace, seen.Fault
	in.HoldsReplacing, in.AsDecoded, in.Unwritten = seen.HoldsReplacing, seen.AsDecoded, seen.Unwritten
	in.Secret, in.AlwaysSecret = in.Secret || seen.Secret, in.AlwaysSecret || seen.AlwaysSecret
	in.Unset = !given.Has(tree.HasUnknown) && r.isZero(t, given, p, s.zeroIsWritten)
}

// readConverted reads an input as its marshaler wrote it, or failing that as it was decoded.
func (r *inputReader) readConverted(given tree.Node, p *plan, t trip, attempts []attempt) gotype.Input {
	asDecoded := r.readAsDecoded(given, p, t, attempts)
	if !t.wrote {
		seen := asDecoded
		seen.AsDecoded, seen.Unwritten = &asDecoded, true
		return seen
	}
	seen := r.readAsWritten(given, p, t)
	if given.Has(tree.HasUnknown) && !anyPart(&seen, func(part *gotype.Input) bool { return part.Data.Tag() == tree.Unknown }) {
		// The unknown has no place in what was written. Only the unmarshaler's tags can say what it needs.
		seen.Data, seen.MayReplace = tree.NewUnknown(), r.holdsReplacing(p)
		seen.Unwritten = slices.ContainsFunc(attempts, func(a attempt) bool { return r.holdsReplacing(a.target) })
	}
	if p.read == shapeCustom {
		adopt(&seen, &asDecoded, trustSecrets|trustDiffTags)
		adopt(&asDecoded, &seen, trustSecrets|trustDiffTags|trustAbsentFields)
		seen.AsDecoded = &asDecoded
	}
	return seen
}

func (r *inputReader) readAsWritten(given tree.Node, p *plan, t trip) gotype.Input {
	seen := r.read(inputSource{given: given, sent: true, data: t.written, sample: t.decoded, written: true, inCustom: true}, p)
	placeSecrets(&seen)
	test := strayTest{reader: r, given: given, plan: p, outcome: t}
	eachStray(&seen, Path{}, func(parent, stray *gotype.Input, at Path) {
		// A stand-in may have chosen the wrong member of a union, whose tags miss this key.
		stray.AlwaysSecret = parent == &seen && given.Has(tree.HasUnknown)
		if !r.refusesExtraKeys {
			return
		}
		// A map may leave out entries for reasons of its own, unless it was read as a struct.
		first := r.firstTarget(p)
		if (parent.Struct != nil || parent == &seen && first != nil && first.read == shapeStruct) && test.isIgnored(stray, at) {
			stray.Fault = noSuchPropertyAmong(parent.Parts)
		}
	})
	return seen
}

func (r *inputReader) readAsDecoded(given tree.Node, p *plan, t trip, attempts []attempt) gotype.Input {
	if data := given.Data(); (data.Tag() == tree.Map || data.Tag() == tree.List) && data.Len() == 0 && r.firstTarget(p) != nil {
		// An empty list or map has no address that a watch could know.
		attempts = []attempt{{target: r.firstTarget(p), settings: r.settings, located: true}}
	}
	seen := r.readAttempts(given, attempts, t.decoded.IsValid())
	if !t.decoded.IsValid() {
		// The unmarshaler may have stopped before it came to the type whose tags cover a gap.
		hasGap := anyPart(&seen, func(part *gotype.Input) bool { return isGap(*part) && part.Given.Data().Tag() != tree.Null })
		seen.AlwaysSecret = seen.AlwaysSecret || p.read == shapeCustom && hasGap && len(seen.Parts) > 0
		seen.MayReplace = r.holdsReplacing(p)
	}
	test := strayTest{reader: r, given: given, plan: p, outcome: t}
	eachStray(&seen, Path{}, func(parent, stray *gotype.Input, at Path) {
		// As in readAsWritten, a stand-in may have chosen the wrong member.
		stray.AlwaysSecret = stray.AlwaysSecret || !t.wrote && given.Has(tree.HasUnknown)
		if stray.Given.Has(tree.HasUnknown) || !test.isIgnored(stray, at) {
			r.claim(stray)
		} else if r.refusesExtraKeys && parent.Struct != nil {
			stray.Fault = noSuchPropertyAmong(parent.Parts)
		}
	})
	return seen
}

// isZero reports whether an input is the zero value of its type, or what that is written as.
func (r *inputReader) isZero(t trip, given tree.Node, p *plan, zeroIsWritten bool) bool {
	zero := reflect.New(p.typ)
	if t.decoded.IsValid() && deep.Equal(as[any](t.decoded), zero.Interface()) {
		return true
	}
	// A marshaler need not cope with a zero value that it would never get.
	if !zeroIsWritten {
		return false
	}
	written := Value(r.write(zero.Elem(), p)).Reveal()
	return written.Equal(Value(withStandIns(given))) || t.wrote && written.Equal(Value(t.written).Reveal())
}

// placeSecrets makes the whole of a marshaler's value secret if a secret has another path in it
// than in the input, as when the marshaler renames keys or sorts items.
func placeSecrets(whole *gotype.Input) {
	var misplaced func(in *gotype.Input, inList bool) bool
	misplaced = func(in *gotype.Input, inList bool) bool {
		switch {
		case in.Stray:
			return in.Given.Has(tree.HasSecret)
		case in.Unset || in.Secret || isZeroLeaf(in.Data):
			return false
		case in.AlwaysSecret:
			return !in.Sent || inList && len(in.Parts) == 0 && in.Data.Tag() != tree.Unknown && !Value(in.Data).Equal(Value(withStandIns(in.Given)))
		}
		for i := range in.Parts {
			if misplaced(&in.Parts[i], inList || in.Data.Tag() == tree.List) {
				return true
			}
		}
		return false
	}
	whole.AlwaysSecret = whole.AlwaysSecret || misplaced(whole, false)
}

// adoptSecrets is for a struct that has a marshaler but is read by its own tags. It adds the
// secrets that the marshaler wrote.
func adoptSecrets(in *gotype.Input, written tree.Node) {
	if !written.Has(tree.HasSecret) {
		return
	}
	placed := !written.IsSecret() && written.Tag() == in.Data.Tag()
	for i, child := range written.Children() {
		at := i
		if written.Tag() == tree.Map {
			at = slices.IndexFunc(in.Parts, func(part gotype.Input) bool { return part.Key == written.KeyAt(i) })
		}
		if at >= 0 && at < len(in.Parts) {
			adoptSecrets(&in.Parts[at], child)
		} else if child.Has(tree.HasSecret) {
			placed = false
		}
	}
	in.AlwaysSecret = in.AlwaysSecret || !placed
}
