package redact

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

var (
	errNothingToGoBy = errors.New("as plain text it marks no secrets, and none are known to look for; " +
		"name the stack's export and Pulumi.<stack>.yaml, or its gRPC log, with pvfile.SecretsFrom")
	errNoStandInsForText = errors.New("this is plain text, so leak.Everything would leave nothing of it; redact it in a run of its own")

	// ciphertext matches a salt or a secret under a passphrase, either of which lets a guess be tested.
	ciphertext = regexp.MustCompile(`(v1:[A-Za-z0-9+/=]{12}:)?v1:[A-Za-z0-9+/]{16}:[A-Za-z0-9+/]{22,}=*`)
)

// CheckPlainText returns an error for a file of plain text that cannot be redacted.
func CheckPlainText(file *secrets.File, all bool) error {
	switch {
	case !file.IsPlainText():
		return nil
	case all:
		return file.Explain(errNoStandInsForText)
	case file.Finder().Known.Texts.Size() == 0:
		// Why it is none of Pulumi's files may be the real cause, as for an empty file.
		_, why := file.Count()
		return fmt.Errorf("%w; %w", cmp.Or(why, file.Explain(errors.New("this is none of Pulumi's files"))), errNothingToGoBy)
	}
	return nil
}

// plainText returns text such as console output, redacted. The text starts on the given line.
func (r *redactor) plainText(text string, line int) []byte {
	if r.standIns != nil {
		return []byte(r.standIns.text(text))
	}
	masked, count := r.known.MaskConsole(text)
	r.Copies += count
	if err := checkMasked(text, masked, line); err != nil {
		r.fail(err)
		return nil
	}
	if !utf8.ValidString(text) {
		r.file.Finder().AddGap(r.file.Name, r.file.Name+" is not UTF-8, so a secret with letters outside ASCII may remain in it")
	}
	return ciphertext.ReplaceAllFunc([]byte(masked), func(found []byte) []byte {
		if bytes.Count(found, []byte("v1:")) > 1 {
			r.Keys++
			return []byte(passphrase.BlankSalt)
		}
		r.Secrets++
		return []byte(passphrase.BlankCiphertext)
	})
}

// unsafeInText is what must not be left in masked text, because it shows that secrets may be left too.
var unsafeInText = []struct {
	marks []string
	what  string
}{
	{[]string{"\x00"}, "a zero byte, as UTF-16 has; save all of the file as UTF-8"},
	{
		[]string{`"/pulumirpc.`, `"urn":"urn:pulumi:`, `"urn": "urn:pulumi:`},
		"JSON that Pulumi wrote, whose secrets cannot all be found amid other text; move the JSON to a file of its own",
	},
	{append([]string{form.LoggedValueStart}, copies.SecretSignatureHalves...), "a secret or a logged value whose end cannot be found; delete it"},
}

// checkMasked returns an error for text that masking could not make safe. It ignores line breaks,
// since a terminal may have wrapped the text anywhere.
func checkMasked(original, masked string, firstLine int) error {
	unwrap := strings.NewReplacer("\r", "", "\n", "").Replace
	masked = unwrap(masked)
	for _, unsafe := range unsafeInText {
		for _, mark := range unsafe.marks {
			if !strings.Contains(masked, mark) {
				continue
			}
			line, before := firstLine, strings.Index(unwrap(original), mark)
			for text := range strings.Lines(original) {
				if before -= len(unwrap(text)); before >= 0 {
					line++
				}
			}
			return fmt.Errorf("on or after line %d, the text has %s", line, unsafe.what)
		}
	}
	return nil
}
