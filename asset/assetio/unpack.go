package assetio

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/pvwire/pvwire/asset"
)

// packing is the format of an archive file, which the engine tells by its name.
type packing int

const (
	unpacked packing = iota
	packedTar
	packedTarGzip
	packedZip
)

const suffixes = ".tar, .tgz, .tar.gz, .zip or .jar"

func packingOf(name string) packing {
	switch {
	case strings.HasSuffix(name, ".tar"):
		return packedTar
	case strings.HasSuffix(name, ".tgz"), strings.HasSuffix(name, ".tar.gz"):
		return packedTarGzip
	case strings.HasSuffix(name, ".zip"), strings.HasSuffix(name, ".jar"):
		return packedZip
	}
	return unpacked
}

func (l Loader) locateArchive(a *asset.Archive) (location, packing, error) {
	at, err := l.locate(a)
	if err == nil && at.isURI && packingOf(at.path) == unpacked {
		err = fmt.Errorf("%w: an archive's URI must end in %s", ErrUnsupported, suffixes)
	}
	return at, packingOf(at.path), err
}

func (l Loader) unpack(at location, format packing, emit func(File) error) error {
	if format == packedZip {
		return l.withFile(at, func(file *os.File, size int64) error { return unpackZip(file, size, emit) })
	}
	contents, err := l.open(at)
	if err != nil {
		return err
	}
	defer contents.Close()
	if format == packedTar {
		return unpackTar(contents, emit)
	}
	plain, err := gzip.NewReader(contents)
	if err != nil {
		return err
	}
	return unpackTar(plain, emit)
}

func unpackTar(contents io.Reader, emit func(File) error) error {
	for r := tar.NewReader(contents); ; {
		header, err := r.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case header.Typeflag == tar.TypeReg:
			err = emit(File{path.Clean(header.Name), header.Size, r})
		case header.Typeflag != tar.TypeDir:
			err = fmt.Errorf("%w: the tar entry %q is neither a file nor a directory", ErrUnsupported, header.Name)
		}
		if err != nil {
			return err
		}
	}
}

func unpackZip(file io.ReaderAt, size int64, emit func(File) error) error {
	r, err := zip.NewReader(file, size)
	if err != nil {
		return err
	}
	for _, entry := range r.File {
		if entry.FileInfo().IsDir() {
			continue
		}
		contents, err := entry.Open()
		if err != nil {
			return err
		}
		err = emit(File{path.Clean(entry.Name), entry.FileInfo().Size(), contents})
		if err = errors.Join(err, contents.Close()); err != nil {
			return err
		}
	}
	return nil
}
