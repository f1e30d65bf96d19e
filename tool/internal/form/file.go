package form

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"iter"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/tool/internal/source"
)

// File is an input whose form is known. It holds none of its values, and reads the text
// again whenever it is asked for them.
type File struct {
	*source.File
	Form *Form
	// IsList says that the records are the items of one list, as the lines of a log are.
	IsList bool

	reader                       reader
	isPlainText, isForeignBinary bool
	// showsSecrets and cutOff are found while reading.
	showsSecrets, cutOff atomic.Bool
	willReread           atomic.Bool

	// lock guards the rest, because records are read ahead on a goroutine.
	lock     sync.Mutex
	notices  map[string]notice
	provider *state.SecretsProvider
}

// Open finds the form of a file.
func Open(file *source.File) (*File, error) {
	f, p, err := detect(file)
	if err == nil && f.Form.Spelling == pvjson.Either && f.Form.Rewrite == nil && f.Form != &cliLog {
		if completed := p.completed(); completed != nil {
			f, _, err = detect(completed)
		}
	}
	return f, file.Explain(err)
}

func detect(file *source.File) (*File, *probe, error) {
	p := &probe{file: file}
	// An encrypted log cannot be read without a key. Its first bytes are enough to tell its form.
	if !file.IsSealedLog() {
		var err error
		if p.head, err = file.Head(headSize); err != nil {
			return nil, nil, cmp.Or(file.Truncation, err)
		}
	}
	f := &File{File: file, notices: map[string]notice{}, Form: forms[slices.IndexFunc(forms, func(form *Form) bool { return form.detect(p) })]}
	// The CLI leaves its log unfinished while it runs, and if it crashes.
	if file.Truncation != nil && f.Form != &cliLog {
		return nil, nil, file.Truncation
	}
	f.reader, f.isPlainText = f.Form.newReader(f, p), p.isPlainText(f.Form)
	f.isForeignBinary = f.Form.Is(Guessed) && bytes.IndexByte(p.head, 0) >= 0
	return f, p, nil
}

// Filter picks records before they are decoded, so skipping a record is several times quicker than
// reading it. It sees a record's Index, Path and Piece. The URN may still be empty. A Filter may
// run at the same time as the caller's loop.
type Filter func(undecoded *Record) bool

// Records yields the file's records in order. If wanted is not nil, it picks them. An
// error names the file, and is the last thing yielded.
func (f *File) Records(wanted Filter) iter.Seq2[*Record, error] { return f.Unsealed(wanted, nil) }

// Unsealer opens the secrets in a value, as far as it can. Two may run at once.
type Unsealer func(codec.Value) (codec.Value, error)

// Unsealed is Records with each value passed through unseal, whose error becomes the
// record's UnsealError.
func (f *File) Unsealed(wanted Filter, unseal Unsealer) iter.Seq2[*Record, error] {
	return readAhead(func(emit func(*Record) error) error {
		return f.Explain(f.split(func(r *Record) error {
			if wanted != nil && !wanted(r) {
				return nil
			}
			kept := *r
			kept.Piece.Text = bytes.Clone(r.Piece.Text)
			return emit(&kept)
		}))
	}, func(r *Record) error { return f.Explain(f.complete(r, unseal)) })
}

// split goes through the records without decoding them.
func (f *File) split(emit func(*Record) error) error {
	if f.isForeignBinary {
		return errForeignBinary
	}
	count := 0
	return f.Read(func(text io.Reader) error {
		return f.reader.split(text, func(r *Record) error {
			if r.Index, count = count, count+1; count > maxRecords {
				return errTooManyRecords
			}
			if f.Form.Is(NamesItsProvider) && !f.showsSecrets.Load() && hasPlaintext(r.Piece.Text) {
				f.showsSecrets.Store(true)
			}
			if !f.Form.Is(StartsAtOutputs) || r.Owner != OfResource {
				r.base = r.Path
			}
			return emit(r)
		})
	})
}

// hasPlaintext searches for the end of the key "plaintext". That is quicker than searching for its
// opening quote, because quotes are everywhere in JSON.
func hasPlaintext(text []byte) bool {
	for before := range bytes.SplitSeq(text, []byte(`xt"`)) {
		if bytes.HasSuffix(before, []byte(`"plainte`)) {
			return true
		}
	}
	return false
}

func (f *File) complete(r *Record, unseal Unsealer) (err error) {
	if d, ok := f.reader.(decoder); ok {
		err = d.decode(r)
	} else if len(r.Piece.Text) > 0 {
		r.Value, err = f.decodeJSON(r)
	}
	if err != nil {
		return err
	}
	if unseal != nil {
		r.Value, r.UnsealError = unseal(r.Value)
	}
	r.markListed()
	f.reader.describe(r)
	return nil
}

func (f *File) decodeJSON(r *Record, more ...codec.Option) (codec.Value, error) {
	if err := CheckSize(r.Piece.Text); err != nil {
		return codec.Value{}, fmt.Errorf("%w; it starts at line %d", err, r.Piece.Line)
	}
	opts := f.options(r.Index, func(loss codec.Path) (codec.Path, bool) {
		// A call's duration is no property value, and can be 2^63-1.
		return r.PrintedPath(loss), r.Owner != OfCall || !loss.Equal(durationPath)
	})
	v, err := r.Piece.Decode(f.Form.Spelling, append(opts, more...)...)
	return v, r.Explain(err)
}

var durationPath = codec.Path{}.Key("duration")

// Options returns the options with which the file's values are read. Broken envelopes
// stay in place, and a number that had to be rounded becomes a notice.
func (f *File) Options() []codec.Option {
	return f.options(math.MaxInt, func(loss codec.Path) (codec.Path, bool) { return loss, true })
}

var lenient, anySize = codec.Lenient(), codec.MaxSize(math.MaxInt32)

// options is Options for one record. For a number that was rounded, place returns the path to
// print, and whether the loss is worth a notice.
func (f *File) options(record int, place func(codec.Path) (codec.Path, bool)) []codec.Option {
	return append(make([]codec.Option, 0, 4), lenient, anySize, pvjson.OnLoss(func(loss *codec.Error) {
		if path, matters := place(loss.Path); matters {
			f.noticeAt(record, "rounded", func() string {
				return fmt.Sprintf("%s: %v; it was rounded, as Pulumi rounds it", f.Name, &codec.Error{Path: path, Err: loss.Err, Detail: loss.Detail})
			})
		}
	}))
}

type notice struct {
	record  int
	message string
}

// notice keeps one message on each topic.
func (f *File) notice(topic string, message func() string) { f.noticeAt(0, topic, message) }

// noticeAt keeps the message of the earliest record. Records may be decoded in any order, and the
// result must not depend on that.
func (f *File) noticeAt(record int, topic string, message func() string) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if earlier, has := f.notices[topic]; !has || record < earlier.record {
		f.notices[topic] = notice{record, message()}
	}
}

// Notices lists what could not be read exactly so far, such as a rounded number. The messages may
// quote the file, so they must be masked.
func (f *File) Notices() (messages []string) {
	f.lock.Lock()
	defer f.lock.Unlock()
	for _, topic := range slices.Sorted(maps.Keys(f.notices)) {
		messages = append(messages, f.notices[topic].message)
	}
	return messages
}

// ShowsSecrets reports whether a state file stores a secret as plaintext, as an export with
// --show-secrets does. It covers the records that were read or skipped so far.
func (f *File) ShowsSecrets() bool { return f.showsSecrets.Load() }

// IsCutOff reports whether the text was found to end in the middle of an entry. That entry is left
// out.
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
