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
	// Data is what an apply sees. A secret envelope in it is a raw one, which the SDK
	// failed to take off. Its contents are hidden if the output held a secret.
	Data inspect.Node
}

// Receive returns the getOutput of a program in the language, for a payload on
// which it does not fail.
func (l Language) Receive(payload codec.Value) func(name string) Receipt {
	sent := inspect.Reveal(payload).Field("outputs")
	seen := inspect.Reveal(sent.Value().Reveal())
	switch l {
	case Node:
		seen, _ = takeOffOneLayer(asNodeReads(sent))
	case Python:
		seen = asPythonReads(seen)
	}
	// If the outputs are a raw envelope as a whole, Node looks among its fields.
	if seen.Tag() != inspect.Secret {
		seen = seen.Data()
	}
	listed, hasList := SecretNames(payload)
	return func(name string) Receipt {
		output := sent.Data().Field(name)
		heldSecret := sent.IsSecret() || sent.InSecret() || output.Value().ContainsSecret()
		receipt := Receipt{Secret: sent.Value().ContainsSecret(), Data: inspect.Of(seen.Field(name).Value())}
		switch {
		case l == Go:
			receipt.Secret = heldSecret
		case hasList:
			receipt.Secret = listed[name]
		}
		if heldSecret || listed[name] {
			receipt.Data = inspect.Of(secretAround(receipt.Data).Value()).Inner()
		}
		return receipt
	}
}

// asNodeReads moves each secret outward by one layer. Like Node's SDK, it wraps a
// secret's contents again without looking whether they came back wrapped.
func asNodeReads(n inspect.Node) inspect.Node {
	switch n.Tag() {
	case inspect.Unknown:
		return outsideGo(n)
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
	}
	return n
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

// asPythonReads drops the null entries of maps.
func asPythonReads(n inspect.Node) inspect.Node {
	switch n.Tag() {
	case inspect.Unknown:
		return outsideGo(n)
	case inspect.List, inspect.Map:
		return n.Rewrite(func(_ int, child inspect.Node) inspect.Node {
			if child.Tag() == inspect.Null {
				return inspect.Omit()
			}
			return asPythonReads(child)
		})
	}
	return n
}

// outsideGo reads a typed sentinel as a known string, as every SDK but Go's does.
func outsideGo(unknown inspect.Node) inspect.Node {
	if unknown.Sentinel() == sig.Unknown {
		return unknown
	}
	return inspect.Reveal(codec.String(unknown.Sentinel()))
}
