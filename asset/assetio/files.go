package assetio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/asset"
)

// File is one file of an archive.
type File struct {
	// Name uses slashes. It is as the archive has it, so it may be absolute or
	// hold "..": check it with filepath.IsLocal before writing to disk.
	Name string
	Size int64
	// Contents can be read until the iteration goes on.
	Contents io.Reader
}

// bookkeeping is the name that the engine leaves out of a directory.
const bookkeeping = ".pulumi"

var errStopped = errors.New("the caller stopped iterating")

// Files yields the files of an archive in the engine's order, with nested
// archives expanded. Of two files with one name, only the first comes. An error
// is the last thing yielded.
func (l Loader) Files(a *asset.Archive) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		seen := map[string]bool{}
		err := l.archiveFiles(a, func(f File) error {
			if !seen[f.Name] && !yield(f, nil) {
				return errStopped
			}
			seen[f.Name] = true
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(File{}, err)
		}
	}
}

func (l Loader) archiveFiles(a *asset.Archive, emit func(File) error) error {
	if a == nil {
		return fmt.Errorf("%w: the archive is nil", ErrNoContents)
	}
	if members, ok := a.Members(); ok {
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if err := l.memberFiles(name, members[name], emit); err != nil {
				return fmt.Errorf("member %q: %w", name, err)
			}
		}
		return nil
	}
	at, packing, err := l.locateArchive(a)
	switch {
	case err != nil:
		return err
	case packing == unpacked:
		return l.directoryFiles(at.path, emit)
	}
	return l.unpack(at, packing, emit)
}

func (l Loader) memberFiles(name string, m asset.Member, emit func(File) error) error {
	switch m := m.(type) {
	case *asset.Archive:
		return l.archiveFiles(m, func(f File) error {
			f.Name = path.Join(name, f.Name)
			return emit(f)
		})
	case *asset.Asset:
		if m == nil {
			break
		}
		if text, ok := m.Text(); ok {
			return emit(File{name, int64(len(text)), strings.NewReader(text)})
		}
		at, err := l.locate(m)
		if err != nil {
			return err
		}
		return l.emitFile(name, at, emit)
	}
	return fmt.Errorf("%w: it is nil", ErrNoContents)
}

func (l Loader) emitFile(name string, at location, emit func(File) error) error {
	return l.withFile(at, func(file *os.File, size int64) error {
		return emit(File{name, size, io.NewSectionReader(file, 0, size)})
	})
}

func (l Loader) directoryFiles(root string, emit func(File) error) error {
	info, err := os.Lstat(root)
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		return fmt.Errorf("%w: %s is a symbolic link, which the engine takes for an empty archive; name its target", ErrUnsupported, root)
	case !info.IsDir():
		return fmt.Errorf("%w: %s is not a directory, and does not end in %s", ErrUnsupported, root, suffixes)
	case info.Name() == bookkeeping:
		return fmt.Errorf("%w: the engine takes a directory named %s for an empty archive", ErrUnsupported, bookkeeping)
	}
	return filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == bookkeeping && entry.IsDir():
			return fs.SkipDir
		case entry.Name() == bookkeeping:
			return nil
		}
		target, err := os.Stat(file)
		if err != nil || target.IsDir() {
			return err
		}
		name, err := filepath.Rel(root, file)
		if err != nil {
			return err
		}
		return l.emitFile(filepath.ToSlash(name), location{path: file}, emit)
	})
}
