package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/tool/pvfile"
)

func convertCommand(s *session) *cobra.Command {
	var to, resource string
	c := command(&cobra.Command{
		Use:   "convert FILE [PATH] --to rpc|state|proto",
		Short: "Write one property bag in another form",
		Long: `Write one property bag as JSON in the RPC form or the state form, or as the bytes
of a protobuf Struct. It refuses to write a secret in the clear without
--show-secrets; an encrypted one goes into the state form as it is. What the form
cannot hold is an error or a warning.

` + pathHelp,
		Example: `  pvwire convert payload.pb --to rpc --show-secrets
  pvwire convert export.json --resource db inputs --to state
  pvwire convert bag.json --to proto > bag.pb`,
	}, 1, 2, func(args []string) error { return runConvert(s, args, resource, to) })
	c.Flags().StringVar(&to, "to", "", "rpc, state or proto")
	s.completeWith(c, "to", "rpc", "state", "proto")
	return withResourceFlag(&resource, c)
}

func runConvert(s *session, args []string, resource, to string) error {
	if err := oneOf("--to", to, "rpc", "state", "proto"); err != nil {
		return err
	}
	q, err := openQuery(s, args, resource)
	if err != nil {
		return err
	}
	if q.isWhole() && q.info.HasResources && !q.hasOneEntry() {
		return fmt.Errorf("%s: this is %s, with many property bags; name one with PATH or --resource", q.info.Name, q.info.Form)
	}
	t, err := q.find()
	if err != nil {
		return err
	}
	p := s.valuePrinter()
	v, err := convertible(p, t, to == "state")
	if err != nil {
		return err
	}
	if t.HoldsPrintedMasks() {
		s.Warn(`the text "[secret]" is written as it is; if this is the output of pulumi stack output, the secrets are not in it`)
	}
	if to == "proto" {
		return printStruct(p, t, v)
	}
	spelling := map[string]pvjson.Form{"rpc": pvjson.RPC, "state": pvjson.State}[to]
	text, err := pvjson.Encode(v, spelling, codec.RevealSecrets(), pvjson.OnLoss(func(loss *codec.Error) {
		s.Warn(t.Explain(loss).Error())
	}))
	if err != nil {
		return t.Explain(err)
	}
	return p.JSONText(text)
}

func printStruct(p *render.Printer, t pvfile.Part, v codec.Value) error {
	if inspect.Of(v).Tag() != inspect.Map {
		return t.Explain(errors.New("a protobuf Struct must be a plain map, and this is not one"))
	}
	wire, err := codec.EncodeBytes(v)
	if err != nil {
		return t.Explain(err)
	}
	if err := p.CheckBinary(); err != nil {
		return err
	}
	_, err = p.Write(wire)
	return err
}

// convertible returns the value to write, if that shows no secret unasked.
func convertible(p *render.Printer, t pvfile.Part, keepsSealed bool) (codec.Value, error) {
	if err := t.Value.Err(); err != nil {
		return t.Value, t.Explain(err)
	}
	if p.ShowSecrets {
		return t.Unseal()
	}
	const cure = "; add --show-secrets if that is what you want"
	n := inspect.Of(t.Value)
	if n.HoldsOpenSecret() || n.HoldsSealed() && !keepsSealed {
		// A secret in an envelope's extra field has no path.
		var first codec.Path
		_, marks := t.Value.RevealMarks()
		for first = range marks.SecretPaths() {
			break
		}
		return t.Value, t.Explain(&codec.Error{Path: first, Err: codec.ErrSecret, Detail: "this secret would be written in the clear" + cure})
	}
	if t.Masked {
		return t.Value, t.Explain(errors.New("plain text repeats a secret or holds an envelope, and would be written in the clear" + cure))
	}
	return t.Value, nil
}

// hasOneEntry is true of what pulumi state get prints.
func (q *query) hasOneEntry() bool {
	count, _ := q.file.Entries()
	return count == 1 && !q.info.IsList
}
