package leak

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/internal/source"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// Copy is one file that [RedactFiles] wrote.
type Copy struct {
	// From is the original, and To the copy.
	From, To string
	Report
}

// RedactFiles writes a redacted copy of each file into a folder, which it makes if need be. It
// opens the files in g, and hides the secrets of each in all. A path that is a folder stands for
// the files under it, and gaps name those that got no copy. A copy has its original's name, and
// is compressed if the name says so.
//
// It never overwrites an input. It writes all of the copies or none: if one file cannot be read,
// its secrets may stand in the others.
func RedactFiles(g *pvfile.Group, folder string, paths []string, opts ...Option) (written []Copy, gaps []pvfile.Gap, err error) {
	b := batch{finder: secrets.FinderOf(g), folder: folder}
	defer b.removeDrafts()
	for _, step := range []func() error{
		func() error { return b.open(paths) }, func() error { return b.learn(opts) }, b.name, func() error { return b.draft(opts) }, b.publish,
	} {
		if err := step(); err != nil {
			return nil, nil, b.finder.Safe(err)
		}
	}
	m := b.finder.Known.Masker()
	for _, job := range b.jobs {
		written = append(written, Copy{m.Text(job.file.Name), m.Text(job.target), job.report})
	}
	return written, secrets.Gaps[pvfile.Gap](b.finder, consequenceOf(opts)), nil
}

type batch struct {
	finder *secrets.Finder
	folder string
	jobs   []*job
}

type job struct {
	file *secrets.File
	// relative is the copy's name in the folder, unless another has the same.
	relative      string
	wasInFolder   bool
	target, draft string
	report        Report
}

func (b *batch) open(paths []string) error {
	b.finder.NoteFolders(paths)
	for _, name := range paths {
		if source.IsFolder(name) {
			if err := b.openFolder(name, len(paths) > 1); err != nil {
				return err
			}
			continue
		}
		file, err := b.finder.Open(name)
		if err != nil {
			return err
		}
		b.jobs = append(b.jobs, &job{file: file, relative: filepath.Base(strings.ReplaceAll(file.Name, "standard input", "standard-input"))})
	}
	return nil
}

func (b *batch) openFolder(folder string, keepsName bool) error {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	enter := func(below string) bool { return entersFolder(b.finder, filepath.Join(folder, below)) }
	for name, err := range source.Files(folder, enter) {
		if b.finder.NotePassedOver(err) {
			continue
		} else if err != nil {
			return err
		}
		if isInside(name, b.folder) && isInside(b.folder, folder) {
			return fmt.Errorf("%s is among the inputs, so writing there could overwrite an input; empty it, or choose another folder", b.folder)
		}
		file, err := b.finder.OpenIf(name, func(file *form.File) (bool, error) {
			// credentials.json has the CLI's own access tokens, which nothing marks.
			return !file.IsForeignBinary() && filepath.Base(name) != "credentials.json", nil
		})
		if err != nil {
			return err
		} else if file == nil {
			b.finder.AddGap(name, name+" got no copy, because it is binary or holds a login")
			continue
		}
		relative, _ := filepath.Rel(folder, name) // The name starts with the folder.
		if keepsName {
			relative = filepath.Join(filepath.Base(absolute), relative)
		}
		b.jobs = append(b.jobs, &job{file: file, relative: relative, wasInFolder: true})
	}
	return nil
}

// learn reads all the files for their secrets. An encrypted log in a folder that cannot be opened
// gets no copy, and becomes a gap.
func (b *batch) learn(opts []Option) error {
	for _, job := range b.jobs {
		job.file.WillReread()
	}
	b.jobs = slices.DeleteFunc(b.jobs, func(job *job) bool { return job.wasInFolder && job.file.ExcuseSealedLog() })
	var files []*secrets.File
	for _, job := range b.jobs {
		files = append(files, job.file)
	}
	if err := prepare(b.finder, files, opts); err != nil || files != nil {
		return err
	}
	return errors.New("there is no file to redact")
}

// name gives each copy its place. Files of the same name are told apart by their folders.
func (b *batch) name() error {
	claims, inputs := map[string]int{}, map[string]bool{}
	for _, job := range b.jobs {
		job.relative = b.finder.Known.Copies(job.relative)
		claims[job.relative]++
	}
	for _, file := range b.finder.Files() {
		inputs[realPath(file.Name)] = true
	}
	taken := map[string]bool{}
	for _, job := range b.jobs {
		if claims[job.relative] > 1 {
			job.relative = filepath.Join(filepath.Base(filepath.Dir(realPath(job.file.Name))), filepath.Base(job.relative))
		}
		switch job.target = filepath.Join(b.folder, job.relative); {
		case inputs[realPath(job.target)] || isSameFile(job.target, job.file.Name):
			return fmt.Errorf("the copy %s would overwrite an input; choose another folder", job.target)
		case source.IsFolder(job.target):
			return fmt.Errorf("the copy %s would take the place of a folder", job.target)
		case taken[job.target]:
			return fmt.Errorf("two files would both be copied to %s; give the folder that holds them", job.target)
		}
		taken[job.target] = true
	}
	for _, job := range b.jobs {
		for parent := filepath.Dir(job.relative); parent != "."; parent = filepath.Dir(parent) {
			if name := filepath.Join(b.folder, parent); taken[name] {
				return fmt.Errorf("a file and a folder would both be copied to %s; give the folder that holds them", name)
			}
		}
	}
	return nil
}

// realPath returns a file's absolute name without links, as far as it exists.
func realPath(name string) string {
	absolute, _ := filepath.Abs(name)
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return absolute
	}
	return resolved
}

// isInside reports whether a file or folder lies below a folder.
func isInside(name, folder string) bool {
	return strings.HasPrefix(realPath(name), realPath(folder)+string(filepath.Separator))
}

func isSameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// draft writes each copy under a temporary name.
func (b *batch) draft(opts []Option) error {
	for _, job := range b.jobs {
		if err := os.MkdirAll(filepath.Dir(job.target), 0o755); err != nil {
			return err
		}
		out, err := os.CreateTemp(filepath.Dir(job.target), ".redacting-*")
		if err != nil {
			return err
		}
		job.draft = out.Name()
		packed := source.Compressor(out, job.target)
		job.report, err = write(packed, job.file, opts)
		if err = cmp.Or(err, packed.Close(), out.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) publish() error {
	for _, job := range b.jobs {
		if err := os.Rename(job.draft, job.target); err != nil {
			return err
		}
		job.draft = ""
	}
	return nil
}

func (b *batch) removeDrafts() {
	for _, job := range b.jobs {
		if job.draft != "" {
			_ = os.Remove(job.draft) // The error that led here says more.
		}
	}
}
