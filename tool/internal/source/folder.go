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

// Files yields the names of the regular files under a folder, in order and at any depth. Links to
// files count. enter picks the folders to go into. It gets their paths relative to folder, with
// forward slashes.
//
// For a folder that cannot be listed, and for each [PassedOver], Files yields an error and goes on.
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

// PassedOver names something that is not read, though nothing is wrong with it. That is a link to a
// folder, which may lead in a circle, or a device, pipe or socket.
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
