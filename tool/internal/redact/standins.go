package redact

import (
	"errors"
	"hash/maphash"
	"math"
	"regexp"
	"strconv"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// standIns numbers strings and numbers in the order in which they are met. Unlike a hash,
// such a number cannot confirm a guess: it says only which originals are equal.
type standIns struct {
	known          *secrets.Known
	seed           maphash.Seed
	texts, numbers map[uint64]int32
}

const mostStandIns = 20_000_000

var errTooManyStandIns = errors.New("the file has more different strings and numbers than the limit of 20 million")

func newStandIns(known *secrets.Known) *standIns {
	return &standIns{known, maphash.MakeSeed(), map[uint64]int32{}, map[uint64]int32{}}
}

func (s *standIns) count() int { return len(s.texts) + len(s.numbers) }

func ordinal(ordinals map[uint64]int32, original uint64) int {
	if ordinals[original] == 0 {
		ordinals[original] = int32(len(ordinals) + 1)
	}
	return int(ordinals[original])
}

func (s *standIns) ordinalOf(original string) string {
	return strconv.Itoa(ordinal(s.texts, maphash.String(s.seed, original)))
}

// text returns a string's stand-in. It keeps "[secret]", which in some forms stands for a secret.
func (s *standIns) text(original string) string {
	if original == secret.Mask {
		return original
	}
	return "text-" + s.ordinalOf(original) + placeholderIn(original)
}

// node returns a revealed value with stand-ins. In a secret, keys and URNs get them too.
func (s *standIns) node(n inspect.Node, inSecret bool) inspect.Node {
	inSecret = inSecret || n.IsSecret()
	switch n.Tag() {
	case inspect.Null, inspect.Unknown:
		return n
	case inspect.Bool, inspect.Sealed, inspect.Malformed:
		if inSecret {
			return blank(n)
		}
		return n
	case inspect.Number:
		number, _ := n.Value().AsNumber()
		return inspect.Of(codec.Number(float64(ordinal(s.numbers, math.Float64bits(number)))))
	case inspect.String:
		return text(s.text(n.Text()))
	case inspect.Bytes:
		return text("\xff" + s.text(n.Text()))
	case inspect.List:
		return n.Rewrite(func(_ int, item inspect.Node) inspect.Node { return s.node(item, inSecret) })
	}
	fields := make(map[string]inspect.Node, n.Len())
	for i := range n.Len() {
		switch key := n.Key(i); {
		case n.Tag().IsEnvelope():
			if field, isKept := s.envelopeField(key, n.Child(i), inSecret); isKept {
				fields[key] = field
			}
		case inSecret:
			fields[s.text(key)] = s.node(n.Child(i), true)
		default:
			fields[s.known.Key(key, i)] = s.node(n.Child(i), false)
		}
	}
	// In state, an unencrypted secret is spelled with a plaintext field.
	if n.Tag() == inspect.Secret {
		return envelope(sig.Secret, map[string]inspect.Node{"value": fields["value"]})
	}
	return inspect.NewMap(fields)
}

var version = regexp.MustCompile(`^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$`)

// envelopeField keeps what makes an SDK fail: an empty source, a bad URN, a bad version.
func (s *standIns) envelopeField(key string, n inspect.Node, inSecret bool) (field inspect.Node, isKept bool) {
	switch key {
	case sig.Key:
		return n, true
	case "secret":
		return n, n.Tag() == inspect.Bool
	case "value", "assets":
		return s.node(n, inSecret), true
	case "dependencies":
		return n.Rewrite(func(_ int, urn inspect.Node) inspect.Node { return s.urn(urn, inSecret) }), n.Tag() == inspect.List
	case "urn":
		return s.urn(n, inSecret), true
	case "packageVersion", "id", "text", "path", "uri", "hash":
		if n.Tag() == inspect.String && n.Text() == "" {
			return n, true
		} else if key == "packageVersion" && version.MatchString(n.Text()) {
			return text("0.0." + s.ordinalOf(n.Text())), true
		}
		return s.node(n, inSecret), true
	}
	return n, false
}

func (s *standIns) urn(n inspect.Node, inSecret bool) inspect.Node {
	switch {
	case !isURN(n.Text()):
		return s.node(n, inSecret)
	case inSecret:
		return text(string(blankURN(resourceref.URN(n.Text()))) + "-" + s.ordinalOf(n.Text()))
	}
	return text(s.known.Copies(n.Text()))
}
