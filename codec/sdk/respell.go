package sdk

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/internal/visit"
	"github.com/pvwire/pvwire/internal/tree"
)

// UpgradeToOutputs spells every secret and unknown as an output value, for a peer
// that prefers them. The meaning stays the same.
func UpgradeToOutputs(v codec.Value) codec.Value {
	return rewriteAll(v, func(c *visit.Cursor, n tree.Node) (tree.Node, error) {
		data, marks := n.Data(), n.Marks()
		if data.Tag() >= tree.Sealed || !marks.Secret && data.Tag() != tree.Unknown || c.InSecret() {
			return n, nil
		}
		return tree.NewOutput(tree.Strip(data, tree.HasOpenSecret), marks), nil
	})
}

// SkipNulls removes the null entries of maps at every depth. Lists keep theirs.
// A null that is itself secret or an output stays, because its marks say something.
func SkipNulls(v codec.Value) codec.Value {
	return rewriteAll(v, func(_ *visit.Cursor, n tree.Node) (tree.Node, error) {
		if n.Tag() == tree.Null {
			return n, codec.Omit
		}
		return n, nil
	})
}

func rewriteAll(v codec.Value, f func(*visit.Cursor, tree.Node) (tree.Node, error)) codec.Value {
	result, _ := visit.Rewrite(v, f) // f has no error but Omit.
	return result
}
