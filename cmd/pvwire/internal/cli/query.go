package cli

import (
	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/locate"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
)

const pathHelp = `PATH is a property path, such as db.users[0]["a.b"]. In a state file it starts at
the stack's outputs, and in any other file at the top; a log is a list of its
lines. With --resource it starts at that resource, as in inputs.size or
outputs.arn.`

// query is the arguments FILE [PATH] and --resource, which several commands take.
type query struct {
	*session
	file     *secrets.File
	resource string
	path     codec.Path
}

func openQuery(s *session, args []string, resource string) (q *query, err error) {
	q = &query{session: s, resource: resource}
	if len(args) > 1 {
		if q.path, err = locate.ParsePath(args[1]); err != nil {
			return nil, err
		}
	}
	q.file, err = s.finder.Open(args[0])
	return q, err
}

// isWhole reports whether the query asks for all of the file.
func (q *query) isWhole() bool {
	return q.path.Len() == 0 && q.resource == "" && !q.file.Form.Is(form.StartsAtOutputs)
}

// isWholeList reports whether it asks for all of a log, which is read with eachItem.
func (q *query) isWholeList() bool { return q.isWhole() && q.file.IsList }

func (q *query) find() (locate.Target, error) {
	t, err := locate.Find(q.file, q.resource, q.path)
	if t.Completed {
		q.Note("this is " + t.Path.String())
	}
	return t, err
}

// eachItem calls f on each record of the file, until it returns an error.
func (q *query) eachItem(f func(locate.Target) error) error {
	for r, err := range q.file.Records(nil) {
		if err == nil {
			err = f(locate.Target{File: q.file, Whole: r.Value, Part: r.Value, Path: r.Path})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mask is the printer's Value, with a note if that hid anything.
func (q *query) mask(p *render.Printer, v codec.Value) codec.Value {
	masked := p.Value(v)
	if !inspect.Of(masked).Same(inspect.Of(v)) {
		q.Note("plain text that repeats a secret, or holds an envelope, was masked")
	}
	return masked
}
