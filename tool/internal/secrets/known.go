package secrets

import (
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/secret"
)

// Known is what the finder has learned. It hides the secrets that stand outside their
// envelopes: by their place, by their content, and by a mark inside a string.
type Known struct {
	Texts  copies.Set
	places places
	bare   bareValues
	// quoted is all that holds the text of secrets. It is a pointer, because fmt follows the first
	// pointer to a Known if the verb is wrong for it, as %s is.
	quoted *quotedTexts
	// harmless caches recent short texts that held no secret, because most keys and many strings
	// repeat. Each hash includes the number of known secrets, so a new secret makes it stale.
	harmless [1 << 14]uint64
	// sought has the texts that find looks for, which are masked like secrets.
	sought []*copies.Needle
}

type quotedTexts struct {
	// paths maps each property path that names a key inside a secret to its masked form.
	paths map[string]string
	long  longTexts
}

func (k *Known) quotes() *quotedTexts {
	if k.quoted == nil {
		k.quoted = &quotedTexts{paths: map[string]string{}}
	}
	return k.quoted
}

// Copies returns text with the mask in place of each secret in it, however that is encoded.
// Text that holds an envelope is masked as a whole.
func (k *Known) Copies(text string) string {
	const long, mostKept = 256, 1 << 20
	q := k.quotes()
	if path, isKnown := q.paths[text]; isKnown {
		return k.Texts.Mask(path, k.sought...)
	}
	switch {
	case len(text) < copies.MinLength && k.sought == nil:
		return text
	case len(text) > mostKept:
		return k.Texts.Mask(text, k.sought...)
	case len(text) < long:
		hash := mix(hashOf(text), uint64(k.size()))
		slot := &k.harmless[hash%uint64(len(k.harmless))]
		if *slot == hash {
			return text
		}
		result := k.Texts.Mask(text, k.sought...)
		if result == text {
			*slot = hash
		}
		return result
	}
	if q.long.known != k.size() || q.long.size > mostKept || q.long.masked == nil {
		q.long = longTexts{masked: map[string]string{}, known: k.size()}
	}
	result, isKept := q.long.masked[text]
	if !isKept {
		text = strings.Clone(text)
		result = k.Texts.Mask(text, k.sought...)
		q.long.masked[text], q.long.size = result, q.long.size+len(text)
	}
	return result
}

// longTexts caches the masked forms of recent long texts. A long key is in the path of every value
// below it, and a log has each document many times.
type longTexts struct {
	masked map[string]string
	// size is the total length of the texts. known is how many secrets were known when they were
	// masked.
	size, known int
}

// Text is [Masker.Value] for a string.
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

// Masked returns the text that is printed for a bare value. A variable keeps its name.
func (k *Known) Masked(n inspect.Node, why Reason) inspect.Node {
	if name, _, hasName := strings.Cut(n.Text(), "="); why == Variable && hasName && variableName.MatchString(name) {
		return inspect.Of(codec.String(k.Copies(name) + "=" + secret.Mask))
	}
	return inspect.Of(codec.String(secret.Mask))
}

// size grows whenever there is more to mask.
func (k *Known) size() int { return k.Texts.Size() + len(k.sought) }

// Seek makes a text one that is masked.
func (k *Known) Seek(needle *copies.Needle) { k.sought = append(k.sought, needle) }
