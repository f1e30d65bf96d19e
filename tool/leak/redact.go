package leak

import (
	"cmp"
	"io"
	"slices"
	"strings"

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
	// A file from another group joins the Set only if it is sound, or every later call would fail.
	if own := secrets.FileOf(f).Finder(); own != s.finder {
		if err := checkLearned(own); err != nil {
			return Report{}, s.finder.Safe(own.Safe(err))
		}
	}
	file := s.finder.Adopt(secrets.FileOf(f))
	err := prepare(s.finder, []*secrets.File{file}, opts)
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

// checkLearned learns all of a finder's files, and returns an error if any has secrets that should
// have been readable. A mistyped passphrase must not pass for a redaction that knew the secrets.
func checkLearned(finder *secrets.Finder) error {
	err := finder.LearnAll()
	for _, file := range finder.Files() {
		err = cmp.Or(err, file.FailedKey())
	}
	return err
}

// prepare learns all that is to be hidden in the files, or says why a copy of one would not be safe.
func prepare(finder *secrets.Finder, files []*secrets.File, opts []Option) error {
	err := checkLearned(finder)
	for _, file := range files {
		err = cmp.Or(err, redact.CheckPlainText(file, slices.Contains(opts, Everything())))
	}
	if err == nil {
		for _, file := range finder.Files() {
			file.LearnGuesses()
		}
	}
	return err
}

func write(w io.Writer, file *secrets.File, opts []Option) (Report, error) {
	everything := slices.Contains(opts, Everything())
	if !everything {
		noteUnknownSecrets(file)
	}
	done, err := redact.File(w, file, everything)
	return Report{
		Secrets: done.Secrets, Masked: done.Masked, Copies: done.Copies + done.Bare[secrets.CopiedNumber], InSecretPlaces: done.Bare[secrets.SamePlace],
		Credentials: done.Bare[secrets.Credential], Variables: done.Bare[secrets.Variable], Messages: done.Bare[secrets.Message],
		Keys: done.Keys, StandIns: done.StandIns, IsPlainText: file.IsPlainText(),
	}, err
}

// noteUnknownSecrets adds a gap for a file that may quote secrets which no file has the contents of.
// An export is not enough: it lacks config, and the inputs of a resource that failed to be created.
func noteUnknownSecrets(file *secrets.File) {
	what := file.Form.Name
	if file.IsPlainText() {
		what = "plain text"
	} else if !file.Form.Is(form.HasResources) || file.Form.Is(form.HasResourceSecrets) {
		return
	}
	var missing []string
	for _, source := range []struct {
		trait form.Traits
		name  string
	}{{form.HasResourceSecrets, "export"}, {form.HasConfigSecrets, "Pulumi.<stack>.yaml"}} {
		if !slices.ContainsFunc(file.Finder().Files(), func(other *secrets.File) bool { return other.Form.Is(source.trait) && !other.IsPlainText() }) {
			missing = append(missing, source.name)
		}
	}
	if missing != nil {
		file.Finder().AddGap(file.Name, file.Name+" is "+what+", which lacks some of the stack's secrets, so their plain copies may remain; "+
			"name the stack's "+strings.Join(missing, " and ")+", or its gRPC log, with pvfile.SecretsFrom")
	}
}

func consequenceOf(opts []Option) string {
	if slices.Contains(opts, Everything()) {
		return ", whose plain copies may remain in keys and names, and whose shape is lost"
	}
	return ", whose plain copies may remain, and whose shape is lost"
}
