package leak

import (
	"cmp"
	"io"
	"slices"

	"github.com/pvwire/pvwire/tool/internal/form"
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
	// Secrets were marked. Masked ones had only a mask in the file, so their copies are not
	// known from it.
	Secrets, Masked int
	// IsPlainText says that the file is of no form, so that only copies could be found.
	IsPlainText bool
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
// Plain text, such as console output, is redacted too, but only if the Set has secrets to look for.
//
// A key that was given and does not work is an error, and nothing is written. After a later
// error, w may have the start of the copy, which holds no secret.
func (s *Set) Redact(w io.Writer, f *pvfile.File, opts ...Option) (Report, error) {
	s.finder.Lock.Lock()
	defer s.finder.Lock.Unlock()
	file := s.finder.Adopt(secrets.FileOf(f))
	err := cmp.Or(s.finder.LearnAll(), checkReady(file, opts))
	var report Report
	if err == nil {
		report, err = write(w, file, opts)
	}
	if err != nil {
		return Report{}, s.finder.Safe(err)
	}
	report.Gaps = secrets.Gaps[pvfile.Gap](s.finder, consequenceOf(opts))
	return report, nil
}

// checkReady returns an error if a copy of the file would not be what it seems.
func checkReady(file *secrets.File, opts []Option) error {
	for _, learned := range file.Finder().Files() {
		// A mistyped passphrase must not pass for a redaction that knew the secrets.
		if err := learned.FailedKey(); err != nil {
			return err
		}
	}
	return redact.CheckPlainText(file, slices.Contains(opts, Everything()))
}

func write(w io.Writer, file *secrets.File, opts []Option) (Report, error) {
	everything := slices.Contains(opts, Everything())
	if file.Form.Is(form.HasResources) && !everything && !slices.ContainsFunc(file.Finder().Files(), hasAllSecrets) {
		file.Finder().AddGap(file.Name, file.Name+" is "+file.Form.Name+", which lacks some of the stack's secrets, so their plain copies may remain; "+
			"name the stack's export or gRPC log with pvfile.SecretsFrom")
	}
	done, err := redact.File(w, file, everything)
	return Report{
		Secrets: done.Secrets, Masked: done.Masked, Copies: done.Copies + done.Bare[secrets.CopiedNumber], InSecretPlaces: done.Bare[secrets.SamePlace],
		Credentials: done.Bare[secrets.Credential], Variables: done.Bare[secrets.Variable], Messages: done.Bare[secrets.Message],
		Keys: done.Keys, StandIns: done.StandIns, IsPlainText: file.IsPlainText(),
	}, err
}

// hasAllSecrets is true of a file that has the contents of a whole stack's secrets, and of one
// that the caller named for its secrets.
func hasAllSecrets(file *secrets.File) bool {
	return file.Form.Is(form.HasEverySecret) || file.IsBorrowed()
}

func consequenceOf(opts []Option) string {
	if slices.Contains(opts, Everything()) {
		return ", whose plain copies may remain in keys and names, and whose shape is lost"
	}
	return ", whose plain copies may remain, and whose shape is lost"
}
