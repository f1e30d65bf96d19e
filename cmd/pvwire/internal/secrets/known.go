package secrets

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

// Known is what the finder has learned. It hides the secrets that stand outside their
// envelopes: by their place, by their content, and by a mark inside a string.
type Known struct {
	texts  textSet
	places places
	bare   bareValues
	// paths has the property paths that name keys inside secrets, and what they are masked to.
	paths map[string]string
	// harmless has hashes of recent short texts that held no secret, with the number of
	// secrets that were known. Most keys, and many strings, come again and again.
	harmless [1 << 14]uint64
	long     longTexts
	// sought is the text that find looks for, if any.
	sought *target
	// guardedValues says that values went through [Known.Value] on their way out.
	guardedValues bool
}

// search returns the stretches of a text that have to be hidden.
func (k *Known) search(text string) []span {
	shortest := min(len(sig.Key), shortestPrivateKey)
	switch {
	case k.texts.full && len(text) >= startSize:
		return []span{{end: len(text), cause: unsearched}}
	case k.texts.filter != nil:
		shortest = min(shortest, k.texts.shortest)
	}
	if len(text) < shortest {
		return nil
	}
	return target{k.find, shortest}.in(text)
}

func (k *Known) find(text []byte, found []span) []span {
	return findPrivateKeys(text, findEnvelopes(text, k.texts.find(text, found)))
}

// masked returns text with one mask in place of each group of spans that overlap.
func masked(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var result strings.Builder
	done := 0
	for i, s := range spans {
		if s.start >= done || i == 0 {
			result.WriteString(text[done:s.start])
			result.WriteString(secret.Mask)
		}
		done = max(done, s.end)
	}
	return result.String() + text[done:]
}

// Copies returns text with the mask in place of each secret in it, however that is encoded.
// Text that holds an envelope is masked as a whole.
func (k *Known) Copies(text string) string {
	const long, mostKept = 256, 1 << 20
	if path, isKnown := k.paths[text]; isKnown {
		return k.copies(path)
	}
	switch {
	case len(text) < startSize && k.sought == nil:
		return text
	case len(text) > mostKept:
		return k.copies(text)
	case len(text) < long:
		hash := mix(hashOf(text), uint64(len(k.texts.origins)))
		slot := &k.harmless[hash%uint64(len(k.harmless))]
		if *slot == hash {
			return text
		}
		result := k.copies(text)
		if result == text {
			*slot = hash
		}
		return result
	}
	if k.long.known != len(k.texts.origins) || k.long.size > mostKept || k.long.masked == nil {
		k.long = longTexts{masked: map[string]string{}, known: len(k.texts.origins)}
	}
	result, isKept := k.long.masked[text]
	if !isKept {
		text = strings.Clone(text)
		result = k.copies(text)
		k.long.masked[text], k.long.size = result, k.long.size+len(text)
	}
	return result
}

// longTexts keeps what recent long texts are masked to. A long key is in the path of every
// value below it, and a log has each document many times.
type longTexts struct {
	masked map[string]string
	// size is that of the texts, and known is how many secrets were known for them.
	size, known int
}

func (k *Known) copies(text string) string {
	spans := k.search(text)
	if k.sought != nil {
		spans = append(spans, k.sought.spans(text)...)
	}
	return masked(text, spans)
}

// Text is [Known.Value] for a string.
func (k *Known) Text(text string) string {
	n := inspect.Of(codec.String(text))
	if why := k.Bare("", n); why != NoReason {
		return k.Masked(n, why).Text()
	}
	return k.Copies(text)
}

// Key is Copies for the i-th key of a map. A masked key gets that number, to stay unique.
func (k *Known) Key(key string, i int) string {
	if masked := k.Copies(key); masked != key {
		return strings.ToValidUTF8(masked, "?") + "#" + strconv.Itoa(i+1)
	}
	return key
}

// Path applies Copies to each key of a path.
func (k *Known) Path(path codec.Path) codec.Path {
	steps, changed := path.Steps(), false
	for i, step := range steps {
		steps[i].Key = k.Copies(step.Key)
		changed = changed || steps[i].Key != step.Key
	}
	if !changed {
		return path
	}
	return codec.PathOf(steps...)
}

// Value masks all that is secret in a value, and not in an envelope that says so. If there
// is nothing to mask, the result is the same node.
func (k *Known) Value(v codec.Value) codec.Value {
	k.guardedValues = true
	return k.Hide("", inspect.Of(v), k.Masked).Value()
}

// Masked returns the text that is printed for a bare value. A variable keeps its name.
func (k *Known) Masked(n inspect.Node, why Reason) inspect.Node {
	if name, _, hasName := strings.Cut(n.Text(), "="); why == Variable && hasName && variableName.MatchString(name) {
		return inspect.Of(codec.String(k.Copies(name) + "=" + secret.Mask))
	}
	return inspect.Of(codec.String(secret.Mask))
}

// Hide is Value for a node that stands under a key. replace says what becomes of a value
// that is hidden as a whole.
func (k *Known) Hide(key string, n inspect.Node, replace func(inspect.Node, Reason) inspect.Node) inspect.Node {
	if n.IsSecret() {
		return k.dependencies(n.Reveal())
	}
	if why := k.Bare(key, n); why != NoReason {
		return replace(n, why)
	}
	tag := n.Tag()
	switch tag {
	case inspect.String, inspect.Bytes:
		if text, masked := n.Text(), k.Copies(n.Text()); masked != text {
			return inspect.Of(codec.String(masked))
		}
		return n
	case inspect.Number:
		if digits := LongNumber(n); k.Copies(digits) != digits {
			return replace(n, NoReason)
		}
		return n
	}
	masked := n.Rewrite(func(i int, child inspect.Node) inspect.Node {
		if tag.IsEnvelope() && n.Key(i) == sig.Key {
			return child
		}
		return k.Hide(KeyOf(n, i, key), child, replace)
	})
	if tag != inspect.List {
		masked = k.keys(masked)
	}
	if masked.Same(n) || tag != inspect.Asset && tag != inspect.Archive {
		return masked
	}
	// The hash of contents that hold a secret would confirm a guess at it.
	return masked.Rewrite(func(i int, field inspect.Node) inspect.Node {
		if masked.Key(i) == "hash" {
			return inspect.Omit()
		}
		return field
	})
}

// dependencies masks those of a secret's wrappers, which are printed though its contents are not.
func (k *Known) dependencies(n inspect.Node) inspect.Node {
	if !n.Tag().IsWrapper() || n.Tag() == inspect.Secret && !n.Inner().Tag().IsWrapper() {
		return n
	}
	return n.Rewrite(func(i int, field inspect.Node) inspect.Node {
		switch n.Key(i) {
		case "dependencies":
			return k.Hide(n.Key(i), field, k.Masked)
		case "value":
			return k.dependencies(field)
		}
		return field
	})
}

// envelopeKeys stay, so that an envelope is still one if a secret is such a word.
var envelopeKeys = []string{sig.Key, "dependencies", "packageVersion"}

func (k *Known) keys(n inspect.Node) inspect.Node {
	keyAt := func(i int) string {
		if n.Tag().IsEnvelope() && slices.Contains(envelopeKeys, n.Key(i)) {
			return n.Key(i)
		}
		return k.Key(n.Key(i), i)
	}
	first := 0
	for first < n.Len() && keyAt(first) == n.Key(first) {
		first++
	}
	if first == n.Len() {
		return n
	}
	fields := make(map[string]inspect.Node, n.Len())
	for i := range n.Len() {
		fields[keyAt(i)] = n.Child(i)
	}
	return inspect.NewMap(fields)
}
