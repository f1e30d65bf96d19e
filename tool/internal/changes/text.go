package changes

import (
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// printableTexts returns two strings as they may be printed. ok is false for other values,
// and if the strings differ in or around a secret: the text that stands in its place on the
// other side is likely an older or newer secret.
func printableTexts(a, b Masked) (before, after string, ok bool) {
	before, isOld := a.Shown().AsString()
	after, isNew := b.Shown().AsString()
	if !isOld || !isNew || !a.hasCopy() && !b.hasCopy() {
		return before, after, isOld && isNew
	}
	if a.raw.Data().Text() == "" || b.raw.Data().Text() == "" {
		return "", "", false
	}
	return before, after, differingParts(before, after) == differingParts(a.raw.Data().Text(), b.raw.Data().Text())
}

// differingParts returns two texts without what they share at their starts and ends.
func differingParts(a, b string) [2]string {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return [2]string{a, b}
}

// compareJSON reports the changes between two strings that hold JSON, if both do.
func (w *walker) compareJSON(at place, a, b Masked) {
	before, after, ok := printableTexts(a, b)
	if !ok || at.inText {
		return
	}
	x, isOld := decodeJSON(before)
	y, isNew := decodeJSON(after)
	switch {
	case !isOld || !isNew:
	case x.Equal(y):
		w.emit(at, detail{what: codec.DataChanged, respelled: true, before: a, after: b})
	default:
		// Undoing the escapes may bring another copy of a secret to light.
		w.compare(place{inText: true, text: at.path}, Mask(w.masker, x), Mask(w.masker, y))
	}
}

// decodeJSON takes only a list or a map. It refuses what it cannot read exactly, such as
// a repeated key or a very large integer, so that such text is compared as text.
func decodeJSON(text string) (v codec.Value, ok bool) {
	if start := strings.TrimSpace(text); !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") || form.CheckSize([]byte(text)) != nil {
		return v, false
	}
	v, err := pvjson.Decode([]byte(text), pvjson.RPC)
	return v, err == nil && inspect.Of(v).Tag().IsPlainContainer() && !v.ContainsSecret()
}
