package cli

import (
	"errors"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/tool/pvfile"
)

const pathHelp = `PATH is a property path, such as db.users[0]["a.b"]. In a state file it starts at
the stack's outputs, and in any other file at the top; a log is a list of its
lines. With --resource it starts at that resource, as in inputs.size or
outputs.arn.`

// query is the arguments FILE [PATH] and --resource, which several commands take.
type query struct {
	*session
	file     *pvfile.File
	info     pvfile.Info
	resource string
	path     codec.Path
}

func openQuery(s *session, args []string, resource string) (q *query, err error) {
	q = &query{session: s, resource: resource}
	if len(args) > 1 {
		if q.path, err = codec.ParsePath(args[1]); err != nil {
			return nil, err
		}
		if _, rest := splitPattern(q.path); rest != nil {
			return nil, errors.New(`PATH names one value, so it cannot have a wildcard, except in get and trace; the key * is written ["*"]`)
		}
	}
	if q.file, err = s.group.Open(args[0]); err != nil {
		return nil, err
	}
	q.info = q.file.Info()
	return q, nil
}

// isWhole reports whether the query asks for all of the file.
func (q *query) isWhole() bool {
	return q.path.Len() == 0 && q.resource == "" && !q.info.IsState
}

// isWholeList reports whether it asks for all of a log, which is read one entry at a time.
func (q *query) isWholeList() bool { return q.isWhole() && q.info.IsList }

func (q *query) find() (pvfile.Part, error) {
	t, err := q.file.Get(q.resource, q.path)
	if t.Path.Len() > q.path.Len() {
		q.Note("this is " + t.Path.String())
	}
	return t, err
}

func (q *query) noteMasks(t pvfile.Part) {
	if t.Masked {
		q.Note("plain text that repeats a secret, or holds an envelope, was masked")
	}
}
