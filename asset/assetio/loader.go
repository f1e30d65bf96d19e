// Package assetio reads, packs and hashes assets and archives as the Pulumi
// engine does. It streams, so memory does not grow with the size of a file.
package assetio

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/pvwire/pvwire/asset"
)

var (
	// ErrNoContents is the cause when a value is only a hash, or names no place.
	ErrNoContents = errors.New("there are no contents to read")
	// ErrNotAllowed is the cause when a [Loader] lacks the field that a source needs.
	ErrNotAllowed = errors.New("the loader may not read this")
	// ErrUnsupported is the cause for a source that the engine refuses, panics
	// on or silently takes for empty.
	ErrUnsupported = errors.New("unsupported source")
)

// Loader says where contents may come from. The zero Loader reads inline text only.
type Loader struct {
	// Dir is the directory that relative paths start from. If it is empty, no
	// local file is opened. It is no sandbox: as in the engine, a path may be
	// absolute or climb out.
	Dir string
	// OpenRemote opens an http or https URI. If it is nil, none is opened.
	OpenRemote func(*url.URL) (io.ReadCloser, error)
}

// Open returns the contents of an asset.
func (l Loader) Open(a *asset.Asset) (io.ReadCloser, error) {
	if a == nil {
		return nil, fmt.Errorf("%w: the asset is nil", ErrNoContents)
	}
	if text, ok := a.Text(); ok {
		return io.NopCloser(strings.NewReader(text)), nil
	}
	at, err := l.locate(a)
	if err != nil {
		return nil, err
	}
	return l.open(at)
}

// location is a local path, or a remote URI and its path.
type location struct {
	path   string
	remote *url.URL
	isURI  bool
}

func (l Loader) locate(m asset.Member) (location, error) {
	path, _ := m.Path()
	uri, _ := m.URI()
	switch {
	case m.Source() == asset.HashOnly:
		return location{}, fmt.Errorf("%w: only a hash is recorded", ErrNoContents)
	case uri != "":
		return l.locateURI(uri)
	case path == "":
		return location{}, fmt.Errorf("%w: the path or URI is empty", ErrNoContents)
	case l.Dir == "":
		return location{}, errNoDir
	case filepath.IsAbs(path):
		return location{path: path}, nil
	}
	return location{path: filepath.Join(l.Dir, path)}, nil
}

var errNoDir = fmt.Errorf("%w: a local file needs Loader.Dir", ErrNotAllowed)

// locateURI does not quote the URI in its errors, as it may hold a token.
func (l Loader) locateURI(uri string) (location, error) {
	u, err := url.Parse(uri)
	switch {
	case err != nil:
		return location{}, fmt.Errorf("%w: the URI does not parse", ErrUnsupported)
	case (u.Scheme == "http" || u.Scheme == "https") && l.OpenRemote == nil:
		return location{}, fmt.Errorf("%w: a remote URI needs Loader.OpenRemote", ErrNotAllowed)
	case u.Scheme == "http" || u.Scheme == "https":
		return location{u.Path, u, true}, nil
	case u.Scheme != "file":
		return location{}, fmt.Errorf("%w: the URI's scheme is not file, http or https", ErrUnsupported)
	case u.Host != "" && u.Host != "localhost" || u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return location{}, fmt.Errorf("%w: a file URI cannot have a host, user, query or fragment", ErrUnsupported)
	case l.Dir == "":
		return location{}, errNoDir
	}
	return location{path: filepath.FromSlash(u.Path), isURI: true}, nil
}

func (l Loader) open(at location) (io.ReadCloser, error) {
	if at.remote != nil {
		return l.OpenRemote(at.remote)
	}
	// Opening a pipe would block, so look first.
	info, err := os.Stat(at.path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%w: %s is not a regular file; a directory needs an archive", ErrUnsupported, at.path)
	}
	return os.Open(at.path)
}

// withFile gives use the contents as a file, for the formats that need a size
// or random access. Remote contents wait in a temporary file meanwhile.
func (l Loader) withFile(at location, use func(file *os.File, size int64) error) error {
	contents, err := l.open(at)
	if err != nil {
		return err
	}
	defer contents.Close()
	file, isFile := contents.(*os.File)
	if !isFile || at.remote != nil {
		if file, err = os.CreateTemp("", "pvwire-asset-"); err != nil {
			return err
		}
		defer os.Remove(file.Name())
		defer file.Close()
		if _, err := io.Copy(file, contents); err != nil {
			return err
		}
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return use(file, info.Size())
}
