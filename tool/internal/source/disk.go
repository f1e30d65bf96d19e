package source

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
)

// ErrChanged is the error when a file is not the same as at an earlier reading.
var ErrChanged = errors.New("the file changed while it was being read; try again, or work on a copy")

// diskFile is a regular file, which is opened anew for each reading.
type diskFile struct {
	path string
	info fs.FileInfo
	// checksum is the CRC from the first reading that reached the end. It detects a change that
	// keeps the file's size and time.
	checksum atomic.Pointer[uint32]
}

func (f *File) findOnDisk(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return withoutPath(err)
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return withoutPath(err)
	case info.IsDir():
		return errors.New("this is a directory, not a file")
	case !info.Mode().IsRegular():
		return f.holdPipe(file)
	case info.Size() > MaxSize:
		return errTooLarge
	}
	f.Size, f.stored = info.Size(), (&diskFile{path: path, info: info}).open
	return nil
}

// withoutPath removes the path from an error, for messages that start with the file's name anyway.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func (d *diskFile) open() (io.ReadCloser, error) {
	file, err := os.Open(d.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrChanged
	case err != nil:
		return nil, withoutPath(err)
	}
	return &diskReader{disk: d, file: file}, nil
}

// diskReader fails if the file has changed since an earlier reading. The new contents could have
// secrets that were never learned, and so would not be masked.
type diskReader struct {
	disk     *diskFile
	file     *os.File
	checksum uint32
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (r *diskReader) Read(b []byte) (int, error) {
	n, err := r.file.Read(b)
	before := r.disk.info
	if now, statErr := r.file.Stat(); statErr != nil {
		return 0, withoutPath(statErr)
	} else if !os.SameFile(before, now) || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime()) {
		return 0, ErrChanged
	}
	r.checksum = crc32.Update(r.checksum, castagnoli, b[:n])
	if errors.Is(err, io.EOF) {
		if r.disk.checksum.CompareAndSwap(nil, new(r.checksum)); *r.disk.checksum.Load() != r.checksum {
			return 0, ErrChanged
		}
	}
	return n, withoutPath(err)
}

func (r *diskReader) Close() error { return r.file.Close() }
