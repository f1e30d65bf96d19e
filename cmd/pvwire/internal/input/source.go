package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pvwire/pvwire/internal/jsontree"
)

// source is a file that can be read many times, with compression and text
// encoding undone.
type source struct {
	// raw starts the stored bytes again, and size is their number.
	raw        func() io.Reader
	size       int64
	decompress func(io.Reader) (io.Reader, error)
}

const bufferSize = 64 << 10

func (s *Opener) openSource(name string) (*source, error) {
	stream := s.Stdin
	if name != "-" {
		file, err := os.Open(name)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, pathErr.Err
		}
		s.files, stream = append(s.files, file), file
	} else if s.readStdin = !s.readStdin; !s.readStdin {
		return nil, errors.New("standard input can be read only once")
	}
	src, err := rereadable(stream, name != "-")
	if err != nil {
		return nil, err
	}
	return src, src.findCompression()
}

func rereadable(stream io.Reader, atStart bool) (*source, error) {
	if file, ok := stream.(*os.File); ok && atStart {
		switch info, err := file.Stat(); {
		case err != nil:
			return nil, err
		case info.IsDir():
			return nil, errors.New("this is a directory, not a file")
		case info.Size() > jsontree.MaxFileSize:
			return nil, jsontree.ErrFileTooLarge
		case info.Mode().IsRegular():
			return &source{size: info.Size(), raw: func() io.Reader { return io.NewSectionReader(file, 0, info.Size()) }}, nil
		}
	}
	// A pipe may hold secrets in the clear, so it waits in memory, not on disk.
	var held bytes.Buffer
	packer := s2.NewWriter(&held, s2.WriterConcurrency(1), s2.WriterBlockSize(bufferSize))
	size, err := copyLimited(packer, stream)
	if err == nil {
		err = packer.Close()
	}
	unpack := func() io.Reader {
		return s2.NewReader(bytes.NewReader(held.Bytes()), s2.ReaderMaxBlockSize(bufferSize))
	}
	return &source{size: size, raw: unpack}, err
}

func copyLimited(w io.Writer, r io.Reader) (int64, error) {
	size, err := io.Copy(w, io.LimitReader(r, jsontree.MaxFileSize+1))
	if size > jsontree.MaxFileSize {
		return size, jsontree.ErrFileTooLarge
	}
	return size, err
}

// findCompression also runs through compressed data once, so that a bomb is
// refused before anything is kept of it.
func (s *source) findCompression() error {
	var magic [4]byte
	_, _ = io.ReadFull(s.raw(), magic[:]) // A shorter file is not compressed.
	format := "gzip"
	switch {
	case bytes.HasPrefix(magic[:], []byte("\x1f\x8b\x08")):
		s.decompress = func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case string(magic[:]) == "\x28\xb5\x2f\xfd":
		format = "zstd"
		s.decompress = func(r io.Reader) (io.Reader, error) {
			return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		}
	default:
		return nil
	}
	plain, err := s.decompress(bufio.NewReaderSize(s.raw(), bufferSize))
	if err == nil {
		_, err = copyLimited(io.Discard, plain)
	}
	switch {
	case errors.Is(err, jsontree.ErrFileTooLarge):
		return fmt.Errorf("%w after decompression", err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the %s data is truncated", format)
	case err != nil:
		return fmt.Errorf("the %s data is damaged: %w", format, err)
	}
	return nil
}

// open starts the contents again. watch sees the stored bytes go by.
func (s *source) open(watch func(io.Reader) io.Reader) (io.Reader, error) {
	var r io.Reader = bufio.NewReaderSize(watch(s.raw()), bufferSize)
	if s.decompress != nil {
		var err error
		if r, err = s.decompress(r); err != nil {
			return nil, err
		}
	}
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nil
}
