// Package redact copies a file without its secrets, one record at a time. It changes nothing else,
// not even the layout. Package secrets decides what is secret.
package redact

import (
	"bufio"
	"cmp"
	"io"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// Report counts what was taken out.
type Report struct {
	// Secrets were marked, and Keys are salts and wrapped data keys.
	Secrets, Keys int
	// Masked counts the secrets of which the file had only a mask.
	Masked int
	// Copies are the plain values that held a secret, an envelope or a private key.
	Copies int
	// Bare counts the values that were hidden for where they stand.
	Bare map[secrets.Reason]int
	// StandIns counts the different strings and numbers that got a stand-in.
	StandIns int
}

// redactor decides what becomes of the values of one file.
type redactor struct {
	Report
	file  *secrets.File
	known *secrets.Known
	out   *bufio.Writer
	// standIns is nil unless all text is replaced.
	standIns *standIns
	at       position
	// mayHaveFloats is set for a record whose text has the signature of a float.
	mayHaveFloats bool
	err           error
}

func (r *redactor) fail(err error) { r.err = cmp.Or(r.err, err) }

func (r *redactor) write(text []byte) {
	_, err := r.out.Write(text)
	r.fail(err)
}

// File writes the redacted contents of a file, uncompressed and as UTF-8. With all, every
// string and number gets a stand-in. The finder has learned all its files.
func File(w io.Writer, file *secrets.File, all bool) (_ Report, err error) {
	r := &redactor{Report: Report{Bare: map[secrets.Reason]int{}}, file: file, known: &file.Finder().Known, out: bufio.NewWriterSize(w, 64<<10)}
	if all {
		r.standIns = newStandIns(r.known)
	}
	switch {
	case file.IsPlainText():
		var text string
		if text, err = file.Text(); err == nil {
			r.write(r.plainText(text, 1))
			err = r.err
		}
	case file.Form.Rewrite != nil:
		err = r.rewrite()
	default:
		err = file.Read(r.copyJSON)
	}
	if all {
		r.StandIns = r.standIns.count()
	}
	if err == nil {
		err = r.out.Flush()
	}
	return r.Report, file.Explain(err)
}

// rewrite is for a form that writes its own records.
func (r *redactor) rewrite() error {
	for record, err := range r.file.Records(nil) {
		var text []byte
		if err == nil {
			r.at.start(record)
			text, err = r.file.Form.Rewrite(record, editor{r})
		}
		if err = cmp.Or(err, r.err); err != nil {
			return err
		}
		r.write(text)
	}
	return r.err
}

// editor is the redactor as a [form.Editor].
type editor struct{ *redactor }

func (e editor) Value(keys []string, v codec.Value) codec.Value {
	n := inspect.Reveal(v)
	return e.known.Hide(lastKey(keys), n, e.redactor).Apply(n).Value()
}

func (e editor) Key(key string, i int) string { return e.maskedKey(key, i) }

func (e editor) Text(keys []string, before string) string {
	if standIn, isMaterial := e.material(keys, before, len(keys) > 1 && keys[len(keys)-1] != "secure"); isMaterial {
		return standIn
	}
	switch {
	case e.standIns != nil && e.file.Form.HasComments():
		return e.standIns.text(before)
	case len(keys) == 0:
		if after := secrets.WithoutCredential(before); after != before {
			e.Bare[secrets.Credential]++
			before = after
		}
		return e.copies(before)
	}
	why := e.known.Bare(lastKey(keys), text(before))
	// The finder does not read an ESC environment that is written out beside the config.
	if keys[0] == "environment" && secrets.IsCredential(lastKey(keys), text(before)) {
		why = secrets.Credential
	}
	if why != secrets.NoReason {
		return e.Whole(text(before), why).Text()
	}
	return e.copies(before)
}
