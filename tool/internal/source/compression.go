package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

type decompressor func(io.Reader) (io.ReadCloser, error)

var compressions = []struct {
	name, magic string
	decompress  decompressor
}{
	{"gzip", "\x1f\x8b\x08", func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }},
	{"zstd", "\x28\xb5\x2f\xfd", func(r io.Reader) (io.ReadCloser, error) {
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}},
}

func (f *File) findCompression() error {
	f.TextSize = f.Size
	var start []byte
	err := f.readPlain(func(stored io.Reader) (err error) {
		start, err = io.ReadAll(io.LimitReader(stored, 4))
		return err
	})
	if err == nil && string(start) == sealedLogMagic {
		f.decompress, f.isSealedLog = f.openSealedLog, true
	}
	for _, c := range compressions {
		if err == nil && bytes.HasPrefix(start, []byte(c.magic)) {
			f.decompress = c.decompress
			return f.measure(c.name)
		}
	}
	return err
}

// measure decompresses the file once, only to count its bytes. So a decompression bomb is refused
// before any of it is kept.
func (f *File) measure(format string) error {
	err := f.readPlain(func(plain io.Reader) (err error) {
		f.TextSize, err = copyLimited(io.Discard, plain)
		return err
	})
	switch {
	case err == nil, errors.Is(err, ErrChanged), f.opener.Ctx().Err() != nil:
		return err
	case errors.Is(err, errTooLarge):
		return fmt.Errorf("%w after decompression", err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		f.Truncation = fmt.Errorf("the %s data is truncated", format)
		return nil
	}
	return fmt.Errorf("the %s data is damaged: %w", format, err)
}

// BreaksOff reports whether the compressed or encrypted data is known to end too soon.
func (f *File) BreaksOff() bool { return f.Truncation != nil || f.breaksOff.Load() }

// forgiving is a reader that may report truncated data as an ordinary end of file.
type forgiving struct {
	reader   io.Reader
	forgives bool
}

func (f forgiving) Read(b []byte) (int, error) {
	n, err := f.reader.Read(b)
	if f.forgives && errors.Is(err, io.ErrUnexpectedEOF) {
		return n, io.EOF
	}
	return n, err
}

// Compressor returns a writer that compresses as a file's name says, or not at all.
func Compressor(w io.Writer, name string) io.WriteCloser {
	switch filepath.Ext(name) {
	case ".gz":
		return gzip.NewWriter(w)
	case ".zst":
		packer, _ := zstd.NewWriter(w) // Only an option can be wrong.
		return packer
	}
	return unpacked{w}
}

type unpacked struct{ io.Writer }

func (unpacked) Close() error { return nil }
