package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/find"
)

func findCommand(s *session) *cobra.Command {
	var text, textFrom string
	c := command(&cobra.Command{
		Use:   "find PATH... --text TEXT | --text-from FILE",
		Short: "Say where a text stands, marked secret or plain",
		Long: `Say where a text stands in files and folders, and whether it is marked secret
there. It looks inside the secrets that it can open, through encodings such as
base64, and in a backend's .bak, history and backups, where a leak lives on after
it is mended. The text is never printed.

Give a secret with --text-from, because an argument stays in the shell's history.
The exit status is 1 if the text stands anywhere unmarked.`,
		Example: `  pulumi config get dbPassword | pvwire find ~/.pulumi --text-from -
  pvwire find export.json grpc.jsonl --text db.example.com`,
	}, 1, -1, func(names []string) error { return runFind(s, names, text, textFrom) })
	c.Flags().StringVar(&text, "text", "", "look for this text, which is no secret")
	c.Flags().StringVar(&textFrom, "text-from", "", `look for the text in this file, or "-", without its last line end`)
	c.MarkFlagsOneRequired("text", "text-from")
	c.MarkFlagsMutuallyExclusive("text", "text-from")
	return c
}

// runFind goes on past a file that cannot be read.
func runFind(s *session, names []string, text, textFrom string) (err error) {
	if s.options.ShowSecrets {
		return errors.New("find does not take --show-secrets")
	}
	if textFrom != "" {
		if text, err = s.finder.ReadText(textFrom); err != nil {
			return err
		}
		text = strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
	}
	if text == "" {
		return errors.New("the text to find is empty")
	}
	s.finder.Keys.BothPassphrases = true
	search := find.New(s.finder, s.Diagnostics, text)
	for _, path := range names {
		for name, err := range search.Names(path) {
			if err == nil {
				err = search.File(name)
			}
			if errors.Is(err, find.ErrTooManyMatches) {
				return err
			} else if err != nil {
				s.fail(err)
			}
		}
	}
	if search.Files == 0 && s.status != exitFailed {
		return errors.New("there is no file to search")
	}
	s.foundIf(search.Plain() > 0)
	p := s.finder.PrinterDespiteFaults()
	if p.WantsJSON() {
		return search.PrintJSON(p)
	}
	search.PrintText(p)
	return nil
}
