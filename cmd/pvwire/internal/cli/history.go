package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/view"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/tool/refs"
)

func historyCommand(s *session) *cobra.Command {
	var resource string
	return withResourceFlag(&resource, command(&cobra.Command{
		Use:   "history FOLDER STACK [PATH]",
		Short: "List a stack's updates, and what each one changed",
		Long: `List the updates of a stack in a self-managed backend, the oldest first. Each has
its time, kind, result, message and commit, and what it changed in config, outputs
and resources. A secret is shown as changed, with neither value.

With --resource or PATH, list only the updates that changed that. PATH names an
output or a setting, or with --resource a property. It may have wildcards.

If the stack's passphrase was changed, put one in PULUMI_CONFIG_PASSPHRASE and the
other in the file named by PULUMI_CONFIG_PASSPHRASE_FILE.

With --output json: {"updates": [{"number", "time", "kind", "result", "message",
"commit", "dirty", "changes": [{"resource", "path", "change", "old", "new"}]}]}.
An update with a missing or damaged file also has "notCompared", and the exit
status is then 2.`,
		Example: `  pvwire history ~/.pulumi network/prod
  pvwire history ~/.pulumi network/prod vpcId
  pvwire history ~/.pulumi network/prod aws:region
  pvwire history ~/.pulumi app/prod --resource db inputs.size`,
	}, 2, 3, func(args []string) error { return runHistory(s, args, resource) }))
}

func runHistory(s *session, args []string, resource string) (err error) {
	if !isFolder(args[0]) {
		return errors.New(args[0] + " is no folder; give that of a self-managed backend, such as ~/.pulumi")
	}
	var path codec.Path
	if len(args) > 2 {
		if path, err = codec.ParsePath(args[2]); err != nil {
			return err
		}
	}
	s.TerminalOnly = true
	history, isEmpty := view.NewHistory(s.valuePrinter()), true
	for update, err := range refs.History(s.group, args[0], args[1], resource, path) {
		if err != nil {
			return err
		}
		s.EndProgress()
		for _, gap := range update.Gaps {
			s.fail(errors.New(gap.Reason))
		}
		if isEmpty = false; !history.Add(update) {
			break
		}
	}
	if isEmpty {
		s.Note("the backend has no history of " + args[1])
	}
	return history.End()
}
