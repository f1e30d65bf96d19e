package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/tool/leak"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// session is what the commands of one run share.
type session struct {
	// stop ends all reading in the group.
	stop context.CancelFunc
	*render.Diagnostics
	output *render.Output
	stdin  io.Reader
	// These are flags.
	secretsFrom, passphraseFiles, schemas []string
	keyCommand                            string
	// group has all the files of the run. It is set once the flags are known.
	group *pvfile.Group
	// printsValues says that a copy of a secret that stayed sealed could be printed.
	printsValues bool
	status       int
	// completing says that a shell is asking how to complete a command line.
	completing bool
}

// start makes the group.
func (s *session) start() error {
	opts := []pvfile.Option{
		pvfile.Stdin(s.stdin), pvfile.KeysFromEnvironment(), pvfile.KeyCommand(s.keyCommand), pvfile.SecretsFrom(s.secretsFrom...), pvfile.Progress(s.Progress),
	}
	if s.output.ShowSecrets {
		opts = append(opts, pvfile.ShowSecrets())
	}
	for _, name := range s.passphraseFiles {
		passphrase, err := s.readLine(name)
		if err != nil {
			return fmt.Errorf("--passphrase-file: %w", err)
		}
		// Pulumi trims the file that PULUMI_CONFIG_PASSPHRASE_FILE names in the same way.
		opts = append(opts, pvfile.Passphrases(strings.TrimSpace(passphrase)))
	}
	if s.schemas != nil {
		schemas, err := pvfile.ReadSchemas(s.schemas, opts...)
		if err != nil {
			return fmt.Errorf("--schema: %w", err)
		}
		opts = append(opts, pvfile.Schemas(schemas))
	}
	ctx, stop := context.WithCancel(context.Background())
	s.group, s.stop = pvfile.NewGroup(append(opts, pvfile.Context(ctx))...), stop
	return nil
}

// openAll opens files, and stops at the first that cannot be.
func (s *session) openAll(names []string) (files []*pvfile.File, err error) {
	files = make([]*pvfile.File, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		files[i], err = s.group.Open(names[i])
	}
	return files, err
}

// printer has room for the result of the files that are open.
func (s *session) printer() *render.Printer {
	for _, file := range s.group.Files() {
		s.output.AllowFor(file.Info().Size)
	}
	return s.output.Printer()
}

// valuePrinter is printer for a result that has values from the files.
func (s *session) valuePrinter() *render.Printer {
	s.printsValues = !s.output.ShowSecrets
	return s.printer()
}

// fail reports errors, and lets the command go on. One that ends the command is returned.
func (s *session) fail(errs ...error) {
	for _, err := range errs {
		s.status = exitFailed
		s.Error(err)
	}
}

// foundIf sets the status for an error in a file, or for a difference.
func (s *session) foundIf(found bool) {
	if found {
		s.status = max(s.status, exitFound)
	}
}

func (s *session) warnOf(gaps []pvfile.Gap) {
	for _, gap := range gaps {
		s.Warn(gap.Reason)
	}
}

// finish prints what the readings missed, and all other diagnostics. They are masked once
// more, because some quote what the user typed.
func (s *session) finish() {
	var missed []string
	isMasked := map[string]bool{}
	for _, gap := range s.group.Gaps() {
		isMasked[gap.Reason] = true
		if gap.Sealed == 0 || s.printsValues {
			missed = append(missed, gap.Reason)
		}
	}
	known := sync.OnceValue(func() *leak.Set {
		set, _ := leak.Learn(s.group.Files()...) // A file that cannot be read has been reported.
		return set
	})
	s.Flush(missed, func(message string) string {
		if s.output.ShowSecrets || isMasked[message] {
			return message
		}
		return known().Mask(message)
	})
}

// readLine returns the text of a small file, or of standard input, without its last line end.
func (s *session) readLine(name string) (string, error) {
	text, err := s.readText(name, 1)
	return strings.TrimSuffix(strings.TrimSuffix(string(text), "\n"), "\r"), err
}

// readText returns a file, or standard input, as UTF-8.
func (s *session) readText(name string, mostMiB int) ([]byte, error) {
	longest, input := mostMiB<<20, s.stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), int64(longest)+1))
	if len(text) > longest {
		err = fmt.Errorf("%s: the text is longer than the limit of %d MiB", name, mostMiB)
	}
	return text, err
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return name != "-" && err == nil && info.IsDir()
}
