package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/view"
	"github.com/pvwire/pvwire/tool/leak"
)

func findCommand(s *session) *cobra.Command {
	var text, textFrom string
	var onlyPlain bool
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
	}, 1, -1, func(names []string) error { return runFind(s, names, text, textFrom, onlyPlain) })
	c.Flags().StringVar(&text, "text", "", "look for this text, which is no secret")
	c.Flags().StringVar(&textFrom, "text-from", "", `look for the text in this file, or "-", without its last line end`)
	c.Flags().BoolVar(&onlyPlain, "plain", false, "list only the matches that are not marked secret")
	c.MarkFlagsOneRequired("text", "text-from")
	c.MarkFlagsMutuallyExclusive("text", "text-from")
	return c
}

// runFind goes on past a file that cannot be read.
func runFind(s *session, names []string, text, textFrom string, onlyPlain bool) (err error) {
	switch {
	case s.output.ShowSecrets:
		return errors.New("find does not take --show-secrets")
	case textFrom == "-" && slices.Contains(names, "-"):
		return errors.New("standard input can be read only once")
	case textFrom != "":
		if text, err = s.readLine(textFrom); err != nil {
			return err
		}
	}
	search, err := leak.Find(s.group, text, names...)
	if err != nil {
		return err
	}
	s.warnOf(search.Unsearched)
	if s.fail(search.Errors...); search.Files == 0 && search.Errors == nil {
		return errors.New("there is no file to search")
	}
	s.foundIf(slices.ContainsFunc(search.Matches, func(m leak.Match) bool { return !m.Secret }))
	return view.Find(s.printer(), search, onlyPlain)
}
