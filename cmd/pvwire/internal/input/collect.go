package input

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

// bagCollector finds the bags in the forms that are read whole.
type bagCollector struct{ bags []Bag }

func collectBags(form Form, root tree.Node) []Bag {
	var c bagCollector
	switch form {
	case GRPCLog:
		c.grpcLog(root)
	case EventLog:
		for i, line := range root.Items() {
			for _, event := range []string{"resourcePreEvent", "resOutputsEvent", "resOpFailedEvent"} {
				c.step(codec.Path{}.Index(i).Key(event).Key("metadata"), at(line, event, "metadata"), "old", "new")
			}
		}
	case Preview:
		for i, step := range at(root, "steps").Items() {
			c.step(codec.Path{}.Key("steps").Index(i), step, "oldState", "newState")
		}
	case Plan:
		for _, e := range at(root, "resourcePlans").Entries() {
			c.resourcePlan(e.Key(), e.Value)
		}
	}
	if c.bags == nil {
		return []Bag{{Bag: lint.Bag{Value: codec.Value(root)}}}
	}
	return c.bags
}

// add takes the bag that keys lead to from a node, if it is there.
func (c *bagCollector) add(urn string, side Side, role lint.Role, path codec.Path, from tree.Node, keys ...string) {
	bag := at(from, keys...)
	if bag.Tag() == tree.Null {
		return
	}
	for _, key := range keys {
		path = path.Key(key)
	}
	if side == Outputs && resourceref.URN(urn).Type() == resourceref.StackType {
		role = lint.StackOutputs
	}
	c.bags = append(c.bags, Bag{Bag: lint.Bag{Resource: resourceref.URN(urn), Path: path, Value: codec.Value(bag), Role: role}, Side: side})
}

func (c *bagCollector) step(path codec.Path, step tree.Node, before, after string) {
	urn := step.TextField("urn")
	c.add(urn, "", lint.Inputs, path, step, before, "inputs")
	c.add(urn, "", lint.Properties, path, step, before, "outputs")
	c.add(urn, Inputs, lint.Inputs, path, step, after, "inputs")
	c.add(urn, Outputs, lint.Properties, path, step, after, "outputs")
}

func (c *bagCollector) resourcePlan(urn string, plan tree.Node) {
	path := codec.Path{}.Key("resourcePlans").Key(urn)
	for _, change := range []string{"adds", "updates"} {
		c.add(urn, "", lint.Inputs, path, plan, "goal", "inputDiff", change)
		if at(plan, "state").Tag() == tree.Null {
			c.add(urn, "", lint.Properties, path, plan, "goal", "outputDiff", change)
		}
	}
	c.add(urn, Inputs, lint.Inputs, path, plan, "goal", "checkedInputs")
	c.add(urn, Outputs, lint.Properties, path, plan, "state")
}
