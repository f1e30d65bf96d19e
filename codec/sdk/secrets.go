package sdk

import (
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/internal/visit"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// LiftSecrets makes each property of a bag that holds a secret a secret as a
// whole, in exactly one layer, which is how SDKs hand properties to programs.
func LiftSecrets(bag codec.Value) (codec.Value, error) {
	if err := checkBag(bag); err != nil {
		return codec.Value{}, err
	}
	return codec.Value(tree.MapChildren(tree.Node(bag), func(_ int, n tree.Node) tree.Node { return lift(n) })), nil
}

func lift(n tree.Node) tree.Node {
	return tree.Wrap(tree.Strip(n, tree.HasOpenSecret), tree.Marks{Secret: n.Has(tree.HasSecret)})
}

// Repair is codec.ValueOf for plain Go data into which envelopes have leaked, such
// as the result of a Struct's AsMap or a value that a Node program passed on. A
// map with the signature key is read as the envelope it was, a sentinel as an
// unknown, and secrets inside secrets merge into one.
func Repair(data any, opts ...codec.Option) (codec.Value, error) {
	v, err := codec.ValueOf(data, with(opts, func(s *settings.Settings) { s.ReadEnvelopes = true })...)
	if err == nil && !settings.Of(opts).Lenient {
		err = v.Err()
	}
	if err != nil {
		return codec.Value{}, err
	}
	return visit.Rewrite(v, func(c *visit.Cursor, n tree.Node) (tree.Node, error) {
		if n.IsSecret() && !c.InSecret() {
			return lift(n), nil
		}
		return n, nil
	})
}

func checkBag(v codec.Value) error {
	if tree.Node(v).Tag() != tree.Map {
		return &codec.Error{Err: codec.ErrType, Detail: "a property bag is a map with no marks of its own, found " + v.Kind().String()}
	}
	return nil
}

// with returns the caller's options and then more, leaving the caller's slice alone.
func with(opts []codec.Option, more ...codec.Option) []codec.Option { return slices.Concat(opts, more) }
