package codec

import (
	"reflect"
	"slices"
	"sync"

	"github.com/pvwire/pvwire/internal/settings"
)

// planCache holds the plans for one sequence of adapted types. It is keyed on types
// alone, so a caller may make its options anew for every call.
type planCache struct {
	adapted []adaptedType
	plans   sync.Map // from reflect.Type to *plan
	longer  sync.Map // from adaptedType to the *planCache that has it as well
}

var unadaptedPlans planCache

func plansFor(s *settings.Settings) *planCache {
	if m := s.Model; m != nil && len(m.Adapters) == len(s.Adapters) {
		return plansOfModel(m)
	}
	return plansWith(s.Adapters)
}

func plansWith(adapters []settings.Adapter) *planCache {
	cache := &unadaptedPlans
	for _, adapter := range adapters {
		key := adaptedType{adapter.Type, adapter.Encode != nil, adapter.Decode != nil}
		next, found := cache.longer.Load(key)
		if !found {
			next, _ = cache.longer.LoadOrStore(key, &planCache{adapted: append(slices.Clip(cache.adapted), key)})
		}
		cache = next.(*planCache)
	}
	return cache
}

func (c *planCache) of(t reflect.Type) *plan {
	p, found := c.plans.Load(t)
	if !found {
		p, _ = c.plans.LoadOrStore(t, planner{c.adapted, map[planKey]*plan{}}.plan(t, false))
	}
	return p.(*plan)
}
