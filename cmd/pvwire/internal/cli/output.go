package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
)

// diagnostics wait until the end of the run, when all the secrets that they may
// hold copies of are known.
type diagnostics struct {
	terminal render.Terminal
	waiting  []diagnostic
	// progress is the file and percentage that were last shown.
	progressName    string
	progressPercent int
}

type diagnostic struct{ label, message string }

func (a *app) note(message string) { a.diagnose("note: ", message) }
func (a *app) warn(message string) { a.diagnose("warning: ", message) }

func (a *app) fail(err error) {
	a.status = exitFailed
	a.diagnose("", strings.Join(strings.Fields(err.Error()), " "))
}

func (a *app) found() { a.status = max(a.status, exitFound) }

func (a *app) diagnose(label, message string) {
	a.diagnostics.waiting = append(a.diagnostics.waiting, diagnostic{label, message})
}

func (a *app) flushDiagnostics() {
	for _, d := range a.diagnostics.waiting {
		fmt.Fprint(a.stderr, a.diagnostics.terminal.Paragraph("pvwire: ", d.label+render.Safe(a.text(d.message))))
	}
}

// progress rewrites one line on a terminal. Elsewhere it writes one line a file.
func (a *app) progress(name string, percent int) {
	d := &a.diagnostics
	switch {
	case d.terminal.Attached && percent == 100:
		a.endProgress()
		return
	case d.terminal.Attached && (name != d.progressName || percent != d.progressPercent):
		fmt.Fprintf(a.stderr, "\r\x1b[Kpvwire: reading %s: %d%%", render.Safe(name), percent)
	case name != d.progressName:
		fmt.Fprintf(a.stderr, "pvwire: reading %s: %d%%\n", render.Safe(name), percent)
	}
	d.progressName, d.progressPercent = name, percent
}

func (a *app) endProgress() {
	if d := &a.diagnostics; d.terminal.Attached && d.progressName != "" {
		fmt.Fprint(a.stderr, "\r\x1b[K")
		d.progressName = ""
	}
}

// All that comes from a file passes through one of the next four before it is printed.

func (a *app) text(fromFile string) string {
	if a.ShowSecrets {
		return fromFile
	}
	return a.opener.Secrets.Text(fromFile)
}

func (a *app) path(path codec.Path) string {
	if a.ShowSecrets {
		return path.String()
	}
	return a.opener.Secrets.Path(path).String()
}

func (a *app) value(v codec.Value) codec.Value {
	if a.ShowSecrets {
		return v
	}
	return codec.Value(a.opener.Secrets.Value(tree.Node(v)))
}

// plain is value for JSON, where a secret is shown by revealing it.
func (a *app) plain(v codec.Value) codec.Value {
	if a.ShowSecrets {
		return v.Reveal()
	}
	return a.value(v)
}

func (a *app) wantsJSON() bool { return a.output == "json" }

func (a *app) printf(format string, args ...any) { fmt.Fprintf(a.stdout, format, args...) }

func (a *app) printJSON(result any) error {
	text, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return a.printIndented(text)
}

// printIndented also undoes the escaping of <, > and & that encoding/json does.
func (a *app) printIndented(text jsontext.Value) error {
	if err := text.Format(jsontext.WithIndent("  "), jsontext.AllowDuplicateNames(true)); err != nil {
		return errors.New("the result is nested too deep for JSON")
	}
	_, err := a.stdout.Write(append(render.SafeJSON(text), '\n'))
	return err
}

func (a *app) printBinary(wire []byte) error {
	if a.Attached {
		return errors.New("the result is binary; redirect standard output to a file")
	}
	_, err := a.stdout.Write(wire)
	return err
}

// warnOfLosses tells what a file held that was not read exactly.
func (a *app) warnOfLosses(f *input.File) {
	if rounded := f.Rounded.Load(); rounded != nil {
		a.warn(fmt.Sprintf("%s: %v; it was rounded, as Pulumi rounds it", f.Name, rounded))
	}
	if lost := f.LostMessages(); lost > 0 {
		a.warn(fmt.Sprintf("%s: the engine left %s out of the log for holding NaN or an infinity", f.Name, count(lost, "message")))
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
