package secrets

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/sig"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// Without a key, most resources in a state file have no secrets to learn: their secrets are sealed,
// and no plain value stands in a secret's place. To skim is to see that from the raw text, which is
// several times quicker than decoding it. A test checks that skimming learns the same as reading
// everything.

// canSkim is false if there is another file, in which a mark from this one could hide a value. It
// is also false if a key or a schema may reveal more secrets.
func (f *File) canSkim() bool {
	return f.Form.Is(form.NamesItsProvider) && len(f.finder.files) == 1 && f.Schemas == nil && !f.keys.canOpenAny()
}

// skim is [File.learn] for a file that canSkim.
func (f *File) skim() error {
	f.learned, f.isSkimmed, f.unopened = true, true, 0
	// Records about one type and name share their places, so none of those can be passed over.
	type passed struct{ index, sealed int }
	first, again := map[place]passed{}, map[int]bool{}
	sealedInPassed := 0
	var scratch skimmer
	mayTeach := func(r *form.Record) bool {
		if r.Owner != form.OfResource || r.URN == "" || strings.HasPrefix(string(r.URN.Type()), "pulumi:providers:") {
			return true
		}
		subject := placeOf(form.Subject{Type: string(r.URN.Type()), Name: r.URN.Name()})
		if earlier, isRepeated := first[subject]; isRepeated {
			if earlier.index >= 0 {
				again[earlier.index], first[subject], sealedInPassed = true, passed{index: -1}, sealedInPassed-earlier.sealed
			}
			return true
		}
		sealed, isQuiet := scratch.onlySealed(r.Piece.Text)
		if first[subject] = (passed{index: -1}); isQuiet {
			first[subject], sealedInPassed = passed{r.Index, sealed}, sealedInPassed+sealed
		}
		return !isQuiet
	}
	err := f.learnRecords(mayTeach)
	if f.unopened += sealedInPassed; err != nil || len(again) == 0 {
		return err
	}
	return f.learnRecords(func(r *form.Record) bool { return again[r.Index] })
}

func (f *File) learnRecords(wanted form.Filter) error {
	for r, err := range f.Records(wanted) {
		if err != nil {
			return err
		}
		f.learnRecord(r)
	}
	return nil
}

// skimmer has the keys in the text of one resource, by whether they lead to a sealed secret.
type skimmer struct{ sealedKeys, otherKeys [][]byte }

// sealedAfterKey is the rest of an envelope after its signature's key, without white space.
const sealedAfterKey = `:"` + sig.Secret + `","ciphertext":"v1:`

// onlySealed counts the sealed secrets in a resource's JSON. isQuiet is true only if it is sure
// that nothing else can be learned there.
func (s *skimmer) onlySealed(text []byte) (count int, isQuiet bool) {
	// Without escapes, every quote starts or ends a string, and every string means what it says.
	if bytes.IndexByte(text, '\\') >= 0 || MayHoldCredential(text) {
		return 0, false
	}
	s.sealedKeys, s.otherKeys = s.sealedKeys[:0], s.otherKeys[:0]
	for rest, afterKey := text, false; ; {
		gap, opened, found := bytes.Cut(rest, []byte{'"'})
		if !found {
			break
		}
		var word []byte
		word, rest, _ = bytes.Cut(opened, []byte{'"'})
		isKey := len(rest) > 0 && (rest[0] == ':' || rest[0] <= ' ' && hasPrefixButForSpace(rest, ":") > 0)
		switch {
		case string(word) == sig.Key:
			length := hasPrefixButForSpace(rest, sealedAfterKey)
			_, end, _ := bytes.Cut(rest[length:], []byte{'"'})
			if length == 0 || !afterKey || hasPrefixButForSpace(gap, ":{") != len(bytes.TrimRight(gap, " \t\r\n")) || hasPrefixButForSpace(end, "}") == 0 {
				return 0, false
			}
			last := len(s.otherKeys) - 1
			s.sealedKeys, s.otherKeys, rest, isKey = append(s.sealedKeys, s.otherKeys[last]), s.otherKeys[:last], end, false
		case mayMark(word):
			return 0, false
		case isKey:
			s.otherKeys = append(s.otherKeys, word)
		}
		afterKey = isKey
	}
	// A plain value in a secret's place has that secret's key.
	const mostCompared = 64
	for _, key := range s.sealedKeys[:min(len(s.sealedKeys), mostCompared)] {
		if slices.ContainsFunc(s.otherKeys, func(other []byte) bool { return bytes.Equal(other, key) }) {
			return 0, false
		}
	}
	return len(s.sealedKeys), len(s.sealedKeys) <= mostCompared
}

// mayMark reports whether a key or a string may say that something is secret, or may encode a value.
func mayMark(word []byte) bool {
	if len(word) >= shortestEnvelope {
		return mayEmbed(string(word))
	}
	return string(word) == secureKey || bytes.Contains(word, []byte("ecret"))
}

// hasPrefixButForSpace returns how much of a text spells the prefix and white space within it, or 0.
func hasPrefixButForSpace(text []byte, prefix string) int {
	for i, c := range text {
		if c == prefix[0] {
			if prefix = prefix[1:]; prefix == "" {
				return i + 1
			}
		} else if c > ' ' {
			break
		}
	}
	return 0
}
