package codec

import (
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// A watch learns which Go types an unmarshaler decodes its input into. A Value has no room for a
// listener, so the unmarshaler gets a private copy of the input, and decoding recognises the parts
// of that copy by their addresses.
type watch struct {
	// parts holds the lists, maps and strings of the copy, by address. It does not change.
	parts map[any]watchedPart

	mu       sync.Mutex
	attempts []attempt
	// busy: an attempt is under way. The unmarshalers that it calls get watches of their own later.
	busy bool
}

type watchedPart struct {
	path Path
	node tree.Node
}

// attempt is one decoding that an unmarshaler asked for, as with [Value.Into].
type attempt struct {
	node     tree.Node
	target   *plan
	settings *settings.Settings
	failed   bool
	// If located, node is the part of the input at path, or a map that keeps some of that part's entries.
	path    Path
	located bool
	// edited: node has something that the input does not have in the same place.
	edited bool
}

var (
	// watches has each open watch as a key. openWatches counts them, which is quicker to ask.
	watches     sync.Map
	openWatches atomic.Int32
)

// watchedTrip is roundTrip, and also returns the attempts of the type's unmarshaler.
func (r *inputReader) watchedTrip(given tree.Node, p *plan) (trip, []attempt) {
	if p.read != shapeCustom {
		return r.roundTrip(given, p), nil
	}
	private, w := withStandIns(tree.Clone(given)), &watch{parts: map[any]watchedPart{}}
	w.add(private, Path{})
	watches.Store(w, nil)
	openWatches.Add(1)
	defer watches.Delete(w)
	defer openWatches.Add(-1)
	t := r.exactTrip(private, p)
	w.mu.Lock()
	defer w.mu.Unlock()
	return t, w.attempts
}

func (w *watch) add(n tree.Node, at Path) {
	for _, address := range addressesOf(n) {
		w.parts[address] = watchedPart{at, n}
	}
	for i, item := range n.Items() {
		w.add(item, at.Index(i))
	}
	if n.Tag() == tree.Map {
		for _, e := range n.Entries() {
			w.add(e.Value, at.Key(e.Key()))
		}
	}
}

// addressesOf returns pointers, so the collector cannot give their memory to another value. A map
// has those of its keys, which it keeps when a key is added or removed.
func addressesOf(n tree.Node) (addresses []any) {
	switch {
	case n.Tag() == tree.String && n.Len() > 0:
		return []any{reflect.ValueOf(n.Raw()).UnsafePointer()}
	case n.Tag() == tree.List && n.Len() > 0:
		return []any{&n.Items()[0]}
	}
	for _, e := range n.Entries() {
		if e.Key() != "" {
			addresses = append(addresses, reflect.ValueOf(e.Key()).UnsafePointer())
		}
	}
	return addresses
}

// origin returns a part of the input that n, or something in n, was made from.
func (w *watch) origin(n tree.Node) (watchedPart, bool) {
	for _, address := range addressesOf(n) {
		if part, found := w.parts[address]; found {
			return part, true
		}
	}
	for _, child := range n.Children() {
		if part, found := w.origin(child); found {
			return part, true
		}
	}
	return watchedPart{}, false
}

// compareWithOrigin works out an attempt's located and edited.
func compareWithOrigin(n, origin tree.Node) (located, edited bool) {
	if n.Tag() != tree.Map || origin.Tag() != tree.Map {
		return n.Same(origin), !n.Same(origin)
	}
	for _, e := range n.Entries() {
		value, found := origin.Field(e.Key())
		kept := found && value.Same(e.Value)
		located, edited = located || kept, edited || !kept
	}
	return located, edited
}

// noteAttempt tells the watch that n comes from, if there is one, that n is being decoded. The
// caller must call the result when that has ended.
func noteAttempt(n tree.Node, target *plan, s *settings.Settings) (end func(failed bool)) {
	for key := range watches.Range {
		w, _ := key.(*watch)
		part, found := w.origin(n)
		if !found {
			continue
		}
		w.mu.Lock()
		wasBusy := w.busy
		w.busy = true
		w.mu.Unlock()
		if wasBusy {
			break
		}
		located, edited := compareWithOrigin(n.Data(), part.node)
		return func(failed bool) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.attempts, w.busy = append(w.attempts, attempt{n, target, s, failed, part.path, located, edited}), false
		}
	}
	return func(bool) {}
}
