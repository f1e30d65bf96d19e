package secrets

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"sync/atomic"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/schema"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// File is an input with its key.
type File struct {
	*form.File
	// Schemas are those of the finder that first opened the file.
	Schemas *schema.Set
	finder  *Finder
	keys    *Keyring
	key     func() (secret.Decrypter, error)
	// unsealOptions are made once, because there may be a great many secrets.
	unsealOptions []codec.Option
	// keepSealed says that there is no key, or that the user has been told that none fits.
	keepSealed atomic.Bool
	// learned says that the finder knows all of the file's secrets that it can.
	learned bool
	// isRedacted says that one of the file's secrets holds the mask that redact writes.
	isRedacted bool
	// isSkimmed says that records were skipped in learning, which is safe only while the finder has
	// no other file.
	isSkimmed bool
	// isGuessed says that LearnGuesses has run.
	isGuessed bool
	// isBorrowed says that the file is one of SecretsFrom.
	isBorrowed bool
	// fault is why the finder could not read it to its end.
	fault error
	// isReported says that a caller has been given fault, so that it is no gap.
	isReported bool
	// isExcused says that fault is reported as a gap, and stops nothing.
	isExcused bool
	// number is the file's position among those of the finder.
	number int
	// own caches ownNumbers.
	own []int
	// unopened counts, while learning, the secrets that stay encrypted.
	unopened int
	// hasCredentials says that the record which was learned last has a plain credential.
	hasCredentials bool
	// bags is scratch space.
	bags []form.SubjectBag
}

// Key returns the file's key, which is made when it is first asked for.
func (f *File) Key() (secret.Decrypter, error) { return f.key() }

func (f *File) findKey() (secret.Decrypter, error) {
	provider, err := f.keys.providerOf(f.File)
	if err != nil {
		return nil, err
	}
	return f.keys.For(provider)
}

// IsRedacted reports whether the file, as far as it has been learned, is a copy that redact
// wrote without stand-ins. Its secrets then all look alike.
func (f *File) IsRedacted() bool { return f.isRedacted }

// KeepSealed makes a wrong passphrase count as none.
func (f *File) KeepSealed() { f.keepSealed.Store(true) }

// Unseal opens the secrets in a part of the file, as far as there is a key. A wrong key or
// a damaged ciphertext is an error, and having no key is not. Even with an error, it returns
// the value with all opened that can be.
func (f *File) Unseal(v codec.Value) (codec.Value, error) {
	if f.keepSealed.Load() {
		return v, nil
	}
	opened, err := f.MustUnseal(v)
	switch {
	case err == nil:
		return opened, nil
	case isNoKey(err):
		f.KeepSealed()
		return v, nil
	}
	var failure error
	opened = f.unsealEach(inspect.Reveal(v), &failure).Value()
	// A printed mask cannot be opened either. If it came first, it hides the path of the real
	// error.
	if errors.Is(err, codec.ErrSealed) {
		return opened, failure
	}
	return opened, err
}

// unsealEach opens one secret at a time, so that a mask or a damaged one does not keep the
// others sealed.
func (f *File) unsealEach(n inspect.Node, failure *error) inspect.Node {
	switch {
	case !n.HoldsSealed() || n.IsMask():
		return n
	case n.Tag() != inspect.Sealed:
		return n.Rewrite(func(_ int, child inspect.Node) inspect.Node { return f.unsealEach(child, failure) })
	}
	opened, err := f.MustUnseal(n.Value())
	if !isNoKey(err) {
		*failure = cmp.Or(*failure, err)
	}
	return inspect.Reveal(opened)
}

// MustUnseal is Unseal for secrets that have to be read. On an error it returns v.
func (f *File) MustUnseal(v codec.Value) (codec.Value, error) {
	if !inspect.Of(v).HoldsSealed() {
		return v, nil
	}
	key := lazyKey{file: f}
	opened, err := pvjson.Unseal(v, &key, f.unsealOptions...)
	if err != nil {
		return v, cmp.Or(key.err, err)
	}
	return opened, nil
}

// lazyKey makes no key for a value that has only masks.
type lazyKey struct {
	file *File
	err  error
}

func (k *lazyKey) Decrypt(ciphertext string) ([]byte, error) {
	key, err := k.file.Key()
	if k.err = err; err != nil {
		return nil, err
	}
	plaintext, err := key.Decrypt(ciphertext)
	return plaintext, cmp.Or(err, form.CheckSize(plaintext))
}

// Opened yields the file's records with their secrets opened as by [File.Unseal], and tells
// the finder of them on the way. An error names the file, and is the last thing yielded.
func (f *File) Opened() iter.Seq2[*form.Record, error] { return f.opened(nil) }

// opened is Opened with a filter. The filter may skip only records that have no secrets to learn.
func (f *File) opened(wanted form.Filter) iter.Seq2[*form.Record, error] {
	return func(yield func(*form.Record, error) bool) {
		if !f.learned {
			f.unopened = 0
		}
		for r, err := range f.Unsealed(wanted, f.Unseal) {
			if err != nil {
				f.stopAt(err)
				yield(nil, err)
				return
			}
			if !f.learned {
				f.learnRecord(r)
			}
			if err = f.Explain(r.Explain(r.UnsealError)); !yield(r, err) || err != nil {
				return
			}
		}
		f.learned = true
	}
}

// stopAt notes an error that ended a reading, and that the caller has been given. Any secrets
// past it stay unknown, so it must stop a later job too.
func (f *File) stopAt(err error) {
	if !f.IsPlainText() {
		f.learned, f.fault, f.isReported = true, err, true
	}
}

// UnsealResource opens the secrets in the sides of a resource, as [File.Unseal] does.
func (f *File) UnsealResource(r form.Resource) (err error) {
	for _, role := range []form.Role{form.Inputs, form.Outputs, form.Trigger} {
		if v, has := r.Sides[role]; has {
			if r.Sides[role], err = f.Unseal(v); err != nil {
				return f.Explain(err)
			}
		}
	}
	return nil
}

// Finder returns the finder that opened the file.
func (f *File) Finder() *Finder { return f.finder }

// BorrowKey makes a file that names no secrets provider use the key of another.
func (f *File) BorrowKey(from *File) {
	if provider, err := f.SecretsProvider(); err == nil && provider.Type == "" {
		f.key, f.keys, f.learned = from.key, from.keys, false
		f.keepSealed.Store(false)
	}
}

// FailedKey returns the error of a key that was offered for the file's secrets, and is of no use.
func (f *File) FailedKey() error {
	if sealed, is := errors.AsType[sealedLogError](f.fault); is && !isNoKey(sealed.why) && !errors.Is(sealed.why, errOtherStack) {
		return f.fault
	}
	if f.unopened == 0 {
		return nil
	}
	if _, err := f.Key(); !isNoKey(err) {
		return f.Explain(err)
	}
	return nil
}

// Calls is [File.Opened] with one record for each call: see [form.Record.IsCall]. For a file with
// no calls it yields an error.
func (f *File) Calls() iter.Seq2[*form.Record, error] {
	return func(yield func(*form.Record, error) bool) {
		found := false
		for r, err := range f.Learn() {
			if err != nil {
				yield(nil, err)
				return
			}
			if r.IsCall() {
				if found = true; !yield(r, nil) {
					return
				}
			}
		}
		if !found {
			yield(nil, f.Explain(fmt.Errorf("this is %s and has no calls; record a log with PULUMI_DEBUG_GRPC=grpc.jsonl pulumi preview", f.Form.Name)))
		}
	}
}

// IsBorrowed reports whether the file is one of SecretsFrom.
func (f *File) IsBorrowed() bool { return f.isBorrowed }
