package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/locate"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/secret"
)

func getCommand(s *session) *cobra.Command {
	var resource string
	var raw bool
	c := withResourceFlag(&resource, command(&cobra.Command{
		Use:   "get FILE PATH",
		Short: "Print values as plain JSON",
		Long: `Print one value as plain JSON, with no envelopes. A secret is "[secret]", and an
unknown is "[unknown]". Plain values need no passphrase. With * or [*] in PATH,
print a list of all that it matches.

` + pathHelp,
		Example: `  pvwire get export.json 'subnets[0]'
  pvwire get export.json 'subnets[*].id' --raw
  pvwire get export.json dbPassword --show-secrets --raw
  pvwire get export.json --resource db outputs.size`,
	}, 2, 2, func(args []string) error { return runGet(s, args, resource, raw) }))
	c.Flags().BoolVar(&raw, "raw", false, "print a string without quotes, and each match on its own line")
	return c
}

func runGet(s *session, args []string, resource string, raw bool) error {
	pattern, err := codec.ParsePath(args[1])
	if err != nil {
		return err
	}
	q, err := openQuery(s, args[:1], resource)
	if err != nil {
		return err
	}
	var rest []codec.Step
	q.path, rest = locate.SplitPattern(pattern)
	if q.isWholeList() {
		p, err := q.finder.Printer()
		if err != nil {
			return err
		}
		// The log's own entries take the first wildcard, and are read one at a time.
		return getMatches(q, p, q.eachItem, rest[min(len(rest), 1):], raw)
	}
	t, err := q.find()
	if err != nil {
		return err
	}
	p, err := t.File.PrinterFor(t.Part, t.Whole)
	if err != nil {
		return err
	}
	if rest != nil {
		return getMatches(q, p, func(f func(locate.Target) error) error { return f(t) }, rest, raw)
	}
	v, err := plainValue(q, p, t)
	switch {
	case err != nil:
		return err
	case raw:
		return printRaw(p, v)
	}
	return p.JSON(v)
}

// getMatches prints all that the steps lead to in each target.
func getMatches(q *query, p *render.Printer, each func(func(locate.Target) error) error, steps []codec.Step, raw bool) error {
	matcher := locate.Matcher{Found: func(v codec.Value) error { return printRaw(p, v) }}
	end := p.Err
	if !raw {
		list := p.JSONList("")
		end, matcher.Found = list.End, func(v codec.Value) error {
			if !list.Add(v) {
				return list.End()
			}
			return nil
		}
	}
	err := each(func(t locate.Target) error {
		v, err := plainValue(q, p, t)
		if err != nil {
			return err
		}
		return matcher.Match(v, steps)
	})
	switch {
	case err != nil:
		return err
	case matcher.FoundNothing():
		return q.file.Explain(errors.New("nothing matches the path"))
	}
	return end()
}

// printRaw refuses a secret or an unknown, because a script would take the mask for the value.
func printRaw(p *render.Printer, v codec.Value) error {
	text, isText := v.AsString()
	switch {
	case v.IsSecret() || text == secret.Mask && !p.ShowSecrets:
		return fmt.Errorf("the value is secret, and --raw prints no %s in its place; add --show-secrets", secret.Mask)
	case v.Kind() == codec.KindUnknown:
		return errors.New("the value is not known yet, so --raw has nothing to print")
	case isText:
		return p.RawLine(text)
	}
	line, err := v.MarshalJSON()
	p.Verbatim(append(line, '\n'))
	return cmp.Or(err, p.Err())
}

// plainValue returns a target as get prints it: masked, or with its secrets revealed.
func plainValue(q *query, p *render.Printer, t locate.Target) (codec.Value, error) {
	if !p.ShowSecrets {
		return q.mask(p, t.Part), nil
	}
	v, err := t.Reveal()
	if err == nil {
		err = t.Explain(v.Err())
	}
	if err == nil && t.File.Form.HoldsMasks(v) {
		q.Warn(t.File.Name + ` has only the text "[secret]" where Pulumi masked a secret; an export has the secret itself`)
	}
	return v.Reveal(), err
}
