package sdk

import (
	"cmp"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/internal/visit"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

// Portable respells a value so that the Node, Python and Go SDKs all read it
// correctly. Every unknown becomes the one common sentinel, a secret unknown
// becomes a secret output, stacked envelopes merge, no secret holds another, and
// assets and references get their plainest form.
//
// The result is Equal to v, with one exception: an output that holds a secret
// becomes secret as a whole, since Node would show the inner envelope as data.
//
// It is an error where no spelling serves: a byte string, an empty text asset, an
// asset or archive with no contents, and a reference with an invalid URN or version,
// or with a type of two parts. If the peer lacks a feature, call [Downgrade] afterwards.
func Portable(v codec.Value) (codec.Value, error) {
	if err := v.Err(); err != nil {
		return codec.Value{}, err
	}
	return visit.Rewrite(v, portablePart)
}

func portablePart(c *visit.Cursor, n tree.Node) (tree.Node, error) {
	data, marks := n.Data(), n.Marks()
	problem := ""
	switch data.Tag() {
	case tree.Null:
		data = tree.Node{}
	case tree.Unknown:
		data = tree.NewUnknown()
	case tree.Asset, tree.Archive:
		if data = tree.NewMember(data.Member()); unreadable(data) != "" {
			problem = unreadable(data) + "; use a file"
		}
	case tree.Ref:
		data = tree.NewRef(data.Ref())
		if _, err := resourceref.ParseURN(string(data.Ref().URN)); err != nil {
			problem = "no SDK can look up a reference whose URN is invalid"
		}
		problem = cmp.Or(unreadable(data), problem)
	case tree.Sealed:
		return n, c.Error(codec.ErrSealed, "the secret is still encrypted")
	}
	if data.Tag() > tree.Map && problem == "" {
		var plain bool
		if data, plain = withoutByteStrings(data); !plain {
			problem = "Node and Python fail on byte strings, and " + byteStringDetail
		}
	}
	if problem != "" {
		return n, c.Error(codec.ErrMalformed, problem)
	}
	marks.Secret = !c.InSecret() && (marks.Secret || marks.HasDeps() && data.Has(tree.HasSecret))
	if marks.Secret && data.Tag() == tree.Unknown {
		return tree.NewOutput(data, marks), nil
	}
	return tree.Wrap(data, marks), nil
}

// unreadable says which SDK cannot read an asset, archive or reference, or returns "".
func unreadable(data tree.Node) string {
	n := inspect.Of(codec.Value(data))
	for _, language := range stackref.Languages() {
		obstacle := cmp.Or(language.Refuses(n), language.Loses(n))
		// An ID that is not known yet is in order.
		if obstacle != "" && obstacle != stackref.UnknownValue {
			return string(language) + " fails on " + string(obstacle)
		}
	}
	return ""
}
