package monitor

import (
	"cmp"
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
	notes map[resourceref.URN]callbackNotes
}

type treeNode struct {
	kind     Kind
	children []string
	// providers holds the explicit providers that the resource and its children use, by package.
	providers map[string]resourceref.Ref
	// pkg is the option Package, which the resource's methods need too.
	pkg *Package
	// pending: the resource is a custom one that does not exist yet.
	pending bool
	// unconfigured matters for a provider: it has an unknown setting, so the engine does not call it.
	unconfigured bool
	order        order
}

// order names the resources that the engine creates before a resource, and deletes after it.
type order struct {
	parent resourceref.URN
	// dependencies may have a local component, beside the descendants that it stood for at the time.
	dependencies []string
}

// callbackNotes is what hooks and transforms need to know of a resource, and the engine does not
// tell them. Only a client that has such callbacks keeps notes.
type callbackNotes struct {
	// isOwn says that this client registers the resource, with a transform of the resource's own.
	// Only then are kind and providers set.
	isOwn     bool
	kind      Kind
	providers map[string]resourceref.Ref
	// isConstructing says that a remote component's provider has begun to register it.
	isConstructing bool
	// inputDependencies has the dependencies of each input.
	inputDependencies map[string][]string
	order             order
}

func (t *resourceTree) note(urn resourceref.URN, notes callbackNotes) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.notes == nil {
		t.notes = map[resourceref.URN]callbackNotes{}
	}
	t.notes[urn] = notes
}

func (t *resourceTree) notesOn(urn resourceref.URN) callbackNotes {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.notes[urn]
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

// isForeign reports whether someone else has registered the resource. The empty URN names none.
func (t *resourceTree) isForeign(urn resourceref.URN) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return urn != "" && t.nodes[urn] == nil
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
		providers[own], o.Provider = o.Provider, resourceref.Ref{}
	}
	o.Provider = cmp.Or(o.Provider, providers[o.Package.providerPackage(pkg)])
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

// implies reports whether a resource with that order comes after wanted, through any chain of the
// parents and dependencies that this client has seen.
func (t *resourceTree) implies(from order, wanted resourceref.URN) bool {
	missing := map[string]bool{}
	for _, urn := range t.expand([]string{string(wanted)}) {
		missing[urn] = true
	}
	seen := map[string]bool{}
	for waiting := []order{from}; len(waiting) > 0 && len(missing) > 0; waiting = waiting[1:] {
		// A local component may have gained descendants since then. Counting those would make the
		// answer depend on how fast other goroutines register them.
		if slices.Contains(waiting[0].dependencies, string(wanted)) {
			return true
		}
		for _, urn := range append([]string{string(waiting[0].parent)}, waiting[0].dependencies...) {
			if delete(missing, urn); !seen[urn] {
				seen[urn] = true
				waiting = append(waiting, t.notesOn(resourceref.URN(urn)).order, t.node(resourceref.URN(urn)).order)
			}
		}
	}
	return len(missing) == 0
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
