package pvfile

import (
	"context"
	"io"

	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// Option says how the files of a [Group] are read.
type Option struct{ apply func(*secrets.Finder) }

// Passphrases are tried, in order, on each stack whose secrets are under a passphrase.
func Passphrases(passphrases ...string) Option {
	return Option{func(f *secrets.Finder) {
		for _, passphrase := range passphrases {
			f.Keys.Passphrases = append(f.Keys.Passphrases, secret.New(passphrase))
		}
	}}
}

// KeyCommand is a shell command that opens stacks under a KMS. It reads the wrapped data key
// from standard input and the key's URL from PVWIRE_KEY_URL, and prints the key in base64. It
// runs in this process's environment.
func KeyCommand(command string) Option {
	return Option{func(f *secrets.Finder) { f.Keys.KeyCommand = command }}
}

// KeysFromEnvironment also tries PULUMI_CONFIG_PASSPHRASE, the file that
// PULUMI_CONFIG_PASSPHRASE_FILE names, and PVWIRE_KEY_COMMAND. Without it no variable is read.
func KeysFromEnvironment() Option {
	return Option{func(f *secrets.Finder) { f.Keys.UsesEnvironment = true }}
}

// SecretsFrom names more files whose secrets count, such as a stack's export beside its event
// log. The last one lends its key to files that have no salt, such as a plan. One that cannot
// be read is a [Gap].
func SecretsFrom(names ...string) Option {
	return Option{func(f *secrets.Finder) { f.SecretsFrom = append(f.SecretsFrom, names...) }}
}

// ShowSecrets leaves plain copies of secrets unmasked, and lets the other tool packages return
// secrets in the clear. Package leak hides them all the same.
func ShowSecrets() Option { return Option{func(f *secrets.Finder) { f.ShowSecrets = true }} }

// Context ends all work on the files, in any tool package, when ctx ends.
func Context(ctx context.Context) Option {
	return Option{func(f *secrets.Finder) { f.Sources.Context, f.Keys.Context = ctx, ctx }}
}

// Stdin makes the name "-" stand for all that r gives. It is held in memory, compressed.
func Stdin(r io.Reader) Option { return Option{func(f *secrets.Finder) { f.Sources.Stdin = r }} }

// Progress tells report how far the reading of a large file or folder has come. A percent of -1
// says that a slow key command is being waited for. report may be called on another goroutine,
// but never twice at once.
func Progress(report func(what string, percent int)) Option {
	return Option{func(f *secrets.Finder) {
		f.Sources.Progress, f.Keys.Waiting = report, func(what string) { f.Sources.Report(what, -1) }
	}}
}
