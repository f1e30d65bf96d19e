// Package source gives the text of files and pipes, as often as it is asked for, with
// compression and UTF-16 undone. A file is open only while it is being read.
package source

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/s2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the most that a file may have, after decompression.
const MaxSize = 1 << 30

const bufferSize = 64 << 10

var errTooLarge = errors.New("the file is larger than the limit of 1 GiB")

// Opener opens the inputs of one run.
type Opener struct {
	// Stdin, if it is set, is what the name "-" stands for.
	Stdin io.Reader
	// Context, if it is set, stops every reading when it ends.
	Context context.Context
	// Progress, if it is set, hears how far the reading of a large file has come. It is
	// called by one goroutine at a time.
	Progress func(name string, percent int)
	// QuietFiles leaves single files out of the progress, for a job that reports its [Opener.Steps].
	QuietFiles bool

	progressLock sync.Mutex
	usedStdin    bool
}

// File is one input.
type File struct {
	// Name is what to call the file in a message.
	Name string
	// Size is the number of bytes as they are stored, and TextSize after decompression.
	Size, TextSize int64
	// UnwrapKey opens the key of a file that [File.IsSealedLog].
	UnwrapKey func(wrapped string) ([]byte, error)
	// Truncation is set if the compressed data breaks off. Reading then gives the text up to there.
	Truncation error

	opener      *Opener
	stored      func() (io.ReadCloser, error)
	decompress  decompressor
	isSealedLog bool
	// breaksOff is found while reading.
	breaksOff atomic.Bool
}

// Open returns the file with that name, or standard input for "-". An error names the file.
func (o *Opener) Open(name string) (*File, error) {
	f := &File{Name: name, opener: o}
	var err error
	switch {
	case name != "-" || o.Stdin == nil:
		err = f.findOnDisk(name)
	case o.usedStdin:
		f.Name, err = "standard input", errors.New("standard input can be read only once")
	default:
		f.Name, o.usedStdin = "standard input", true
		// A read from a pipe cannot be interrupted, so it is left behind if the context ends.
		held := make(chan error, 1)
		go func() { held <- f.holdPipe(o.Stdin) }()
		select {
		case err = <-held:
		case <-o.Ctx().Done():
			return nil, Named("standard input", o.Ctx().Err())
		}
	}
	if err == nil {
		err = f.findCompression()
	}
	if err != nil {
		return nil, f.Explain(err)
	}
	return f, nil
}

// FromBytes returns a file with those contents, which it does not copy.
func (o *Opener) FromBytes(name string, contents []byte) (*File, error) {
	f := (&File{Name: name, opener: o}).WithText(contents)
	return f, f.Explain(f.findCompression())
}

// Ctx returns the Context, or one that never ends.
func (o *Opener) Ctx() context.Context { return cmp.Or(o.Context, context.Background()) }

// WithText returns a file of the same name that has other text.
func (f *File) WithText(text []byte) *File {
	size := int64(len(text))
	stored := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
	return &File{Name: f.Name, Size: size, TextSize: size, opener: f.opener, stored: stored}
}

// holdPipe keeps what a pipe gives in memory, compressed. It may hold secrets in the
// clear, so it never goes to disk.
func (f *File) holdPipe(pipe io.Reader) (err error) {
	var held blocks
	packer := s2.NewWriter(&held, s2.WriterConcurrency(1), s2.WriterBlockSize(bufferSize))
	if f.Size, err = copyLimited(packer, f.opener.stoppable(pipe)); err != nil {
		return err
	}
	f.stored = func() (io.ReadCloser, error) {
		return io.NopCloser(s2.NewReader(held.reader(), s2.ReaderMaxBlockSize(bufferSize))), nil
	}
	return packer.Close()
}

// blocks is a buffer that never copies what it holds, as growing one slice would.
type blocks [][]byte

func (b *blocks) Write(p []byte) (int, error) {
	*b = append(*b, bytes.Clone(p))
	return len(p), nil
}

func (b *blocks) reader() io.Reader {
	readers := make([]io.Reader, len(*b))
	for i, block := range *b {
		readers[i] = bytes.NewReader(block)
	}
	return io.MultiReader(readers...)
}

func copyLimited(w io.Writer, r io.Reader) (int64, error) {
	size, err := io.Copy(w, io.LimitReader(r, MaxSize+1))
	if size > MaxSize {
		return size, errTooLarge
	}
	return size, err
}

// Read calls use with the text from its start, as UTF-8, and closes the file afterwards.
// Several readings may go on at once.
func (f *File) Read(use func(text io.Reader) error) error {
	return f.readPlain(func(plain io.Reader) error {
		return use(transform.NewReader(plain, unicode.BOMOverride(transform.Nop)))
	})
}

// readPlain is Read with only the compression undone.
func (f *File) readPlain(use func(plain io.Reader) error) error {
	stored, err := f.stored()
	if err != nil {
		return err
	}
	defer stored.Close()
	buffered := bufio.NewReaderSize(f.watch(f.opener.stoppable(stored)), bufferSize)
	if f.decompress == nil {
		return use(buffered)
	}
	plain, err := f.decompress(buffered)
	if err != nil {
		return err
	}
	defer plain.Close()
	return use(f.opener.stoppable(forgiving{plain, f.Truncation != nil}))
}

// Head returns the first bytes of the text: as many as limit, or all if there are fewer.
func (f *File) Head(limit int) (head []byte, err error) {
	err = f.Read(func(text io.Reader) error {
		buffer := bytes.NewBuffer(make([]byte, 0, min(int64(limit), f.TextSize)+bytes.MinRead))
		_, err := buffer.ReadFrom(io.LimitReader(text, int64(limit)))
		head = buffer.Bytes()
		return err
	})
	return head, err
}

// namedError is an error that already names its file.
type namedError struct{ error }

func (e namedError) Unwrap() error { return e.error }

// Named puts a file's name before an error, unless it names a file already.
func Named(name string, err error) error {
	if _, named := errors.AsType[namedError](err); err == nil || named {
		return err
	}
	return namedError{fmt.Errorf("%s: %w", name, err)}
}

// Explain is [Named] with this file's name.
func (f *File) Explain(err error) error { return Named(f.Name, err) }
