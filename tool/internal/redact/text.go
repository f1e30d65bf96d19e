package redact

import (
	"bytes"
	"errors"
	"regexp"

	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

var (
	errNothingToGoBy = errors.New("this is plain text, which marks no secrets, and none are known to look for; " +
		"name the stack's export or gRPC log with pvfile.SecretsFrom")
	errNoStandInsForText = errors.New("this is plain text, so leak.Everything would leave nothing of it")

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
		return file.Explain(errNothingToGoBy)
	}
	return nil
}

// plainText returns text such as console output, redacted.
func (r *redactor) plainText(text string) []byte {
	if r.standIns != nil {
		return []byte(r.standIns.text(text))
	}
	r.known.LearnURLPasswords(text)
	masked, count := r.known.Texts.MaskLines(text)
	r.Copies += count
	return ciphertext.ReplaceAllFunc([]byte(masked), func(found []byte) []byte {
		if bytes.Count(found, []byte("v1:")) > 1 {
			r.Keys++
			return []byte(passphrase.BlankSalt)
		}
		r.Secrets++
		return []byte(passphrase.BlankCiphertext)
	})
}
