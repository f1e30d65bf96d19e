package secrets

import (
	"bytes"
	"errors"
	"runtime"
	"sync"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// Unlock makes the keys of the files that have ciphertext, on all cores, because each takes
// long on purpose. It calls step as it gets past each file, and returns which have any ciphertext.
// What went wrong with a file or its key comes again when that is used.
func Unlock(files []*File, step func()) (encrypted []bool) {
	encrypted = make([]bool, len(files))
	// Looking for ciphertext may hold a large record, so only one file is looked at at a time.
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	var deriving sync.WaitGroup
	for i, file := range files {
		if encrypted[i] = file.keys.canOpenAny() && file.hasCiphertext(); encrypted[i] {
			if _, err := file.keys.providerOf(file.File); err == nil {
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

// UnlockPair makes the keys of two files that may have different passphrases. If the passphrases open one
// of them, the other may stay sealed.
func UnlockPair(files []*File) error {
	var keyErrs [2]error
	opened := false
	for i, isEncrypted := range Unlock(files, func() {}) {
		if isEncrypted {
			_, keyErrs[i] = files[i].Key()
			opened = opened || keyErrs[i] == nil
		}
	}
	for i, err := range keyErrs {
		switch {
		case !errors.Is(err, passphrase.ErrWrongPassphrase):
		case !opened:
			return files[i].Explain(err)
		default:
			files[i].KeepSealed()
			files[i].finder.AddGap(files[i].Name, files[i].Name+" has another passphrase, so its secrets stay sealed; put that one in the file named by "+
				"PULUMI_CONFIG_PASSPHRASE_FILE, and the first in PULUMI_CONFIG_PASSPHRASE")
		}
	}
	return nil
}
