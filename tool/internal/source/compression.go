package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"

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
	for _, c := range compressions {
		if err == nil && bytes.HasPrefix(start, []byte(c.magic)) {
			f.decompress = c.decompress
			return f.measure(c.name)
		}
	}
	return err
}

// measure runs through compressed data once, so that a bomb is refused before anything
// is kept of it.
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
		return fmt.Errorf("the %s data is truncated", format)
	}
	return fmt.Errorf("the %s data is damaged: %w", format, err)
}
