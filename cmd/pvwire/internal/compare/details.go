package compare

import (
	"iter"
	"slices"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

// Details yields the changes from one value to another as people think of them. Unlike
// [Values] it takes an insertion in a list as one change, looks into strings that hold JSON,
// sees how secrets are nested, and goes into secrets if they are to be shown. Only changes
// at, below or around the pattern within are yielded.
func Details(p *render.Printer, before, after Masked, within codec.Path) iter.Seq[Detail] {
	return func(yield func(Detail) bool) {
		w := walker{printer: p, within: within.Steps(), yield: yield}
		w.compare(place{}, before, after)
	}
}

type walker struct {
	printer *render.Printer
	within  []codec.Step
	yield   func(Detail) bool
	count   int
	stopped bool
}

// place is where two values stand.
type place struct {
	path *trail
	// inText says that they are parts of the JSON in a string, and text is that string's path.
	inText bool
	text   *trail

	inSecret bool
	// dependencies are those that the values around them have, on either side.
	dependencies []resourceref.URN
}

func (w *walker) emit(at place, d Detail) {
	if d.Path = at.path.print(w.printer); at.inText {
		d.Path, d.InJSON = at.text.print(w.printer), d.Path
	}
	w.count++
	w.stopped = w.stopped || !w.yield(d)
}

// below returns the place of an item or field, and whether changes there are wanted.
func (w *walker) below(at place, step codec.Step) (place, bool) {
	depth := at.path.len()
	wanted := at.inText || depth >= len(w.within) || w.within[depth].Kind == codec.StepWildcard || w.within[depth] == step
	at.path = &trail{before: at.path, step: step, length: depth + 1}
	return at, wanted && !w.stopped
}

func (w *walker) compare(at place, a, b Masked) {
	if a.raw.Same(b.raw) {
		return
	}
	d := Detail{Nesting: !at.inSecret && nestingDiffers(a.raw, b.raw), before: a, after: b}
	tag := a.raw.Data().Tag()
	haveParts := a.showsParts() && b.showsParts() && tag == b.raw.Data().Tag()
	if !haveParts || !tag.IsPlainContainer() {
		d.What = at.difference(a.raw, b.raw)
		if d.What != codec.DataChanged || d.Nesting || !w.compareInsides(at, a, b, haveParts) {
			w.emitIfChanged(at, d)
		}
		return
	}
	if a.raw.Tag().IsWrapper() || b.raw.Tag().IsWrapper() {
		d.What = at.difference(marksOf(a.raw), marksOf(b.raw))
		w.emitIfChanged(at, d)
		at.inSecret = at.inSecret || a.raw.IsSecret() || b.raw.IsSecret()
		at.dependencies = slices.Concat(at.dependencies, a.Raw().Dependencies(), b.Raw().Dependencies())
	}
	if tag == inspect.List {
		w.compareLists(at, a, b)
	} else {
		w.compareMaps(at, a, b)
	}
}

func (w *walker) emitIfChanged(at place, d Detail) {
	if d.What != 0 || d.Nesting {
		w.emit(at, d)
	}
}

// marksOf returns a null with the secrecy and dependencies of a node.
func marksOf(n inspect.Node) inspect.Node { return n.WithData(inspect.Node{}) }

// difference sums up the ways in which two values differ.
func (at place) difference(a, b inspect.Node) (all codec.Difference) {
	x, y := a.Value(), b.Value()
	if len(at.dependencies) > 0 && len(x.AllDependencies())+len(y.AllDependencies()) > 0 {
		x, y = x.WithDependencies(at.dependencies...), y.WithDependencies(at.dependencies...)
	}
	for _, change := range Values(x, y) {
		if all |= change.What &^ addedOrRemoved; change.What&addedOrRemoved != 0 {
			all |= codec.DataChanged
		}
	}
	if at.inSecret {
		all &^= codec.SecrecyChanged
	}
	return all
}

const addedOrRemoved = codec.Added | codec.Removed

// compareInsides looks for the part that changed in two strings, assets, archives or
// references, and reports whether it found one.
func (w *walker) compareInsides(at place, a, b Masked, haveFields bool) bool {
	before := w.count
	if !haveFields {
		w.compareJSON(at, a, b)
		return w.count > before
	}
	compareField := func(key string) {
		// A side may have its contents left out, or no hash yet.
		if below, wanted := w.below(at, codec.Step{Key: key}); wanted && a.raw.Data().Has(key) && b.raw.Data().Has(key) {
			w.compare(below, a.field(key), b.field(key))
		}
	}
	for i := range a.raw.Data().Len() {
		if key := a.raw.Data().Key(i); key != sig.Key && key != "hash" {
			compareField(key)
		}
	}
	if w.count == before {
		compareField("hash")
	}
	return w.count > before
}

func (w *walker) compareMaps(at place, a, b Masked) {
	x, y := a.raw.Data(), b.raw.Data()
	for i, j := 0, 0; (i < x.Len() || j < y.Len()) && !w.stopped; {
		inOld := j == y.Len() || i < x.Len() && x.Key(i) <= y.Key(j)
		inNew := i == x.Len() || j < y.Len() && y.Key(j) <= x.Key(i)
		var key string
		if inOld {
			key, i = x.Key(i), i+1
		}
		if inNew {
			key, j = y.Key(j), j+1
		}
		switch below, wanted := w.below(at, codec.Step{Key: key}); {
		case !wanted:
		case inOld && inNew:
			w.compare(below, a.field(key), b.field(key))
		case inOld:
			w.oneSided(below, codec.Removed, a.field(key))
		default:
			w.oneSided(below, codec.Added, b.field(key))
		}
	}
}

func (w *walker) compareLists(at place, a, b Masked) {
	for i, j := range pairItems(a.raw.Data(), b.raw.Data()) {
		index := j
		if j == absent {
			index = i
		}
		switch below, wanted := w.below(at, codec.Step{Kind: codec.StepIndex, Index: index}); {
		case w.stopped:
			return
		case !wanted:
		case j == absent:
			w.oneSided(below, codec.Removed, a.item(i))
		case i == absent:
			w.oneSided(below, codec.Added, b.item(j))
		default:
			w.compare(below, a.item(i), b.item(j))
		}
	}
}

// oneSided reports a value that only one side has, or the parts of it that are wanted.
func (w *walker) oneSided(at place, what codec.Difference, m Masked) {
	data := m.raw.Data()
	if at.inText || at.path.len() >= len(w.within) || !m.showsParts() || !data.Tag().IsPlainContainer() {
		w.emit(at, Detail{What: what, before: m, after: m})
		return
	}
	for i := range data.Children() {
		step, part := codec.Step{Kind: codec.StepIndex, Index: i}, m.item(i)
		if data.Tag() == inspect.Map {
			step, part = codec.Step{Key: data.Key(i)}, m.field(data.Key(i))
		}
		if below, wanted := w.below(at, step); wanted {
			w.oneSided(below, what, part)
		}
	}
}
