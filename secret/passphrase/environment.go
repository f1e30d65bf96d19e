package passphrase

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// ErrNotSet is returned by [FromEnvironment] when neither variable is set.
var ErrNotSet = errors.New("neither PULUMI_CONFIG_PASSPHRASE nor PULUMI_CONFIG_PASSPHRASE_FILE is set")

// FromEnvironment finds the passphrase as the engine does. PULUMI_CONFIG_PASSPHRASE
// wins when it is set, even to nothing. Next comes the file named by
// PULUMI_CONFIG_PASSPHRASE_FILE, without the white space around its text.
func FromEnvironment() (string, error) {
	if passphrase, ok := os.LookupEnv("PULUMI_CONFIG_PASSPHRASE"); ok {
		return passphrase, nil
	}
	file := os.Getenv("PULUMI_CONFIG_PASSPHRASE_FILE")
	if file == "" {
		return "", ErrNotSet
	}
	text, err := os.ReadFile(file)
	if err != nil {
		// The name is left out: people do put the passphrase itself in this variable.
		return "", fmt.Errorf("cannot read the file named by PULUMI_CONFIG_PASSPHRASE_FILE: %w", errors.Unwrap(err))
	}
	return strings.TrimSpace(string(text)), nil
}
