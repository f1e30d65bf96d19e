package copies

import (
	"slices"

	"github.com/pvwire/pvwire/internal/tree"
)

// Leak is what a plain text very likely gives away. It is stricter than masking. Masking hides a
// text when in doubt, and check stays silent when in doubt.
type Leak struct {
	// Secret is the secret that the text holds, or 0.
	Secret ID
	// IsExact says that the text is that secret and no more.
	IsExact bool
	// IsWhole says that the secret is a list or a map, and the plain value is equal to it.
	IsWhole bool
	// HasPrivateKey says that the text holds a private key, whether or not that is a known secret.
	HasPrivateKey bool
	// Unsearched says that the text was too tangled to search to its end.
	Unsearched bool
}

// LeakIn searches plain text. A text that holds an envelope is left to the rule for those.
//
// A word such as "postgres" may be secret in one stack and harmless in all others. So a
// secret that is an ordinary word counts only if it was learned from one of the files.
func (s *Set) LeakIn(text string, files ...int) (leak Leak) {
	for _, found := range s.search(text, true) {
		switch {
		case found.cause == enveloped:
			return Leak{}
		case found.cause == unsearched:
			leak.Unsearched = true
		case found.cause == privateKey:
			leak.HasPrivateKey = true
		case leak.Secret == 0 && s.isLeak(found, text, files):
			leak.Secret, leak.IsExact = found.id, found.end-found.start == len(text) && found.id == IDOf(text)
		}
	}
	return leak
}

func (s *Set) isLeak(found span, text string, files []int) bool {
	from := s.texts.origins[found.id]
	switch {
	case from.weight == ReportIfWhole:
		return found.end-found.start == len(text) && slices.ContainsFunc(files, func(file int) bool { return s.words[fileWord{int32(file), found.id}] })
	case found.cause == piece:
		// Tokens of one issuer often have the same prefix, so about half of the token must match.
		return from.weight == Report && 2*(found.matched+pieceStride-1) >= int(from.length)
	}
	return from.weight == Report
}

// Cause returns the message of a finding. place says where the secret is marked.
func (l Leak) Cause(place string) string {
	switch {
	case l.IsExact:
		return "this plain string repeats the secret at " + place
	case l.IsWhole:
		return "this plain value repeats the whole secret at " + place
	}
	return "this plain value holds the secret at " + place
}

// The cures of findings about leaks.
const (
	// ChangeIt ends the cure of any leak.
	ChangeIt = ", and change the secret: it was stored in the clear"
	// MarkIt is the cure of a leak in a resource's properties.
	MarkIt = "mark it secret (an input with pulumi.secret or its like, an output with additionalSecretOutputs)" + ChangeIt
)

// LeakAt is LeakIn for the texts that stand at a node's own path, and for a list or map as a
// whole. A secret has no leak.
func (s *Set) LeakAt(n tree.Node, files ...int) (leak Leak) {
	if n.IsSecret() {
		return leak
	}
	_, isString := n.Data().Text()
	EachOwnText(n.Data(), func(text string) {
		one := s.LeakIn(text, files...)
		if leak.Secret == 0 {
			leak.Secret, leak.IsExact = one.Secret, one.IsExact && isString
		}
		leak.HasPrivateKey, leak.Unsearched = leak.HasPrivateKey || one.HasPrivateKey, leak.Unsearched || one.Unsearched
	})
	if leak.Secret == 0 {
		leak.Secret = s.wholeCopiedBy(n.Data(), files)
		leak.IsWhole = leak.Secret != 0
	}
	return leak
}
