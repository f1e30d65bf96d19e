package codec

import (
	"encoding/json"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// JSONStrings reads a string as JSON text wherever the Go type needs a bool, a number,
// a list or a map. That is how the engine sends a provider's settings and a stack's
// config: "3", "true" or "{...}". The value keeps the string's marks.
//
// A Go string, a []byte, an interface, a [Value] and a type with an unmarshaler still
// get the string itself, so a token such as 12345 stays text.
func JSONStrings() Option { return func(s *settings.Settings) { s.JSONStrings = true } }

const mostExactDigits = 15

// readsJSON reports whether JSONStrings concerns the type.
func (p *plan) readsJSON() bool {
	switch p.unwrapped().read {
	case shapeBool, shapeInt, shapeUint, shapeFloat, shapeJSONNumber, shapeSlice, shapeArray, shapeMap, shapeStruct:
		return true
	}
	return false
}

// fromJSONString returns the value that a string spells, with the string's marks. Any
// other node, and a string that the Go type takes as it is, comes back unchanged.
func (r *goReader) fromJSONString(n tree.Node, p *plan) (result tree.Node, ok bool) {
	text, isText := n.Data().Text()
	if !isText || !p.readsJSON() {
		return n, true
	}
	// The digits of a long integer are read directly, since a double could round it.
	if target := p.unwrapped(); target.isInteger() && (target.quoted || len(text) > mostExactDigits) && target.fitsInteger(text) {
		return n, true
	}
	// encoding/json keeps numbers exact, but only protojson refuses repeated keys and bad text.
	var data any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if protojson.Unmarshal([]byte(text), new(structpb.Value)) != nil || decoder.Decode(&data) != nil {
		r.mismatch(p.unwrapped(), "a string that is not JSON")
		return n, false
	}
	b := tree.NewBuilder(0)
	defer b.Release()
	parsed, err := fromGo(b, data, &settings.Settings{MaxDepth: r.settings.MaxDepth, MaxSize: r.settings.MaxSize, ReadEnvelopes: true})
	if faults := Errors(err); len(faults) > 0 {
		r.add(faults[0].Err, "in the JSON text, "+faults[0].Detail)
		return n, false
	}
	if _, isText := parsed.Data().Text(); isText {
		r.mismatch(p.unwrapped(), "a string")
		return n, false
	}
	return tree.WithData(n, parsed), true
}

// ExpandJSON is for [gotype.Type].
func (p describedPlan) ExpandJSON(n tree.Node, s *settings.Settings) tree.Node {
	r := goReader{settings: s}
	n, _ = r.fromJSONString(n, p.plan) // What is not JSON stays, for decoding to report.
	data := n.Data()
	if !p.readsJSON() || data.Tag() != tree.List && data.Tag() != tree.Map {
		return n
	}
	return tree.WithData(n, tree.MapChildren(data, func(i int, child tree.Node) tree.Node {
		part, _ := p.Part(data.KeyAt(i))
		return part.ExpandJSON(child, s)
	}))
}
