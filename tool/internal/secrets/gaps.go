package secrets

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/pvwire/pvwire/tool/internal/source"
	"github.com/pvwire/pvwire/tool/internal/words"
)

// Gap is converted to pvfile.Gap, which explains it.
type Gap struct {
	File   string
	Sealed int
	Reason string
}

// AddGap notes, once, something that could not be looked at. The reason names the file.
func (f *Finder) AddGap(file, reason string) {
	if gap := (Gap{File: file, Reason: reason}); len(f.gaps) == 0 || f.gaps[len(f.gaps)-1] != gap {
		f.gaps = append(f.gaps, gap)
	}
}

// NotePassedOver makes a gap of an error that says what a walk through a folder passed over. It
// returns false for any other error.
func (f *Finder) NotePassedOver(err error) bool {
	passed, is := errors.AsType[source.PassedOver](err)
	if is {
		f.AddGap(passed.Name, passed.Error())
	}
	return is
}

// What it may mean that a secret stayed encrypted.
const (
	NotMasked    = ", whose plain copies are not masked"
	NotLookedFor = ", whose plain copies were not looked for"
)

// Gaps returns, masked, what the readings so far have missed. consequence says what an unopened
// secret means for the caller's job, such as [NotMasked].
func Gaps[T ~struct {
	File   string
	Sealed int
	Reason string
}](f *Finder, consequence string) (masked []T) {
	isFull := func() bool { return f.Known.Texts.IsFull() || f.Known.bare.full }
	if f.unmaskedGaps(consequence) == nil && !isFull() {
		return nil
	}
	// Learning the secrets to mask these may show more gaps.
	masker := f.messageMasker()
	for _, gap := range f.unmaskedGaps(consequence) {
		masked = append(masked, T(Gap{masker.Text(gap.File), gap.Sealed, masker.Text(gap.Reason)}))
	}
	// This reason quotes no file. It must not be masked, because a full finder masks all text.
	if isFull() {
		masked = append(masked, T(Gap{Reason: "there are more secrets than the limit of 4 million, so all that could be a copy of one was masked"}))
	}
	return masked
}

func (f *Finder) unmaskedGaps(consequence string) (gaps []Gap) {
	for _, file := range f.files {
		for _, notice := range file.Notices() {
			gaps = append(gaps, Gap{File: file.Name, Reason: notice})
		}
	}
	gaps = append(gaps, f.gaps...)
	for _, file := range f.files {
		switch {
		case file.fault == nil, file.isReported:
		case file.isBorrowed:
			gaps = append(gaps, Gap{File: file.Name, Reason: secretsFromOption + " " + file.fault.Error()})
		default:
			gaps = append(gaps, Gap{File: file.Name, Reason: file.fault.Error()})
		}
		if file.unopened > 0 {
			_, noKey := file.Key()
			gaps = append(gaps, Gap{file.Name, file.unopened,
				file.Name + ": could not look into " + words.Count(file.unopened, "secret") + consequence + "; " + Cure(cmp.Or(noKey, errDamaged))})
		}
	}
	return gaps
}

var errDamaged = errors.New("the ciphertext is damaged, or was made with another key")

// Safe returns an error with the secrets in its text masked. An error may quote a key or a URN.
func (f *Finder) Safe(err error) error {
	if err == nil {
		return nil
	}
	return safeError{f.messageMasker().Text(err.Error()), err}
}

// messageMasker hides the secrets that are known even if secrets are to be shown, because
// messages end up in logs.
func (f *Finder) messageMasker() Masker { return f.MaskerDespiteFaults().known.Masker() }

// safeError has no Unwrap, which would give the text back unmasked.
type safeError struct {
	text  string
	cause error
}

func (e safeError) Error() string        { return e.text }
func (e safeError) GoString() string     { return strconv.Quote(e.text) }
func (e safeError) Is(target error) bool { return errors.Is(e.cause, target) }

func (e safeError) As(target any) bool {
	noKey, isAsked := target.(*NoKeyError)
	return isAsked && errors.As(e.cause, noKey)
}
