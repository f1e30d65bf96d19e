package cli

import "github.com/spf13/cobra"

// addKeyFlags adds the flags that say how to open encrypted secrets, which every command has.
func addKeyFlags(root *cobra.Command, s *session) {
	flags := root.PersistentFlags()
	flags.StringVar(&s.finder.Keys.SecretsFrom, "secrets-from", "", "take the salt from this export or Pulumi.<stack>.yaml, as a plan needs")
	flags.StringVar(&s.finder.Keys.KeyCommand, "key-command", "",
		"a shell command that reads a KMS's wrapped data key, and prints the key in base64 (or set PVWIRE_KEY_COMMAND)")
}
