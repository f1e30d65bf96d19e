package form

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/source"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/state"
)

// File is an input whose form is known. It holds none of its values, and reads the text
// again whenever it is asked for them.
type File struct {
	*source.File
	Form *Form
	// IsList says that the records are the items of one list, as the lines of a log are.
	IsList bool

	reader reader
	// showsSecrets and cutOff are found while reading.
	showsSecrets, cutOff atomic.Bool
	willReread           atomic.Bool

	// lock guards the rest, because records are read ahead on a goroutine.
	lock     sync.Mutex
	notices  []notice
	provider *state.SecretsProvider
}

// Open finds the form of a file.
func Open(file *source.File) (*File, error) {
	f, p, err := detect(file)
	if err == nil && f.Form.Spelling == pvjson.Either && f.Form.Rewrite == nil {
		if completed := p.completed(); completed != nil {
			f, _, err = detect(completed)
		}
	}
	return f, file.Explain(err)
}

func detect(file *source.File) (*File, *probe, error) {
	head, err := file.Head(headSize)
	if err != nil {
		return nil, nil, err
	}
	p := &probe{file: file, head: head}
	f := &File{File: file, Form: forms[slices.IndexFunc(forms, func(form *Form) bool { return form.detect(p) })]}
	f.reader = f.Form.newReader(f, p)
	return f, p, nil
}

// Filter picks records before they are decoded, which makes skipping several times
// quicker. It sees a record's Index, Path and Piece. Its URN may still be empty. It runs
// on another goroutine than the caller's.
type Filter func(undecoded *Record) bool

// Records yields the file's records in order. If wanted is not nil, it picks them. An
// error names the file, and is the last thing yielded.
func (f *File) Records(wanted Filter) iter.Seq2[*Record, error] {
	return readAhead(func(emit func(*Record) error) error {
		return f.Explain(f.split(func(r *Record) error {
			if wanted != nil && !wanted(r) {
				return nil
			}
			r.Piece.Text = bytes.Clone(r.Piece.Text)
			if err := f.complete(r); err != nil {
				return err
			}
			return emit(r)
		}))
	})
}

// split goes through the records without decoding them.
func (f *File) split(emit func(*Record) error) error {
	count := 0
	return f.Read(func(text io.Reader) error {
		return f.reader.split(text, func(r *Record) error {
			if r.Index, count = count, count+1; count > maxRecords {
				return errTooManyRecords
			}
			// The key's end is searched for first, because an x is rare and a quote is not.
			if f.Form.Is(NamesItsProvider) && !f.showsSecrets.Load() && bytes.Contains(r.Piece.Text, []byte(`xt"`)) && bytes.Contains(r.Piece.Text, []byte(`"plaintext"`)) {
				f.showsSecrets.Store(true)
			}
			if !f.Form.Is(StartsAtOutputs) || r.Owner != OfResource {
				r.base = r.Path
			}
			return emit(r)
		})
	})
}

func (f *File) complete(r *Record) (err error) {
	if d, ok := f.reader.(decoder); ok {
		err = d.decode(r)
	} else if len(r.Piece.Text) > 0 {
		r.Value, err = f.decodeJSON(r)
	}
	if err != nil {
		return err
	}
	r.markListed()
	f.reader.describe(r)
	return nil
}

// WithValue returns a copy of a record for a value of the same shape, such as the same
// one with its secrets opened.
func (f *File) WithValue(r *Record, v codec.Value) *Record {
	changed := *r
	changed.Value, changed.Fields = v, nil
	f.reader.describe(&changed)
	return &changed
}

func (f *File) decodeJSON(r *Record, more ...codec.Option) (codec.Value, error) {
	if err := CheckSize(r.Piece.Text); err != nil {
		return codec.Value{}, fmt.Errorf("%w; it starts at line %d", err, r.Piece.Line)
	}
	opts := f.Options(func(loss codec.Path) (codec.Path, bool) {
		// A call's duration is no property value, and can be 2^63-1.
		return r.PrintedPath(loss), r.Owner != OfCall || !loss.Equal(durationPath)
	})
	v, err := r.Piece.Decode(f.Form.Spelling, append(opts, more...)...)
	return v, r.Explain(err)
}

var durationPath = codec.Path{}.Key("duration")

// Options returns the options with which the file's values are read. Broken envelopes
// stay in place, and a number that had to be rounded becomes a notice. place, if it is
// not nil, turns that number's path into the one to print, or says that it does not matter.
func (f *File) Options(place func(codec.Path) (codec.Path, bool)) []codec.Option {
	return []codec.Option{codec.Lenient(), codec.MaxSize(math.MaxInt32), pvjson.OnLoss(func(loss *codec.Error) {
		rounded, matters := *loss, true
		if place != nil {
			rounded.Path, matters = place(loss.Path)
		}
		if matters {
			f.notice("rounded", func() string { return fmt.Sprintf("%s: %v; it was rounded, as Pulumi rounds it", f.Name, &rounded) })
		}
	})}
}

type notice struct{ topic, message string }

// notice keeps the first message on each topic.
func (f *File) notice(topic string, message func() string) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if !slices.ContainsFunc(f.notices, func(n notice) bool { return n.topic == topic }) {
		f.notices = append(f.notices, notice{topic, message()})
	}
}

// Notices says what the readings so far could not read exactly. They may quote the file.
func (f *File) Notices() (messages []string) {
	f.lock.Lock()
	defer f.lock.Unlock()
	for _, n := range f.notices {
		messages = append(messages, n.message)
	}
	return messages
}

// ShowsSecrets reports whether the readings of a state file have passed a secret that is stored
// as plaintext, also in a record that was skipped.
func (f *File) ShowsSecrets() bool { return f.showsSecrets.Load() }

// IsCutOff reports whether a reading found that the text breaks off inside its last
// entry, which is then no record.
func (f *File) IsCutOff() bool { return f.cutOff.Load() }

// providerNamer is a reader of a form whose files say how their secrets are encrypted.
type providerNamer interface {
	secretsProvider() (state.SecretsProvider, error)
}

// SecretsProvider says how the file's secrets are encrypted. Its Type is empty if the
// file does not say.
func (f *File) SecretsProvider() (state.SecretsProvider, error) {
	f.lock.Lock()
	known := f.provider
	f.lock.Unlock()
	namer, canName := f.reader.(providerNamer)
	switch {
	case known != nil:
		return *known, nil
	case !canName:
		return state.SecretsProvider{}, nil
	}
	provider, err := namer.secretsProvider()
	if err == nil {
		f.lock.Lock()
		defer f.lock.Unlock()
		f.provider = &provider
	}
	return provider, f.Explain(err)
}
