package cli

import (
	"cmp"
	"errors"
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/tool/pvfile"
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
	q.path, rest = splitPattern(pattern)
	if q.isWholeList() {
		_, entries := q.file.Entries()
		// The log's own entries take the first wildcard, and are read one at a time.
		return getMatches(q, s.valuePrinter(), entries, rest[min(len(rest), 1):], raw)
	}
	t, err := q.find()
	if err != nil {
		return err
	}
	p := s.printer()
	s.printsValues = !p.ShowSecrets && !t.Value.IsSecret()
	if rest != nil {
		return getMatches(q, p, func(yield func(pvfile.Part, error) bool) { yield(t, nil) }, rest, raw)
	}
	v, err := plainValue(q, t)
	switch {
	case err != nil:
		return err
	case raw:
		return printRaw(p, v)
	}
	return p.JSON(v)
}

// getMatches prints all that the steps lead to in each part.
func getMatches(q *query, p *render.Printer, parts iter.Seq2[pvfile.Part, error], steps []codec.Step, raw bool) error {
	m := matcher{found: func(v codec.Value) error { return printRaw(p, v) }}
	end := p.Err
	if !raw {
		list := p.JSONList("")
		end, m.found = list.End, func(v codec.Value) error {
			if !list.Add(v) {
				return list.End()
			}
			return nil
		}
	}
	for t, err := range parts {
		var v codec.Value
		if err == nil {
			v, err = plainValue(q, t)
		}
		if err == nil {
			err = m.match(v, steps)
		}
		if err != nil {
			return err
		}
	}
	if m.foundNothing() {
		return errors.New(q.info.Name + ": nothing matches the path")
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

// plainValue returns a part as get prints it: masked, or with its secrets revealed.
func plainValue(q *query, t pvfile.Part) (codec.Value, error) {
	if q.noteMasks(t); !q.output.ShowSecrets {
		return t.Value, nil
	}
	v, err := t.Unseal()
	if err == nil {
		err = t.Explain(v.Err())
	}
	if err == nil && t.HoldsPrintedMasks() {
		q.Warn(q.info.Name + ` has only the text "[secret]" where Pulumi masked a secret; an export has the secret itself`)
	}
	return v.Reveal(), err
}
