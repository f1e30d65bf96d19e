package input

import (
	"fmt"
	"iter"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

// Side names the part of a resource that a bag is.
type Side string

// The sides. A bag that is on its way, such as a provider's request, has none.
const (
	Inputs  Side = "inputs"
	Outputs Side = "outputs"
	Trigger Side = "replacementTrigger"
	ID      Side = "id"
)

// Bag is one of the places in a file where property values sit. In a state file
// its path starts at its resource, and in any other at the top.
type Bag struct {
	lint.Bag
	Side Side
	// Copy is empty, or tells apart a state file's superseded and pending copies of a resource.
	Copy string
}

// Bags yields the file's bags in order, still sealed. If wanted is not nil, it picks
// the resources.
func (f *File) Bags(wanted func(resourceref.URN) bool) iter.Seq2[Bag, error] {
	if f.Form == State {
		return f.stateBags(wanted)
	}
	return func(yield func(Bag, error) bool) {
		for _, bag := range collectBags(f.Form, tree.Node(f.Root)) {
			if (wanted == nil || wanted(bag.Resource)) && !yield(bag, nil) {
				return
			}
		}
	}
}

// OpenBags is Bags for all resources, with the secrets opened if there is a key.
func (f *File) OpenBags() iter.Seq2[Bag, error] {
	return func(yield func(Bag, error) bool) {
		for bag, err := range f.Bags(nil) {
			if err == nil {
				bag.Value, err = f.Unseal(bag.Value)
				err = f.explainAt(bag, err)
			}
			if !yield(bag, err) || err != nil {
				return
			}
		}
	}
}

var sidePaths = map[Side]codec.Path{
	Inputs: codec.Path{}.Key(string(Inputs)), Outputs: codec.Path{}.Key(string(Outputs)),
	Trigger: codec.Path{}.Key(string(Trigger)), ID: codec.Path{}.Key(string(ID)),
}

func (f *File) stateBags(wanted func(resourceref.URN) bool) iter.Seq2[Bag, error] {
	return func(yield func(Bag, error) bool) {
		text, err := f.source.open(f.watch)
		if err != nil {
			yield(Bag{}, f.Explain(err))
			return
		}
		reader := state.NewReader(&plaintextWatcher{Reader: text, found: &f.hasPlaintext}, f.options()...)
		for next := range readAhead(reader, wanted) {
			if next.err != nil {
				yield(Bag{}, f.Explain(next.err))
				return
			}
			if !f.headerComplete {
				f.header.SecretsProvider = next.provider
			}
			if next.resource.Type == resourceref.StackReferenceType {
				next.resource.Outputs = f.opener.markBareSecrets(next.resource.Outputs, State)
			}
			if !yieldResource(next.resource, yield) {
				return
			}
		}
		if unfamiliar := reader.Header().UnfamiliarFeatures(); len(unfamiliar) > 0 && !f.headerComplete {
			f.opener.Warn(fmt.Sprintf("%s uses features that pvwire does not know: %q; its values were read all the same", f.Name, unfamiliar))
		}
		f.header, f.headerComplete = reader.Header(), true
	}
}

func yieldResource(r state.Resource, yield func(Bag, error) bool) bool {
	copyName := ""
	if r.Pending != "" {
		copyName = "pending: " + r.Pending
	} else if r.Delete {
		copyName = "superseded"
	}
	one := func(side Side, role lint.Role, v codec.Value) bool {
		return yield(Bag{lint.Bag{Resource: r.URN, Path: sidePaths[side], Value: v, Role: role}, side, copyName}, nil)
	}
	outputsRole := lint.Properties
	if r.IsStack() {
		outputsRole = lint.StackOutputs
	}
	return (r.ID == "" || one(ID, lint.Inputs, codec.String(r.ID))) &&
		one(Inputs, lint.Inputs, r.Inputs) && one(Outputs, outputsRole, r.Outputs) &&
		(tree.Node(r.ReplacementTrigger).Tag() == tree.Null || one(Trigger, lint.Inputs, r.ReplacementTrigger))
}
