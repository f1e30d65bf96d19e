package redact

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/internal/jsontree"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/sig"
)

// span is a stretch of the text that may have to change.
type span struct {
	start, end int
	kind       spanKind
	// replacement is the new string, for spanText.
	replacement string
}

type spanKind uint8

const (
	spanText spanKind = iota
	spanEnvelope
	// spanBare is a secret with no envelope, such as secret config in a gRPC log.
	spanBare
	// spanSecure is the ciphertext of secret config.
	spanSecure
)

// The stand-ins are well-formed, and open with no key.
const (
	blankCiphertext = "v1:AAAAAAAAAAAAAAAA:AAAAAAAAAAAAAAAAAAAAAA=="
	blankSalt       = "v1:AAAAAAAAAAA=:" + blankCiphertext
	blankDataKey    = "AAAA"
)

// scanner finds the spans of a JSON text, in order and not overlapping.
type scanner struct {
	*jsontree.Scanner
	*redactor
	text  []byte
	spans []span
}

// place is what the keys around a value say about it.
type place struct {
	key string
	// known is the same value in the file's root, which has the marks that the text lacks.
	known                tree.Node
	inConfig, inProvider bool
}

func (r *redactor) scan(text []byte, whole tree.Node) ([]span, error) {
	s := scanner{Scanner: jsontree.ScanBytes(text), redactor: r, text: text}
	first := jsontree.ScanBytes(text)
	_ = first.Skip() // The text has been read before.
	isLines, _ := first.More()
	isLines = isLines || whole.Tag() == tree.List && s.Peek() != '['
	for line, more := 0, true; more; line++ {
		at := place{known: whole}
		if isLines {
			at.known = whole.Child(line)
		}
		err := s.value(at)
		if err == nil {
			more, err = s.More()
		}
		if err != nil {
			return nil, err
		}
	}
	return s.spans, nil
}

// next returns where the next value or key starts.
func (s *scanner) next() int {
	return len(s.text) - len(bytes.TrimLeft(s.text[s.Offset():], " \t\r\n,:"))
}

func (s *scanner) value(at place) (err error) {
	start, first := s.next(), len(s.spans)
	isEnvelope := false
	switch s.Peek() {
	case '{':
		isEnvelope, err = s.object(at)
	case '[':
		err = s.array(at)
	case '"':
		err = s.string(at, start)
	default:
		err = s.Skip()
	}
	switch {
	case isEnvelope:
		s.spans = append(s.spans[:first], span{start: start, end: s.Offset(), kind: spanEnvelope})
	case at.known.IsSecret():
		s.spans = append(s.spans[:first], span{start: start, end: s.Offset(), kind: spanBare})
	}
	return err
}

func (s *scanner) array(at place) error {
	items, i := at.known.Items(), 0
	return s.Array("", func() error {
		item := place{inConfig: at.inConfig}
		if i < len(items) {
			item.known = items[i]
		}
		i++
		return s.value(item)
	})
}

func (s *scanner) object(at place) (isEnvelope bool, err error) {
	i, keyStart := 0, s.next()+1
	err = s.Object("", func(rawKey []byte) error {
		key := string(rawKey)
		isEnvelope = isEnvelope || key == sig.Key
		if masked := s.secrets.Key(key, i); masked != key && !slices.Contains(structuralKeys, key) {
			keyStart += bytes.IndexByte(s.text[keyStart:], '"')
			s.spans = append(s.spans, span{keyStart, s.Offset(), spanText, masked})
		}
		known, _ := at.known.Field(key)
		err := s.value(place{key, known, at.inConfig || key == "config", at.inProvider || key == "secrets_providers"})
		i, keyStart = i+1, s.Offset()
		return err
	})
	return isEnvelope, err
}

// structuralKeys stay, so that a file is readable even if one of its secrets is such a word.
var structuralKeys = []string{
	"checkpoint", "dependencies", "deployment", "external", "manifest", "metadata", "progress", "properties", "provider",
	"resourcePlans", "resources", "response", "secretOutputNames", "secrets_providers", "sequence", "timestamp",
}

func (s *scanner) string(at place, start int) error {
	text, err := s.String("")
	found := span{start, s.Offset(), spanText, text}
	switch {
	case at.key == "secure" && (at.inConfig || strings.HasPrefix(text, "v1:")):
		found.kind = spanSecure
	case at.key == "salt" && (at.inProvider || strings.HasPrefix(text, "v1:")), at.key == "encryptionsalt":
		found.replacement = blankSalt
	case at.key == "encryptedkey":
		found.replacement = blankDataKey
	case at.inProvider:
		return err
	default:
		if found.replacement = s.secrets.Text(text); found.replacement == text {
			return err
		}
	}
	s.spans = append(s.spans, found)
	return err
}
