package stackref

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/sig"
)

// Receipt is what getOutput gives a program.
type Receipt struct {
	// Secret says whether the program's output is secret as a whole.
	Secret bool
	// Data is what an apply sees. It is null for None, nil and undefined, and unknown if
	// no apply runs. A secret envelope in it is a raw one, which the SDK failed to take
	// off. Its contents are hidden if the output held a secret.
	Data inspect.Node
	// Lost says why the output, or a part of it, arrives as nil with no error.
	Lost Obstacle
}

// Receive returns the getOutput of a program in the language during an update, for a
// payload on which it does not fail.
//
// The program is taken to import no package of a resource that an output refers to. Node
// and Python then get the resource's ID, or a component's URN, as a string.
func (l Language) Receive(payload codec.Value) func(name string) Receipt {
	return l.getOutput(payload, false)
}

// Preview is [Language.Receive] during a preview.
func (l Language) Preview(payload codec.Value) func(name string) Receipt {
	return l.getOutput(payload, true)
}

func (l Language) getOutput(payload codec.Value, preview bool) func(name string) Receipt {
	sent := inspect.Reveal(payload).Field("outputs")
	seen := l.read(sent)
	// If the outputs are a raw envelope as a whole, Node looks among its fields.
	if seen.Tag() != inspect.Secret {
		seen = seen.Data()
	}
	// Node and Python hold all the outputs in one Output, which one unknown makes unknown.
	_, anyLost := find(sent, l.Loses)
	allUnknown := preview && l != Go && anyLost != ""
	listed, hasList := SecretNames(payload)
	if _, lost := find(inspect.Of(payload).Field("secretOutputNames"), l.Loses); preview && lost != "" {
		hasList = false
	}
	return func(name string) Receipt {
		output := sent.Data().Field(name)
		heldSecret := sent.IsSecret() || sent.InSecret() || output.Value().ContainsSecret()
		receipt := Receipt{Secret: sent.Value().ContainsSecret(), Data: inspect.Of(seen.Field(name).Value())}
		_, receipt.Lost = find(output, l.Loses)
		if _, dropped := find(output, l.cannotBuild); l == Go && dropped != "" {
			receipt.Data, receipt.Lost = inspect.Node{}, dropped
		}
		switch {
		case l == Go:
			receipt.Secret = heldSecret && receipt.Data.Tag() != inspect.Null
		case hasList:
			receipt.Secret = listed[name]
		}
		switch {
		case allUnknown, preview && l == Go && !sent.Data().Has(name):
			receipt.Data, receipt.Lost = unknown, ""
		case heldSecret || listed[name]:
			receipt.Data = inspect.Of(secretAround(receipt.Data).Value()).Inner()
		}
		return receipt
	}
}

var unknown = inspect.Of(codec.Unknown())

// read returns all the outputs as the SDK hands them on in an update.
func (l Language) read(outputs inspect.Node) inspect.Node {
	if l != Node {
		return l.unwrapped(outputs)
	}
	seen, _ := takeOffOneLayer(asNodeReads(outputs))
	return seen
}

// asNodeReads moves each secret outward by one layer. Like Node's SDK, it wraps a
// secret's contents again without looking whether they came back wrapped.
func asNodeReads(n inspect.Node) inspect.Node {
	switch n.Tag() {
	case inspect.Secret:
		return secretAround(asNodeReads(n.Inner()))
	case inspect.List, inspect.Map:
		hadSecret := false
		n = n.Rewrite(func(_ int, child inspect.Node) inspect.Node {
			child, wasSecret := takeOffOneLayer(asNodeReads(child))
			hadSecret = hadSecret || wasSecret
			return child
		})
		if hadSecret {
			return secretAround(n)
		}
		return n
	}
	return nullIfUnknown(Node.leaf(n))
}

func secretAround(n inspect.Node) inspect.Node {
	return inspect.NewMap(map[string]inspect.Node{sig.Key: inspect.Of(codec.String(sig.Secret)), "value": n}).Reveal()
}

func takeOffOneLayer(n inspect.Node) (inspect.Node, bool) {
	if n.Tag() == inspect.Secret {
		return n.Inner(), true
	}
	return n, false
}

// unwrapped takes off every layer of secrecy, as Python and Go do. Python also drops each
// null from its map, unless it was a secret one.
func (l Language) unwrapped(n inspect.Node) inspect.Node {
	if n = n.Data(); !n.Tag().IsPlainContainer() {
		return nullIfUnknown(l.leaf(n))
	}
	n = n.Rewrite(func(_ int, child inspect.Node) inspect.Node {
		seen := l.unwrapped(child)
		if l == Python && seen.Tag() == inspect.Null && !child.IsSecret() {
			return inspect.Omit()
		}
		return seen
	})
	if l == Python {
		return withPythonNames(n)
	}
	return n
}

// withPythonNames renames the one key that Python's StackReference translates, which it
// does at any depth.
func withPythonNames(n inspect.Node) inspect.Node {
	const sentAs, seenAs = "secretOutputNames", "secret_output_names"
	if !n.Has(sentAs) {
		return n
	}
	fields := map[string]inspect.Node{}
	for i, field := range n.Children() {
		fields[n.Key(i)] = field
	}
	fields[seenAs] = fields[sentAs]
	delete(fields, sentAs)
	return inspect.NewMap(fields).Reveal()
}

// leaf returns what the SDK makes of a revealed unknown or reference, and any other node as it is.
func (l Language) leaf(n inspect.Node) inspect.Node {
	switch id := n.Field("id"); {
	case l == Go:
	case n.Tag() == inspect.Unknown && n.Sentinel() != sig.Unknown:
		// Only Go knows the typed sentinels.
		return inspect.Reveal(codec.String(n.Sentinel()))
	case n.Tag() != inspect.Ref:
	case id.Tag() == inspect.Unknown || id.Text() != "":
		return l.leaf(id)
	case l == Python && n.Has("id"):
		return unknown
	default:
		return n.Field("urn")
	}
	return n
}

func nullIfUnknown(n inspect.Node) inspect.Node {
	if n.Tag() == inspect.Unknown {
		return inspect.Node{}
	}
	return n
}
