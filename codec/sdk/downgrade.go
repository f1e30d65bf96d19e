package sdk

import (
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/internal/visit"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// DropUnknowns lets [Downgrade] drop the unknowns that a peer does not accept. A
// map loses the entry and a list gets a null, so the peer cannot tell them from
// absent values.
func DropUnknowns() codec.Option { return func(s *settings.Settings) { s.DropUnknowns = true } }

// Downgrade rewrites a value so that it holds only what the peer accepts.
//
//	the peer lacks  the value gets
//	OutputValues    each output's own value, secret if it was; dependencies are lost
//	References      the ID, an unknown for an unknown ID, or a component's URN
//	ByteStrings     an error, unless the text can travel plainly
//	Secrets         an error, unless codec.RevealSecrets is given
//	Unknowns        an error, unless DropUnknowns is given
func Downgrade(v codec.Value, peer Features, opts ...codec.Option) (codec.Value, error) {
	if err := v.Err(); err != nil {
		return codec.Value{}, err
	}
	s, n := settings.Of(opts), tree.Node(v)
	if !peer.Has(OutputValues) {
		n = tree.Strip(n, tree.HasOutput)
	}
	if !peer.Has(Secrets) && s.RevealSecrets {
		n = tree.Strip(n, tree.HasOpenSecret)
	}
	// Today's engine accepts everything, which spares a walk of the whole value.
	if peer.With(Secrets, References, ByteStrings, Unknowns) == peer {
		return codec.Value(n), nil
	}
	return visit.Rewrite(codec.Value(n), downgrader{peer, s.DropUnknowns}.part)
}

// Encode is codec.Encode for one peer: it downgrades the bag on the way.
func Encode(bag any, peer Features, opts ...codec.Option) (*structpb.Struct, error) {
	v, err := codec.ValueOf(bag, opts...)
	if err == nil {
		v, err = Downgrade(v, peer, opts...)
	}
	if err != nil {
		return nil, err
	}
	return codec.Encode(v, opts...)
}

type downgrader struct {
	peer         Features
	dropUnknowns bool
}

func (d downgrader) part(c *visit.Cursor, n tree.Node) (tree.Node, error) {
	data := n.Data()
	if data.Tag() == tree.Ref && !d.peer.Has(References) {
		data = idOrURN(data)
	}
	unknownID := data.Tag() == tree.Ref && data.Ref().IDUnknown
	switch {
	case d.peer.Has(Unknowns) || data.Tag() != tree.Unknown && !unknownID:
	case !d.dropUnknowns:
		return n, c.Error(codec.ErrUnknown, "the peer accepts no unknown value or ID; the option DropUnknowns drops it")
	case unknownID:
		// With the sentinel, a reader that drops unknowns would see a component.
		data = withField(data, "id", tree.NewString(""))
	default:
		return n, codec.Omit
	}
	if !d.peer.Has(Secrets) && n.Has(tree.HasSecret) {
		return n, c.Error(codec.ErrSecret, "the peer does not accept secrets; the option RevealSecrets sends them as plain values")
	}
	if !d.peer.Has(ByteStrings) && data.Tag() > tree.Map {
		var ok bool
		if data, ok = withoutByteStrings(data); !ok {
			return n, c.Error(codec.ErrMalformed, "the peer does not accept byte strings, and "+byteStringDetail)
		}
	}
	return tree.WithData(n, data), nil
}

const byteStringDetail = "this text is not UTF-8 or equals a sentinel; encode it, as base64 for example"

func idOrURN(n tree.Node) tree.Node {
	switch ref := n.Ref(); {
	case ref.IDUnknown:
		return tree.NewUnknown()
	case ref.IsComponent():
		return tree.NewString(string(ref.URN))
	default:
		return tree.NewString(ref.ID)
	}
}

func withField(envelope tree.Node, key string, value tree.Node) tree.Node {
	return tree.MapChildren(envelope, func(i int, field tree.Node) tree.Node {
		if envelope.Entries()[i].Key() == key {
			return value
		}
		return field
	})
}

// withoutByteStrings spells plainly each byte string in an envelope, if it can.
func withoutByteStrings(n tree.Node) (result tree.Node, ok bool) {
	if text, isText := n.Text(); isText {
		result = tree.NewString(text)
		return result, result.Tag() == tree.String
	}
	if ok = true; n.Tag() < tree.List {
		return n, true
	}
	result = tree.MapChildren(n, func(_ int, child tree.Node) tree.Node {
		child, plain := withoutByteStrings(child)
		ok = ok && plain
		return child
	})
	return result, ok
}
