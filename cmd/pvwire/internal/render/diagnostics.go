package render

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// Diagnostics is standard error. Messages wait until the end of the run, when all the
// secrets that they may hold copies of are known.
type Diagnostics struct {
	// Quiet turns progress off, and TerminalOnly does so unless it goes to a terminal.
	Quiet, TerminalOnly bool

	stderr   io.Writer
	terminal Terminal
	started  time.Time
	waiting  []diagnostic
	said     map[diagnostic]bool
	// progressName and progressPercent are what was last shown.
	progressName    string
	progressPercent int
}

type diagnostic struct{ label, message string }

// NewDiagnostics returns the Diagnostics for a stream.
func NewDiagnostics(stderr io.Writer) *Diagnostics {
	return &Diagnostics{stderr: stderr, terminal: TerminalOf(stderr), started: time.Now(), said: map[diagnostic]bool{}}
}

// Note says something that may help.
func (d *Diagnostics) Note(message string) { d.add("note: ", message) }

// Warn says that the result is less than it seems.
func (d *Diagnostics) Warn(message string) { d.add("warning: ", message) }

// Error says, on one line, why a job could not be done.
func (d *Diagnostics) Error(err error) { d.add("", strings.Join(strings.Fields(err.Error()), " ")) }

// add keeps a message once, and keeps no more than mostDiagnostics.
func (d *Diagnostics) add(label, message string) {
	one := diagnostic{label, WithFlags(message)}
	if len(d.waiting) >= mostDiagnostics && label != "" {
		one = diagnostic{"warning: ", "there are more warnings, which are left out"}
	}
	if !d.said[one] {
		d.said[one], d.waiting = true, append(d.waiting, one)
	}
}

const mostDiagnostics = 10_000

// Flush prints some warnings and then the messages that are waiting, each as mask returns it.
func (d *Diagnostics) Flush(warnings []string, mask func(string) string) {
	later := d.waiting
	d.waiting = nil
	for _, warning := range warnings {
		d.Warn(warning)
	}
	for _, one := range append(d.waiting, later...) {
		// A file that could not be read is both an error and a gap.
		if one.label != "" && d.said[diagnostic{"", one.message}] {
			continue
		}
		// Masking may read a file, and so show progress.
		message := mask(one.message)
		d.EndProgress()
		fmt.Fprint(d.stderr, d.terminal.Paragraph("pvwire: ", one.label+Safe(message)))
	}
	d.waiting = nil
}

// Progress says how far a reading has come, once the run has taken a second. On a terminal
// it rewrites one line. Elsewhere it writes one line for each file.
func (d *Diagnostics) Progress(name string, percent int) {
	switch {
	case percent < 0:
		d.EndProgress()
		fmt.Fprintf(d.stderr, "pvwire: waiting for %s\n", name)
		return
	case time.Since(d.started) < time.Second, d.TerminalOnly && !d.terminal.Attached, d.Quiet:
		return
	case d.terminal.Attached && percent == 100:
		d.EndProgress()
		return
	case d.terminal.Attached && (name != d.progressName || percent != d.progressPercent):
		fmt.Fprintf(d.stderr, "\r\x1b[Kpvwire: reading %s: %d%%", Safe(name), percent)
	case name != d.progressName:
		fmt.Fprintf(d.stderr, "pvwire: reading %s: %d%%\n", Safe(name), percent)
	}
	d.progressName, d.progressPercent = name, percent
}

// EndProgress clears the line that Progress has on a terminal.
func (d *Diagnostics) EndProgress() {
	if d.terminal.Attached && d.progressName != "" {
		fmt.Fprint(d.stderr, "\r\x1b[K")
		d.progressName = ""
	}
}
