package leak

import (
	"cmp"
	"io"
	"slices"

	"github.com/pvwire/pvwire/tool/internal/redact"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// Option changes what [Set.Redact] does.
type Option struct{ everything bool }

// Everything replaces every string and number in a value, and every ID, message and setting,
// by a numbered stand-in. It is for secrets that nothing marks. Keys outside secrets, types and
// URNs stay.
func Everything() Option { return Option{everything: true} }

// Report counts what [Set.Redact] took out, and says what it may have missed.
type Report struct {
	// Secrets were marked. If there are none, any secret in the file is still there.
	Secrets int
	// Copies are plain values that held a secret, an envelope or a private key.
	Copies int
	// InSecretPlaces are plain values at a path that is secret elsewhere.
	InSecretPlaces int
	// Credentials are plain values that look like credentials.
	Credentials int
	// Variables are those of a plugin's environment, and Messages are encoded ones.
	Variables, Messages int
	// Keys are salts and wrapped data keys.
	Keys int
	// StandIns counts the different values that [Everything] replaced.
	StandIns int
	// Gaps name the secrets that stayed encrypted, whose copies may remain, and the like.
	Gaps []pvfile.Gap
}

// Redact writes a file without its secrets and those of the Set, and without ciphertexts and
// salts. The rest stays byte for byte, but uncompressed and as UTF-8. Each secret keeps its
// kinds and envelopes, so the copy shows the same faults.
//
// A key that was given and does not work is an error, and nothing is written. After a later
// error, w may have the start of the copy, which holds no secret.
func (s *Set) Redact(w io.Writer, f *pvfile.File, opts ...Option) (Report, error) {
	s.finder.Lock.Lock()
	defer s.finder.Lock.Unlock()
	everything := slices.Contains(opts, Everything())
	file := s.finder.Adopt(secrets.FileOf(f))
	err := s.finder.LearnAll()
	for _, learned := range s.finder.Files() {
		// A mistyped passphrase must not pass for a redaction that knew the secrets.
		err = cmp.Or(err, learned.FailedKey())
	}
	var done redact.Report
	if err == nil {
		done, err = redact.File(w, file, everything)
	}
	if err != nil {
		return Report{}, s.finder.Safe(err)
	}
	consequence := ", whose plain copies may remain, and whose shape is lost"
	if everything {
		consequence = ", whose plain copies may remain in keys and names, and whose shape is lost"
	}
	return Report{
		Secrets: done.Secrets, Copies: done.Copies + done.Bare[secrets.CopiedNumber], InSecretPlaces: done.Bare[secrets.SamePlace],
		Credentials: done.Bare[secrets.Credential], Variables: done.Bare[secrets.Variable], Messages: done.Bare[secrets.Message],
		Keys: done.Keys, StandIns: done.StandIns, Gaps: secrets.Gaps[pvfile.Gap](s.finder, consequence),
	}, nil
}
