package source

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
)

// IsFolder reports whether name is a folder, or a link to one.
func IsFolder(name string) bool {
	info, err := os.Stat(name)
	return name != "-" && err == nil && info.IsDir()
}

// Files yields the names of the regular files under a folder, in order and at any
// depth. enter picks the folders to go into, by their paths from the first one, with
// forward slashes. Links to files count, and links to folders are not followed. What
// cannot be listed comes as an error that names it, and the rest follows.
func Files(folder string, enter func(path string) bool) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		// The function returns no error of its own.
		_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
			name, goOn := filepath.Join(folder, filepath.FromSlash(path)), true
			switch {
			case err != nil:
				goOn = yield(name, Named(name, withoutPath(err)))
			case entry.IsDir() && path != "." && !enter(path):
				return fs.SkipDir
			case isRegular(name, entry):
				goOn = yield(name, nil)
			}
			if !goOn {
				return fs.SkipAll
			}
			return nil
		})
	}
}

func isRegular(name string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type().IsRegular()
	}
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}
