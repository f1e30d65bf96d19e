package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/internal/jsontree"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret/passphrase"
)

// errNoKey is the cause when nothing was given to open a file's secrets with.
var errNoKey = errors.New("the secret is encrypted")

// unlocked is the outcome of deriving the key for one salt.
type unlocked struct {
	key *passphrase.Key
	err error
}

// Unseal opens the secrets in a part of the file if there is a key, and tells the
// opener of them. A wrong passphrase is an error, and having none is not.
func (f *File) Unseal(v codec.Value) (opened codec.Value, err error) {
	if opened = v; !f.lacksKey {
		opened, err = f.MustUnseal(v)
		f.lacksKey = errors.Is(err, errNoKey)
	}
	if f.lacksKey || errors.Is(err, codec.ErrSealed) {
		opened, err = v, nil
	}
	if f.Form == State || tree.Node(v).Has(tree.HasSealed) {
		f.opener.Secrets.Learn(opened)
	}
	return opened, err
}

// MustUnseal is Unseal for secrets that have to be read. On an error it returns v.
func (f *File) MustUnseal(v codec.Value) (codec.Value, error) {
	if !tree.Node(v).Has(tree.HasSealed) {
		return v, nil
	}
	key := lazyKey{file: f}
	opened, err := pvjson.Unseal(v, &key, f.options()...)
	if err != nil {
		return v, cmp.Or(key.err, err)
	}
	return opened, nil
}

// lazyKey derives no key for a file that has only masks.
type lazyKey struct {
	file *File
	err  error
}

func (k *lazyKey) Decrypt(ciphertext string) ([]byte, error) {
	key, err := k.file.Key()
	if k.err = err; err != nil {
		return nil, err
	}
	return key.Decrypt(ciphertext)
}

// KeepSealed makes a wrong passphrase count as none, for one file of two.
func (f *File) KeepSealed() { f.lacksKey = true }

// explainAt says where in the file a bag's error is.
func (f *File) explainAt(bag Bag, err error) error {
	if len(codec.Errors(err)) > 0 {
		if err = jsontree.Under(bag.Path, err); f.Form == State {
			err = fmt.Errorf("resource %s: %w", bag.Resource, err)
		}
	}
	return f.Explain(err)
}

const showSecretsCure = "Pulumi Cloud or a KMS, pipe in `pulumi stack export --show-secrets`"

var (
	errNoPassphrase  = noKey("set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE; with " + showSecretsCure)
	errNoSalt        = noKey("this file has no salt, so name the stack's export or Pulumi.<stack>.yaml with --secrets-from; with " + showSecretsCure)
	errOtherProvider = noKey("pvwire works offline, so with " + showSecretsCure)
)

func noKey(cure string) error { return fmt.Errorf("%w; %s", errNoKey, cure) }

// Cure returns the advice in an error of [File.Key].
func Cure(err error) string { return strings.TrimPrefix(err.Error(), errNoKey.Error()+"; ") }

// Key returns the file's key. It is derived once for each salt.
func (f *File) Key() (*passphrase.Key, error) {
	provider, err := f.secretsProvider()
	switch {
	case err != nil:
		return nil, err
	case provider.Type != "" && provider.Type != "passphrase":
		return nil, errOtherProvider
	case provider.Salt == "":
		return nil, errNoSalt
	}
	s := f.opener
	outcome, done := s.keys[provider.Salt]
	if !done {
		if s.keys == nil {
			s.keys = map[string]unlocked{}
		}
		outcome.key, outcome.err = s.unlock(provider.Salt)
		s.keys[provider.Salt] = outcome
	}
	return outcome.key, outcome.err
}

func (s *Opener) unlock(salt string) (*passphrase.Key, error) {
	candidates, err := s.Passphrases()
	switch {
	case errors.Is(err, passphrase.ErrNotSet):
		return nil, errNoPassphrase
	case err != nil:
		return nil, err
	}
	for _, candidate := range candidates {
		if key, err := passphrase.Unlock(candidate, salt); !errors.Is(err, passphrase.ErrWrongPassphrase) {
			return key, err
		}
	}
	return nil, fmt.Errorf("%w for this stack; check PULUMI_CONFIG_PASSPHRASE, or unset it to leave the secrets sealed", passphrase.ErrWrongPassphrase)
}

func (f *File) secretsProvider() (state.SecretsProvider, error) {
	if f.Form == State && f.header.SecretsProvider.Type == "" && !f.headerComplete {
		// With sorted keys, the provider comes after the resources.
		for _, err := range f.Bags(func(resourceref.URN) bool { return false }) {
			return state.SecretsProvider{}, err
		}
	}
	if f.header.SecretsProvider.Type == "" && f.opener.SecretsFrom != "" {
		provider, err := f.opener.providerFrom(f.opener.SecretsFrom)
		if err != nil {
			return provider, fileError{fmt.Errorf("--secrets-from %s: %w", f.opener.SecretsFrom, err)}
		}
		f.header.SecretsProvider = provider
	}
	return f.header.SecretsProvider, nil
}

// providerFrom reads the salt in an export, or in a stack's settings.
func (s *Opener) providerFrom(name string) (provider state.SecretsProvider, err error) {
	f := &File{Name: name, opener: s}
	if f.source, err = s.openSource(name); err != nil {
		return provider, err
	}
	text, err := f.source.open(f.watch)
	if err != nil {
		return provider, err
	}
	exported := isState(text)
	if text, err = f.source.open(f.watch); err != nil {
		return provider, err
	}
	if exported {
		_, header, err := state.ReadOutputs(text, f.options()...)
		if err == nil && header.SecretsProvider.Type == "" {
			err = errors.New("it has no secrets provider")
		}
		return header.SecretsProvider, err
	}
	return providerFromSettings(text)
}

func providerFromSettings(text io.Reader) (state.SecretsProvider, error) {
	var settings struct {
		Salt     string `yaml:"encryptionsalt"`
		Provider string `yaml:"secretsprovider"`
	}
	// The parser's errors quote the file, so they are not passed on.
	switch err := yaml.NewDecoder(text).Decode(&settings); {
	case err != nil && !errors.Is(err, io.EOF):
		return state.SecretsProvider{}, errors.New("it is neither an export nor valid YAML settings")
	case settings.Salt != "":
		return state.SecretsProvider{Type: "passphrase", Salt: settings.Salt}, nil
	case settings.Provider != "" && settings.Provider != "passphrase":
		return state.SecretsProvider{Type: "cloud"}, nil
	}
	return state.SecretsProvider{}, errors.New("it is neither an export nor a Pulumi.<stack>.yaml with an encryptionsalt")
}
