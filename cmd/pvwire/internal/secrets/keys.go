package secrets

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/source"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/secret/passphrase"
)

// NoKeyError says that nothing was given to open a file's secrets with. A key that does not
// fit is another error.
type NoKeyError struct{ Cure string }

func (e NoKeyError) Error() string { return "the secret is encrypted; " + e.Cure }

func isNoKey(err error) bool {
	_, is := errors.AsType[NoKeyError](err)
	return is
}

// Cure returns what to do about an error of [File.Key].
func Cure(err error) string {
	if noKey, ok := errors.AsType[NoKeyError](err); ok {
		return noKey.Cure
	}
	return err.Error()
}

const showSecretsCure = "Pulumi Cloud or a KMS, pipe in `pulumi stack export --show-secrets`"

var (
	errNoPassphrase  = NoKeyError{"set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE; with " + showSecretsCure}
	errNoSalt        = NoKeyError{"this file has no salt, so name the stack's export or Pulumi.<stack>.yaml with --secrets-from; with " + showSecretsCure}
	errRedacted      = NoKeyError{"this is a redacted copy, which no key opens; use the original"}
	errOtherProvider = NoKeyError{"pvwire works offline, so with " + showSecretsCure}
	errNoKeyCommand  = NoKeyError{errOtherProvider.Cure + ", or give a command that unwraps the KMS's key with --key-command"}
)

// Keyring makes each key of a run once. It is safe for concurrent use after its fields are set.
type Keyring struct {
	// SecretsFrom names the file that has the secrets provider, for files that lack one.
	SecretsFrom string
	// BothPassphrases tries the passphrase file even if PULUMI_CONFIG_PASSPHRASE is set.
	BothPassphrases bool
	// KeyCommand is the shell command that unwraps a data key. If it is empty, the one in
	// PVWIRE_KEY_COMMAND is taken.
	KeyCommand string

	sources *source.Opener
	lock    sync.Mutex
	keys    map[state.SecretsProvider]func() (secret.Decrypter, error)

	// Each of these is read once, because it may be a pipe.
	borrowed    once[state.SecretsProvider]
	passphrases once[[]string]
}

type once[T any] struct {
	sync.Once
	result T
	err    error
}

func (o *once[T]) get(f func() (T, error)) (T, error) {
	o.Do(func() { o.result, o.err = f() })
	return o.result, o.err
}

// For returns the key of a secrets provider. Calls for different providers run in parallel.
func (k *Keyring) For(provider state.SecretsProvider) (secret.Decrypter, error) {
	k.lock.Lock()
	if k.keys == nil {
		k.keys = map[state.SecretsProvider]func() (secret.Decrypter, error){}
	}
	key := k.keys[provider]
	if key == nil {
		key = sync.OnceValues(func() (secret.Decrypter, error) { return k.make(provider) })
		k.keys[provider] = key
	}
	k.lock.Unlock()
	return key()
}

func (k *Keyring) make(provider state.SecretsProvider) (secret.Decrypter, error) {
	switch {
	case provider.Type == "cloud" && k.keyCommand() == "":
		return nil, errNoKeyCommand
	case provider.Type == "cloud":
		return unwrapDataKey(k.keyCommand(), provider)
	case provider.Type != "" && provider.Type != "passphrase":
		return nil, errOtherProvider
	case provider.Salt == passphrase.BlankSalt:
		return nil, errRedacted
	case provider.Salt == "":
		return nil, errNoSalt
	}
	candidates, err := k.passphrases.get(k.readPassphrases)
	if err != nil {
		return nil, err
	}
	for _, candidate := range candidates {
		switch key, err := passphrase.Unlock(candidate, provider.Salt); {
		case err == nil:
			return key, nil
		case !errors.Is(err, passphrase.ErrWrongPassphrase):
			return nil, err
		}
	}
	return nil, fmt.Errorf("%w for this stack; check PULUMI_CONFIG_PASSPHRASE, or unset it to leave the secrets sealed", passphrase.ErrWrongPassphrase)
}

// canOpenAny reports whether the user gave anything to make a key from.
func (k *Keyring) canOpenAny() bool {
	_, err := k.passphrases.get(k.readPassphrases)
	return err == nil || k.keyCommand() != ""
}

func (k *Keyring) keyCommand() string { return cmp.Or(k.KeyCommand, os.Getenv("PVWIRE_KEY_COMMAND")) }

func (k *Keyring) readPassphrases() ([]string, error) {
	first, err := passphrase.FromEnvironment()
	switch {
	case errors.Is(err, passphrase.ErrNotSet):
		return nil, errNoPassphrase
	case err != nil:
		return nil, err
	}
	all := []string{first}
	if _, isSet := os.LookupEnv("PULUMI_CONFIG_PASSPHRASE"); isSet && k.BothPassphrases {
		// With one passphrase in hand, a file that is not named or not there is no fault.
		if second, err := os.ReadFile(os.Getenv("PULUMI_CONFIG_PASSPHRASE_FILE")); err == nil {
			all = append(all, strings.TrimSpace(string(second)))
		}
	}
	return slices.Compact(all), nil
}

// providerOf returns a file's own secrets provider, or else that of --secrets-from.
func (k *Keyring) providerOf(file *form.File) (state.SecretsProvider, error) {
	provider, err := file.SecretsProvider()
	if err != nil || provider.Type != "" || k.SecretsFrom == "" {
		return provider, err
	}
	if provider, err = k.borrowed.get(k.borrowProvider); err != nil {
		return provider, fmt.Errorf("--secrets-from %w", err)
	}
	return provider, nil
}

func (k *Keyring) borrowProvider() (state.SecretsProvider, error) {
	file, err := openForm(k.sources, k.SecretsFrom)
	if err != nil {
		return state.SecretsProvider{}, err
	}
	provider, err := file.SecretsProvider()
	switch {
	case err != nil || provider.Type != "":
	case file.Form.Is(form.NamesItsProvider):
		err = errors.New("it has no secrets provider")
	default:
		err = errors.New("it is neither an export nor a Pulumi.<stack>.yaml with an encryptionsalt")
	}
	return provider, file.Explain(err)
}
