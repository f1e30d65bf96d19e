package pvfile

import (
	"iter"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// Part is a value in a file, and where it stands.
type Part struct {
	Path codec.Path
	// Value has its encrypted secrets still sealed, since making a key takes long.
	Value codec.Value
	// Masked says that plain text in Value was masked, because it repeats a secret or holds an envelope.
	Masked bool

	file *secrets.File
}

func maskedPart(file *secrets.File, m secrets.Masker, path codec.Path, v codec.Value) Part {
	masked := m.Value(v)
	return Part{m.Path(path), masked, !inspect.Of(masked).Same(inspect.Of(v)), file}
}

// NoKeyError says that nothing was given to open a file's secrets with. Its field Cure says
// what to give. A key that does not fit is another error.
type NoKeyError = secrets.NoKeyError

// Unseal returns the Value with its secrets decrypted, and still marked secret. With an error
// it returns all opened that can be. The error is a [NoKeyError] if there is no key, and
// [codec.ErrSealed] if the file has only a mask in place of a secret.
func (p Part) Unseal() (codec.Value, error) {
	if p.file == nil {
		return p.Value, nil
	}
	opened, err := p.file.Unseal(p.Value)
	if err == nil {
		opened, err = p.file.MustUnseal(opened)
	}
	return opened, p.Explain(err)
}

// Explain puts the file's name before an error about the Value, and the Path before the error's own.
func (p Part) Explain(err error) error {
	if p.file == nil {
		return err
	}
	return p.file.Finder().Safe(p.file.Explain(form.At(p.Path, err)))
}

// HoldsPrintedMasks reports whether the Value has the text "[secret]" where Pulumi left a secret
// out, as pulumi stack output does.
func (p Part) HoldsPrintedMasks() bool {
	return p.file != nil && !p.Masked && p.file.Form.HoldsMasks(p.Value)
}

// Entries yields the entries of a file that [Info] calls a list, one at a time, and first
// counts them. An error is the last thing yielded.
func (f *File) Entries() (count int, entries iter.Seq2[Part, error]) {
	count, countErr := secrets.FileOf(f).Count()
	return count, streamed(f, func(file *secrets.File, m secrets.Masker, emit func(Part) bool) error {
		if countErr != nil {
			return countErr
		}
		for r, err := range file.Records(nil) {
			if err != nil || !emit(maskedPart(file, m, r.Path, r.Value)) {
				return err
			}
		}
		return nil
	})
}
