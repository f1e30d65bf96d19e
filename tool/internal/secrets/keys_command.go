package secrets

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/secret/passphrase"
)

// unwrapDataKey runs the user's command to decrypt the data key of a cloud secrets provider. Text
// from the file reaches the command only as standard input and as a variable, so the shell never
// parses it. The command may print a key or a token, so no error quotes its output.
func (k *Keyring) unwrapDataKey(provider state.SecretsProvider) (secret.Decrypter, error) {
	wrapped, err := wrappedKey(provider)
	if err != nil {
		return nil, err
	}
	var printed shortOutput
	setUp := func(cmd *exec.Cmd) {
		cmd.Stdin, cmd.Stdout = bytes.NewReader(wrapped), &printed
		cmd.Env = append(os.Environ(), "PVWIRE_KEY_URL="+provider.URL)
		// A login agent that the command leaves running would keep its pipes open.
		cmd.WaitDelay = time.Second
	}
	if k.Waiting != nil {
		defer time.AfterFunc(patience, func() { k.Waiting("the key command") }).Stop()
	}
	switch err := runShell(k.ctx(), k.keyCommand(), setUp); {
	case k.ctx().Err() != nil:
		return nil, k.ctx().Err()
	case printed.overflowed:
		return nil, errNotAKey
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, fmt.Errorf("the key command failed (%w); its output is not shown, so add 2>FILE to it to see why", err)
	}
	dataKey, err := base64.StdEncoding.DecodeString(strings.TrimSpace(string(printed.text)))
	if err != nil {
		return nil, errNotAKey
	}
	key, err := passphrase.FromDataKey(dataKey)
	if err != nil {
		return nil, errNotAKey
	}
	return key, nil
}

// patience is how long a key command may take before the user hears of it.
const patience = 2 * time.Second

var errNotAKey = errors.New("the key command must print a key of 32 bytes in base64, and nothing else; its output is not shown")

// wrappedKey returns the bytes that the key service encrypted.
func wrappedKey(provider state.SecretsProvider) ([]byte, error) {
	wrapped, err := base64.StdEncoding.DecodeString(provider.EncryptedKey)
	if err != nil || len(wrapped) == 0 {
		return nil, errors.New("the secrets provider's encryptedkey is missing, or is not base64")
	}
	// For Azure, all but a few releases of Pulumi have stored a second layer of base64.
	if inner, err := base64.RawURLEncoding.DecodeString(string(wrapped)); err == nil && strings.HasPrefix(provider.URL, "azurekeyvault://") {
		return inner, nil
	}
	return wrapped, nil
}

// shortOutput stops a command that prints far more than a key.
type shortOutput struct {
	text       []byte
	overflowed bool
}

func (o *shortOutput) Write(p []byte) (int, error) {
	if o.overflowed = len(o.text)+len(p) > 4096; o.overflowed {
		return 0, errNotAKey
	}
	o.text = append(o.text, p...)
	return len(p), nil
}
