package monitor

import (
	"maps"
	"slices"
	"sync"

	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/resourceref"
)

// resourceTree is what a client knows of the resources that it has registered or read.
type resourceTree struct {
	mu sync.RWMutex
	// root is the parent of the resources that name none.
	root  resourceref.URN
	nodes map[resourceref.URN]*treeNode
}

type treeNode struct {
	kind     Kind
	children []string
	// providers holds the explicit providers that the resource and its children use, by package.
	providers map[string]resourceref.Ref
	// pending: the resource is a custom one that does not exist yet.
	pending bool
	// unknownInputs matters for a provider, which the engine then does not call.
	unknownInputs bool
}

func (t *resourceTree) add(urn, parent resourceref.URN, node treeNode) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.nodes == nil {
		t.nodes = map[resourceref.URN]*treeNode{}
	}
	if t.nodes[urn] = &node; t.nodes[parent] != nil {
		t.nodes[parent].children = append(t.nodes[parent].children, string(urn))
	}
}

func (t *resourceTree) setRoot(urn resourceref.URN) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.root = urn
}

// node returns the zero node for a resource that someone else has registered.
func (t *resourceTree) node(urn resourceref.URN) treeNode {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if node := t.nodes[urn]; node != nil {
		return *node
	}
	return treeNode{}
}

// inherit fills in what options take from further up: the root as the parent, and the
// parent's providers. pkg is the package of the resource or function.
func (t *resourceTree) inherit(o Options, pkg string) Options {
	t.mu.RLock()
	if o.Parent == "" {
		o.Parent = t.root
	}
	t.mu.RUnlock()
	providers := map[string]resourceref.Ref{}
	maps.Copy(providers, t.node(o.Parent).providers)
	maps.Copy(providers, o.Providers)
	if own, isProvider := o.Provider.URN.Type().ProviderPackage(); isProvider {
		providers[own] = o.Provider
	} else if o.Provider == (resourceref.Ref{}) {
		o.Provider = providers[pkg]
	}
	o.Providers = providers
	return o
}

// expand returns the resources that the engine must wait for, sorted. A component of this
// program is never created, so it stands for its descendants.
func (t *resourceTree) expand(urns []string) []string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	expanded := make([]string, 0, len(urns))
	var opened map[*treeNode]bool
	for waiting := slices.Clip(urns); len(waiting) > 0; waiting = waiting[1:] {
		node := t.nodes[resourceref.URN(waiting[0])]
		if node == nil || node.kind != Component {
			expanded = append(expanded, waiting[0])
		}
		if node != nil && node.kind != Custom && !opened[node] {
			if opened == nil {
				opened = map[*treeNode]bool{}
			}
			opened[node], waiting = true, append(waiting, node.children...)
		}
	}
	slices.Sort(expanded)
	return slices.Compact(expanded)
}

// dependencies expands the lists of all properties, and any more, into one.
func (t *resourceTree) dependencies(lists map[string][]string, more ...resourceref.URN) []string {
	unique := map[string]bool{}
	for _, urns := range lists {
		for _, urn := range urns {
			unique[urn] = true
		}
	}
	return t.expand(slices.AppendSeq(convert.All[string](more), maps.Keys(unique)))
}
