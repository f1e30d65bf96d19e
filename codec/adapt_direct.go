package codec

import (
	"reflect"

	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// These functions try the routes of package direct. A route reports no errors. It declines, and
// the general code then does the same work, so that the rules and messages stand in one place.

// plansOfModel saves looking up each of a model's adapters in every call.
func plansOfModel(m *settings.Model) *planCache {
	cache, found := m.Plans.Load().(*planCache)
	if !found {
		cache = plansWith(m.Adapters)
		m.Plans.Store(cache)
	}
	return cache
}

func (w *goWriter) direct(v reflect.Value, p *plan) (tree.Node, bool) {
	route := w.settings.Model.Route(p.typ)
	if route == nil || w.routeDeclined || w.stopped() || w.settings.ReadEnvelopes {
		return tree.Node{}, false
	}
	n, left, ok := route.Write(w.Builder, v, w.settings.MaxDepth-w.level, w.room)
	if w.routeDeclined = !ok; ok {
		w.room = left
	}
	return n, ok
}

// direct fills a map, slice or struct. A route takes the parts as they are, so it is not tried
// where the options or the Go types around dst would take marks off them, or act on an unknown.
func (r *goReader) direct(n tree.Node, dst reflect.Value, p *plan) bool {
	route := r.settings.Model.Route(p.typ)
	if route == nil || r.admitsSecret() && n.Has(tree.HasOpenSecret) || r.admitsDeps() && n.Has(tree.HasOutput) ||
		r.inOutput && n.Has(tree.HasUnknown) {
		return false
	}
	return route.Read(n, dst)
}
