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
// forward slashes. Links to files count. What cannot be listed comes as an error that names it,
// and the rest follows. So does a [PassedOver].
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
			case entry.IsDir():
			case entry.Type().IsRegular():
				goOn = yield(name, nil)
			case !IsFolder(name) || enter(path):
				goOn = yield(name, checkOdd(name))
			}
			if !goOn {
				return fs.SkipAll
			}
			return nil
		})
	}
}

// PassedOver is the error for what is no fault, but is not read: a link to a folder, which may
// lead in a circle, or something that is no file.
type PassedOver struct{ Name, Why string }

func (p PassedOver) Error() string { return p.Name + " was passed over, because " + p.Why }

// checkOdd returns nil for a link to a regular file.
func checkOdd(name string) error {
	switch info, err := os.Stat(name); {
	case err != nil:
		return PassedOver{name, "it is a link that leads nowhere"}
	case info.IsDir():
		return PassedOver{name, "it is a link to a folder; name it by itself to have it read"}
	case !info.Mode().IsRegular():
		return PassedOver{name, "it is no regular file"}
	}
	return nil
}
