package codec

import (
	"github.com/pvwire/pvwire/internal/deep"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/tree"
)

// addStrays adds a part for each key of the given map that has none.
func addStrays(in *gotype.Input) {
	taken := map[string]bool{}
	for _, part := range in.Parts {
		taken[part.GivenKey] = true
	}
	for _, e := range in.Given.Data().Entries() {
		if !taken[e.Key()] {
			in.Parts = append(in.Parts, gotype.Input{Given: e.Value, Sent: true, Key: e.Key(), GivenKey: e.Key(), Unset: true, Stray: true})
		}
	}
	sortedByKey(in.Parts)
}

// eachStray visits the stray keys at any depth, except those that an inner unmarshaler has judged.
func eachStray(in *gotype.Input, at Path, visit func(parent, stray *gotype.Input, at Path)) {
	for i := range in.Parts {
		switch part := &in.Parts[i]; {
		case part.Stray:
			visit(in, part, at.with(stepToPart(in, i)))
		case part.AsDecoded == nil && len(part.Parts) > 0:
			eachStray(part, at.with(stepToPart(in, i)), visit)
		}
	}
}

// strayTest finds out whether an unmarshaler reads a key for which no field is known, such as an
// old name of a field.
type strayTest struct {
	reader  *inputReader
	given   tree.Node
	plan    *plan
	outcome trip
	// tried counts the keys, since each takes a decoding of the whole.
	tried int
}

// isIgnored reports whether the value of a stray key is shown to make no difference.
func (s *strayTest) isIgnored(stray *gotype.Input, at Path) bool {
	if s.tried++; s.tried > maxFaults || !s.outcome.decoded.IsValid() {
		return false
	}
	// An unmarshaler that overlooks errors takes an unknown for a zero value, so a second value is tried.
	for _, other := range []tree.Node{tree.NewUnknown(), otherLeaf(stray.Given.Data())} {
		changed, err := Value(withStandIns(s.given)).Set(at, Value(other))
		if err != nil || !s.reader.exactTrip(changed.node(), s.plan).sameAs(s.outcome) {
			return false
		}
	}
	return true
}

// otherLeaf returns a value that differs from n, and is of the same kind if n is a bool or a number.
func otherLeaf(n tree.Node) tree.Node {
	switch n.Tag() {
	case tree.Bool:
		return tree.NewBool(!n.Bool())
	case tree.Number:
		return tree.NewNumber(n.Float() + 1)
	}
	text, _ := n.Text()
	return tree.NewString(text + "x")
}

// sameAs compares a trip with one that decoded.
func (t trip) sameAs(other trip) bool {
	if t.wrote && other.wrote {
		return Value(t.written).Equal(Value(other.written))
	}
	return t.decoded.IsValid() && deep.Equal(as[any](t.decoded), as[any](other.decoded))
}

func noSuchPropertyAmong(parts []gotype.Input) string {
	var keys []string
	for _, part := range parts {
		if !part.Stray {
			keys = append(keys, part.Key)
		}
	}
	return noSuchProperty(keys)
}
