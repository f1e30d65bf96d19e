package render

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/pvwire/pvwire/codec"
)

// Masker hides the secrets that stand outside their envelopes.
type Masker interface {
	Text(text string) string
	Path(path codec.Path) codec.Path
	Value(v codec.Value) codec.Value
}

// Printer writes a command's result. Commands get theirs from the finder of secrets.
//
// All that comes from a file goes through Text, Path, Value or Plain before it is printed.
// After an error in writing, nothing more is printed, and the run reports it at its end.
type Printer struct {
	Terminal
	Options
	out    *Output
	masker Masker
	// safe is scratch space.
	safe []byte
}

// Printer returns a Printer that hides what the masker knows, unless secrets are to be shown.
func (o *Output) Printer(masker Masker) *Printer {
	return &Printer{Terminal: o.terminal, Options: o.Options, out: o, masker: masker}
}

// Text returns text with the secrets in it masked.
func (p *Printer) Text(fromFile string) string {
	if p.ShowSecrets {
		return fromFile
	}
	return p.masker.Text(fromFile)
}

// Path returns a path as text, with the secrets in its keys masked.
func (p *Printer) Path(path codec.Path) string {
	if p.ShowSecrets {
		return path.String()
	}
	return p.masker.Path(path).String()
}

// Value returns a value with the plain copies of secrets masked. If there are none, the
// result is the same node.
func (p *Printer) Value(v codec.Value) codec.Value {
	if p.ShowSecrets {
		return v
	}
	return p.masker.Value(v)
}

// Plain is Value for JSON, where a secret is shown by revealing it.
func (p *Printer) Plain(v codec.Value) codec.Value {
	if p.ShowSecrets {
		return v.Reveal()
	}
	return p.masker.Value(v)
}

// WantsJSON reports whether the result is for a script.
func (p *Printer) WantsJSON() bool { return p.Format == "json" }

// Err returns the first error in writing. A long loop stops when there is one.
func (p *Printer) Err() error { return p.out.err }

// Printf prints text that is already masked and [Safe].
func (p *Printer) Printf(format string, args ...any) {
	fmt.Fprintf(writerFunc(p.out.write), format, args...)
}

// Labelled prints one indented line of a report, unless the text is empty.
func (p *Printer) Labelled(label, text string) {
	if text != "" {
		p.Printf("%s", p.Paragraph("  "+Pad(p.Paint(Faint, label), len("Resource  ")), Safe(text)))
	}
}

// Verbatim prints a stretch of a file's text, with each character that could steer a
// terminal escaped as in JSON. The stretch ends between two characters.
func (p *Printer) Verbatim(text []byte) {
	p.safe = appendSafeJSON(p.safe[:0], text)
	_, _ = p.out.write(p.safe) // The Output keeps the error.
}

// Copy is Verbatim that keeps carriage returns too, unless it prints to a terminal.
func (p *Printer) Copy(text []byte) {
	for {
		line, rest, hasReturn := bytes.Cut(text, []byte("\r"))
		if p.Verbatim(line); !hasReturn {
			return
		}
		if text = rest; !p.Attached {
			_, _ = p.out.write([]byte("\r")) // The Output keeps the error.
		}
	}
}

// Binary prints bytes as they are, but not to a terminal.
func (p *Printer) Binary(wire []byte) error {
	if p.Attached {
		return errors.New("the result is binary; redirect standard output to a file")
	}
	_, err := p.out.write(wire)
	return err
}

// Count returns a number with its noun, such as "2 errors".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// MostListed is how many names [List] gives.
const MostListed = 20

// List joins names for a message, and cuts a long list short.
func List(names []string) string {
	if len(names) > MostListed {
		return strings.Join(names[:MostListed], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
