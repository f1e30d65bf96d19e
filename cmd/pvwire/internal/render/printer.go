package render

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Printer writes a command's result, which the tool packages have masked. After an error in
// writing, nothing more is printed, and the run reports it at its end.
type Printer struct {
	Terminal
	Options
	out *Output
	// safe is scratch space, and unfinished is the start of a character that Write has yet to print.
	safe, unfinished []byte
}

// Printer returns a Printer with the options as they are now.
func (o *Output) Printer() *Printer {
	return &Printer{Terminal: o.terminal, Options: o.Options, out: o}
}

// WantsJSON reports whether the result is for a script.
func (p *Printer) WantsJSON() bool { return p.Format == "json" }

// Err returns the first error in writing. A long loop stops when there is one.
func (p *Printer) Err() error { return p.out.err }

// Printf prints text that is already [Safe].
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

// Write prints a copy of a file byte for byte, but to a terminal as [Printer.Verbatim] does.
func (p *Printer) Write(text []byte) (int, error) {
	if !p.Attached {
		return p.out.write(text)
	}
	all := string(p.unfinished) + string(text)
	end := len(all)
	if last := runeStart(all, max(end-1, 0)); !utf8.FullRuneInString(all[last:]) {
		end = last
	}
	p.Verbatim([]byte(all[:end]))
	p.unfinished = []byte(all[end:])
	return len(text), p.Err()
}

// CheckBinary returns an error if bytes would go to a terminal.
func (p *Printer) CheckBinary() error {
	if p.Attached {
		return errors.New("the result is binary; redirect standard output to a file")
	}
	return nil
}

// flags has the flag for each option of the tool packages that their messages may name.
var flags = strings.NewReplacer(
	"pvfile.SecretsFrom", "--secrets-from", "pvfile.KeyCommand", "--key-command", "pvfile.ShowSecrets", "--show-secrets",
	"leak.Everything", "redact --all", "check.Ignore", "--ignore",
)

// WithFlags rewords a message of the tool packages for the command's users.
func WithFlags(message string) string { return flags.Replace(message) }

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
