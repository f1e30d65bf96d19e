package secrets

import (
	"bytes"
	"errors"
	"runtime"
	"sync"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/secret/passphrase"
)

// Unlock makes the keys of the files that have ciphertext, on all cores, because each takes
// long on purpose. It returns which files have any. What went wrong with a file or its key
// comes again when that is used.
func (f *Finder) Unlock(files []*File) (encrypted []bool) {
	return f.UnlockWithProgress(files, func() {})
}

// UnlockWithProgress is [Finder.Unlock], and calls step as it gets past each file.
func (f *Finder) UnlockWithProgress(files []*File, step func()) (encrypted []bool) {
	encrypted = make([]bool, len(files))
	if !f.Keys.canOpenAny() {
		return encrypted
	}
	// Looking for ciphertext may hold a large record, so only one file is looked at at a time.
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	var deriving sync.WaitGroup
	for i, file := range files {
		if encrypted[i] = file.hasCiphertext(); encrypted[i] {
			if _, err := f.Keys.providerOf(file.File); err == nil {
				cores <- struct{}{}
				deriving.Go(func() { _, _ = file.Key(); <-cores })
			}
		}
		step()
	}
	deriving.Wait()
	return encrypted
}

func (f *File) hasCiphertext() bool {
	mayHave := func(r *form.Record) bool {
		return bytes.Contains(r.Piece.Text, []byte("ciphertext")) || r.Owner == form.OfConfig
	}
	for r, err := range f.Records(mayHave) {
		if err != nil || holdsCiphertext(inspect.Reveal(r.Value)) {
			return err == nil
		}
	}
	return false
}

func holdsCiphertext(n inspect.Node) bool {
	for i := 0; n.HoldsSealed() && i < n.Len(); i++ {
		if holdsCiphertext(n.Child(i)) {
			return true
		}
	}
	return n.Tag() == inspect.Sealed && !n.IsMask()
}

// OpenIf is [Finder.Open] for a file that passes a test. For another it returns nil, and
// the finder does not read it.
func (f *Finder) OpenIf(name string, test func(*form.File) (bool, error)) (*File, error) {
	formed, err := openForm(f.sources, name)
	if err != nil {
		return nil, err
	}
	if passes, err := test(formed); !passes {
		return nil, err
	}
	return f.Open(name)
}

// QuietFiles turns off the progress of single files, for a command that shows its own.
func (f *Finder) QuietFiles() { f.sources.Progress = nil }

// OpenPair opens two files that may have different passphrases. If the passphrases open one
// of them, the other may stay sealed.
func (f *Finder) OpenPair(first, second string) (files [2]*File, err error) {
	f.Keys.BothPassphrases = true
	for i, name := range []string{first, second} {
		if files[i], err = f.Open(name); err != nil {
			return files, err
		}
	}
	var keyErrs [2]error
	opened := false
	for i, isEncrypted := range f.Unlock(files[:]) {
		if isEncrypted {
			_, keyErrs[i] = files[i].Key()
			opened = opened || keyErrs[i] == nil
		}
	}
	for i, err := range keyErrs {
		switch {
		case !errors.Is(err, passphrase.ErrWrongPassphrase):
		case !opened:
			return files, files[i].Explain(err)
		default:
			files[i].KeepSealed()
			f.diagnostics.Warn(files[i].Name + " has another passphrase, so its secrets stay sealed; put that one in the file named by " +
				"PULUMI_CONFIG_PASSPHRASE_FILE, and the first in PULUMI_CONFIG_PASSPHRASE")
		}
	}
	return files, nil
}
