package secrets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/tool/internal/form"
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

// secretsFromOption is how a message names the option.
const secretsFromOption = "pvfile.SecretsFrom"

const showSecretsCure = "Pulumi Cloud or a KMS, pipe in `pulumi stack export --show-secrets`"

var (
	errNoPassphrase  = NoKeyError{"give pvfile.Passphrases or pvfile.KeysFromEnvironment; with " + showSecretsCure}
	errNoVariable    = NoKeyError{"set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE; with " + showSecretsCure}
	errNoSalt        = NoKeyError{"this file has no salt, so name the stack's export or Pulumi.<stack>.yaml with " + secretsFromOption + "; with " + showSecretsCure}
	errRedacted      = NoKeyError{"this is a redacted copy, which no key opens; use the original"}
	errOtherProvider = NoKeyError{"pvwire works offline, so with " + showSecretsCure}
	errNoKeyCommand  = NoKeyError{errOtherProvider.Cure + ", or give a command that unwraps the KMS's key with pvfile.KeyCommand"}
)

// Keyring makes each key of a group once. It is safe for concurrent use after its fields are set.
type Keyring struct {
	// Passphrases are tried in order.
	Passphrases []secret.Value[string]
	// KeyCommand is the shell command that unwraps a data key.
	KeyCommand string
	// UsesEnvironment adds the passphrases and the key command that the environment has.
	UsesEnvironment bool
	// Context, if it is set, ends a key command. Waiting, if it is set, hears of a slow one.
	Context context.Context
	Waiting func(what string)

	// lender returns the secrets provider for files that lack one.
	lender   func() (state.SecretsProvider, error)
	prepared sync.Once
	lock     sync.Mutex
	keys     map[state.SecretsProvider]func() (secret.Decrypter, error)
	// These are read once, because the file may be a pipe.
	fromEnvironment func() (string, error)
	passphraseFile  func() ([]byte, error)
}

// For returns the key of a secrets provider. Calls for different providers run in parallel.
func (k *Keyring) For(provider state.SecretsProvider) (secret.Decrypter, error) {
	k.prepared.Do(k.prepare)
	k.lock.Lock()
	key := k.keys[provider]
	if key == nil {
		key = sync.OnceValues(func() (secret.Decrypter, error) { return k.make(provider) })
		k.keys[provider] = key
	}
	k.lock.Unlock()
	return key()
}

func (k *Keyring) prepare() {
	k.keys = map[state.SecretsProvider]func() (secret.Decrypter, error){}
	k.fromEnvironment = sync.OnceValues(passphrase.FromEnvironment)
	k.passphraseFile = sync.OnceValues(func() ([]byte, error) { return os.ReadFile(os.Getenv(passphraseFileVariable)) })
}

func (k *Keyring) make(provider state.SecretsProvider) (secret.Decrypter, error) {
	switch {
	case provider.Type == "cloud" && k.keyCommand() == "":
		return nil, errNoKeyCommand
	case provider.Type == "cloud":
		return k.unwrapDataKey(provider)
	case provider.Type != "" && provider.Type != "passphrase":
		return nil, errOtherProvider
	case provider.Salt == passphrase.BlankSalt:
		return nil, errRedacted
	case provider.Salt == "":
		return nil, errNoSalt
	case !k.hasPassphrase() && k.UsesEnvironment:
		return nil, errNoVariable
	case !k.hasPassphrase():
		return nil, errNoPassphrase
	}
	for candidate, err := range k.passphrases {
		if err = cmp.Or(err, k.ctx().Err()); err != nil {
			return nil, err
		}
		switch key, err := passphrase.Unlock(candidate, provider.Salt); {
		case err == nil:
			return key, nil
		case !errors.Is(err, passphrase.ErrWrongPassphrase):
			return nil, err
		}
	}
	if len(k.Passphrases) > 0 {
		return nil, fmt.Errorf("%w for this stack", passphrase.ErrWrongPassphrase)
	}
	return nil, fmt.Errorf("%w for this stack; check PULUMI_CONFIG_PASSPHRASE, or unset it to leave the secrets sealed", passphrase.ErrWrongPassphrase)
}

func (k *Keyring) ctx() context.Context { return cmp.Or(k.Context, context.Background()) }

const passphraseVariable, passphraseFileVariable = "PULUMI_CONFIG_PASSPHRASE", "PULUMI_CONFIG_PASSPHRASE_FILE"

func (k *Keyring) variable(name string) (value string, isSet bool) {
	if !k.UsesEnvironment {
		return "", false
	}
	return os.LookupEnv(name)
}

func (k *Keyring) hasPassphrase() bool {
	_, isSet := k.variable(passphraseVariable)
	file, _ := k.variable(passphraseFileVariable)
	return isSet || file != "" || len(k.Passphrases) > 0
}

// passphrases yields the passphrases to try. The engine ignores PULUMI_CONFIG_PASSPHRASE_FILE if
// PULUMI_CONFIG_PASSPHRASE is set. Here both are tried, so that two stacks can be opened at once.
func (k *Keyring) passphrases(yield func(string, error) bool) {
	k.prepared.Do(k.prepare)
	for _, given := range k.Passphrases {
		if !yield(given.Reveal(), nil) {
			return
		}
	}
	if !k.UsesEnvironment {
		return
	}
	first, err := k.fromEnvironment()
	if _, isSet := k.variable(passphraseVariable); errors.Is(err, passphrase.ErrNotSet) || !yield(first, err) || !isSet {
		return
	}
	// With one passphrase in hand, a file that is not named or not there is no fault.
	if second, err := k.passphraseFile(); err == nil {
		yield(strings.TrimSpace(string(second)), nil)
	}
}

// canOpenAny reports whether the user gave anything to make a key from.
func (k *Keyring) canOpenAny() bool { return k.hasPassphrase() || k.keyCommand() != "" }

func (k *Keyring) keyCommand() string {
	fromEnvironment, _ := k.variable("PVWIRE_KEY_COMMAND")
	return cmp.Or(k.KeyCommand, fromEnvironment)
}

// providerOf returns a file's own secrets provider, or else that of SecretsFrom.
func (k *Keyring) providerOf(file *form.File) (state.SecretsProvider, error) {
	provider, err := file.SecretsProvider()
	if err != nil || provider.Type != "" || k.lender == nil {
		return provider, err
	}
	if provider, err = k.lender(); err != nil {
		return provider, fmt.Errorf("%s %w", secretsFromOption, err)
	}
	return provider, nil
}

// lentProvider takes the result of opening the last file of SecretsFrom.
func lentProvider(file *form.File, openErr error) (state.SecretsProvider, error) {
	if openErr != nil {
		return state.SecretsProvider{}, openErr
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
