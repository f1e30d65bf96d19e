package cli

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/secret/passphrase"
)

const twoPassphrasesHelp = `If the two files have different passphrases, put one in PULUMI_CONFIG_PASSPHRASE
and the other in the file named by PULUMI_CONFIG_PASSPHRASE_FILE. Both are tried
on both.`

func onePassphrase() ([]string, error) {
	text, err := passphrase.FromEnvironment()
	return []string{text}, err
}

func bothPassphrases() ([]string, error) {
	first, err := onePassphrase()
	if err != nil {
		return nil, err
	}
	// With one passphrase in hand, a file that is not named or not there is no fault.
	if second, err := os.ReadFile(os.Getenv("PULUMI_CONFIG_PASSPHRASE_FILE")); err == nil {
		return slices.Compact(append(first, strings.TrimSpace(string(second)))), nil
	}
	return first, nil
}

// openPair opens two files that may have different passphrases. If the passphrases
// open one of them, the other may stay sealed.
func (a *app) openPair(names []string) (files [2]*input.File, err error) {
	a.opener.Passphrases = bothPassphrases
	var keyErrs [2]error
	opened := false
	for i, name := range names {
		if files[i], err = a.opener.Open(name); err != nil {
			return files, err
		}
		sealed, err := firstSealed(files[i])
		if err != nil {
			return files, err
		}
		if tree.Node(sealed).Has(tree.HasSealed) {
			_, keyErrs[i] = files[i].MustUnseal(sealed)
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
			a.warn(files[i].Name + " has another passphrase, so its secrets stay sealed; put that one in the file named by " +
				"PULUMI_CONFIG_PASSPHRASE_FILE, and the first in PULUMI_CONFIG_PASSPHRASE")
		}
	}
	return files, nil
}

func firstSealed(f *input.File) (codec.Value, error) {
	for bag, err := range f.Bags(nil) {
		if err != nil || tree.Node(bag.Value).Has(tree.HasSealed) {
			return bag.Value, err
		}
	}
	return codec.Value{}, nil
}
