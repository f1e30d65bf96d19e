package assetio

import (
	"archive/tar"
	"archive/zip"
	"fmt"
	"io"
	"time"

	"github.com/pvwire/pvwire/asset"
)

// WriteTar writes an archive as an uncompressed tar stream. A source that is a
// tar file already is copied as it is. Otherwise equal files give equal bytes:
// each has mode 0600, and no time or owner.
func (l Loader) WriteTar(w io.Writer, a *asset.Archive) error {
	if copied, err := l.copyPacked(w, a, func(p packing) bool { return p == packedTar }); copied {
		return err
	}
	out := tar.NewWriter(w)
	return l.pack(a, out, func(f File) (io.Writer, error) {
		return out, out.WriteHeader(&tar.Header{Name: f.Name, Size: f.Size, Mode: 0o600})
	})
}

// WriteZip writes an archive as a zip file. A source that is a zip file already
// is copied as it is. Otherwise equal files give equal bytes: each has a fixed
// time, and no mode.
func (l Loader) WriteZip(w io.Writer, a *asset.Archive) error {
	if copied, err := l.copyPacked(w, a, func(p packing) bool { return p == packedZip }); copied {
		return err
	}
	// The engine's date. Zip cannot hold one before 1980.
	modified := time.Date(1990, time.January, 1, 0, 0, 0, 0, time.UTC)
	out := zip.NewWriter(w)
	return l.pack(a, out, func(f File) (io.Writer, error) {
		return out.CreateHeader(&zip.FileHeader{Name: f.Name, Method: zip.Deflate, Modified: modified})
	})
}

// copyPacked copies the source of an archive, if it is a file in a wanted format.
func (l Loader) copyPacked(w io.Writer, a *asset.Archive, wanted func(packing) bool) (copied bool, err error) {
	if a == nil || a.Source() == asset.Inline {
		return false, nil
	}
	at, format, err := l.locateArchive(a)
	if err != nil || !wanted(format) {
		return err != nil, err
	}
	contents, err := l.open(at)
	if err != nil {
		return true, err
	}
	defer contents.Close()
	_, err = io.Copy(w, contents)
	return true, err
}

func (l Loader) pack(a *asset.Archive, out io.Closer, begin func(File) (io.Writer, error)) error {
	for f, err := range l.Files(a) {
		if err != nil {
			return err
		}
		w, err := begin(f)
		if err != nil {
			return fmt.Errorf("file %q: %w", f.Name, err)
		}
		written, err := io.Copy(w, f.Contents)
		if err == nil && written != f.Size {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return fmt.Errorf("file %q: %w", f.Name, err)
		}
	}
	return out.Close()
}
