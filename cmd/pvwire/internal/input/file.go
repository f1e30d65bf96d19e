// Package input reads every kind of file that holds Pulumi property values, finds
// its form by its contents, and opens its secrets.
package input

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/mask"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/internal/settings"
)

// Form is a kind of file.
type Form string

// The forms.
const (
	State    Form = "a state file"
	Plan     Form = "a saved plan"
	Preview  Form = "a preview"
	EventLog Form = "an event log"
	GRPCLog  Form = "a gRPC log"
	Protobuf Form = "a protobuf Struct"
	// Fragment is any other JSON: a stack's outputs, a property bag or one value.
	Fragment Form = "plain JSON"
)

// Opener opens the files of one run, and holds what they share.
type Opener struct {
	Stdin io.Reader
	// Passphrases returns those to try, and is called only when one is needed.
	Passphrases func() ([]string, error)
	// SecretsFrom names the file that has the salt, for a file that lacks it.
	SecretsFrom string
	// Warn and Progress receive diagnostics.
	Warn     func(message string)
	Progress func(name string, percent int)
	Started  time.Time
	// Secrets holds the secret strings that have been met.
	Secrets mask.Set

	// progressLock is there because a state file is read ahead on a goroutine.
	progressLock sync.Mutex
	files        []*os.File
	readStdin    bool
	keys         map[string]unlocked
}

// Close closes the files that were opened.
func (s *Opener) Close() {
	for _, file := range s.files {
		file.Close()
	}
}

// File is one input.
type File struct {
	Name string
	Form Form
	// Root is the whole of any file but a state file, which is read as a stream. A
	// log is a list of its lines.
	Root codec.Value
	// Rounded is the first number that was read inexactly, or nil.
	Rounded atomic.Pointer[codec.Error]

	opener *Opener
	source *source
	// header is that of a state file, as far as it has been read.
	header         state.Header
	headerComplete bool
	// hasPlaintext: a state file may have secrets in the clear.
	hasPlaintext atomic.Bool
	// lacksKey: there is no key, or the user has been told that none fits.
	lacksKey bool
}

// Open finds the form of a file, where "-" is standard input.
func (s *Opener) Open(name string) (*File, error) {
	f := &File{Name: name, opener: s}
	if name == "-" {
		f.Name = "standard input"
	}
	var err error
	if f.source, err = s.openSource(name); err == nil {
		err = f.load()
	}
	return f, f.Explain(err)
}

// fileError is an error that already names its file.
type fileError struct{ error }

func (e fileError) Unwrap() error { return e.error }

// Explain puts the file's name before an error.
func (f *File) Explain(err error) error {
	if _, named := errors.AsType[fileError](err); err == nil || named {
		return err
	}
	return fileError{fmt.Errorf("%s: %w", f.Name, err)}
}

// Contents returns all of the file, uncompressed and as UTF-8.
func (f *File) Contents() ([]byte, error) {
	r, err := f.source.open(f.watch)
	if err != nil {
		return nil, err
	}
	contents, err := io.ReadAll(r)
	if f.Form == State || f.Form == Protobuf {
		return contents, err
	}
	return completeFragment(contents), err
}

func (f *File) load() error {
	r, err := f.source.open(f.watch)
	if err != nil {
		return err
	}
	if isState(r) {
		f.Form = State
		return nil
	}
	contents, err := f.Contents()
	if err != nil {
		return err
	}
	if f.Root, f.Form, err = parse(contents, f.options()); err != nil {
		return err
	}
	f.Root = f.opener.markBareSecrets(f.Root, f.Form)
	f.opener.Secrets.Learn(f.Root)
	return nil
}

// Whole returns Root, or reads it from the contents of a state file.
func (f *File) Whole(contents []byte) (codec.Value, error) {
	if f.Form != State {
		return f.Root, nil
	}
	whole, _, err := parse(contents, append(f.options(), codec.MaxSize(settings.HighestMaxSize)))
	return f.opener.markBareSecrets(whole, State), err
}

func (f *File) options() []codec.Option {
	opts := []codec.Option{codec.Lenient(), pvjson.OnLoss(func(loss *codec.Error) {
		// A gRPC log's durations are no property values, and can be 2^63-1.
		if loss.Path.Len() > 2 || !strings.HasSuffix(loss.Path.String(), "].duration") {
			f.Rounded.CompareAndSwap(nil, loss)
		}
	})}
	if f.Form != State {
		// The whole file is one value, so the limit on files is the one that counts.
		opts = append(opts, codec.MaxSize(settings.HighestMaxSize))
	}
	return opts
}
