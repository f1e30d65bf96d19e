// Package secrets finds the secrets of a group of files, and has the keys to open them.
//
// To "learn" a file is to read it for its secrets. Files are opened through a [Finder], and
// everything that is returned from them goes through its [Masker]. There is no Masker until all the
// files have been learned.
package secrets

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/pvwire/pvwire/codec/schema"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/source"
)

// Finder knows the secrets of a group of files.
type Finder struct {
	Sources source.Opener
	Keys    Keyring
	// SecretsFrom names files whose secrets count too. The last lends its salt to files that have none.
	SecretsFrom []string
	// Schemas, if there are any, say which properties are secret without a mark.
	Schemas *schema.Set
	// ShowSecrets turns the Masker off.
	ShowSecrets bool
	// Known is complete once LearnAll has returned.
	Known Known
	// Lock is for callers that promise to be safe for concurrent use.
	Lock sync.Mutex

	files []*File
	// recent has the secrets that were learned last.
	recent recentHashes
	// hasBorrowed says that the files of SecretsFrom were opened, and unopenable counts those that could not be.
	hasBorrowed bool
	unopenable  int
	// folders are those that the user gave, and stackFiles the files in them by their stacks' names.
	folders    []string
	stackFiles map[string][]string
	// gaps are those that belong to no open file, such as a folder that was passed over.
	gaps []Gap
}

// Open opens a file by its name.
func (f *Finder) Open(name string) (*File, error) { return f.OpenIf(name, nil) }

// OpenIf is Open for a file that passes a test, if there is one. For another it returns nil,
// and the finder does not read it.
func (f *Finder) OpenIf(name string, test func(*form.File) (bool, error)) (*File, error) {
	formed, err := f.openForm(name)
	if err != nil {
		return nil, err
	}
	if test != nil {
		if passes, err := test(formed); !passes {
			return nil, err
		}
	}
	defer f.borrow()
	return f.add(formed), nil
}

// OpenBytes is Open for the contents of a file.
func (f *Finder) OpenBytes(name string, contents []byte) (*File, error) {
	file, err := f.Sources.FromBytes(name, contents)
	if err != nil {
		return nil, err
	}
	formed, err := form.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.borrow()
	return f.add(formed), nil
}

func (f *Finder) openForm(name string) (*form.File, error) {
	file, err := f.Sources.Open(name)
	if err != nil {
		return nil, err
	}
	return form.Open(file)
}

func (f *Finder) add(formed *form.File) *File {
	file := &File{File: formed, Schemas: f.Schemas, finder: f, keys: &f.Keys, number: len(f.files), unsealOptions: formed.Options()}
	file.key = sync.OnceValues(file.findKey)
	if formed.IsSealedLog() && formed.UnwrapKey == nil {
		formed.UnwrapKey = file.unwrapLogKey
	}
	if len(f.files) == 1 && f.files[0].isSkimmed {
		f.files[0].learned = false
	}
	f.files = append(f.files, file)
	return file
}

// borrow opens the files of SecretsFrom, once. One that cannot be read is only a gap, since
// scripts name a Pulumi.<stack>.yaml for every stack, also where it is absent and no salt is needed.
func (f *Finder) borrow() {
	if f.hasBorrowed {
		return
	}
	f.hasBorrowed = true
	for _, name := range f.SecretsFrom {
		formed, err := f.openForm(name)
		if f.Keys.lender = func() (state.SecretsProvider, error) { return lentProvider(formed, err) }; err != nil {
			f.unopenable++
			f.AddGap(name, secretsFromOption+" "+err.Error())
		} else {
			f.add(formed).isBorrowed = true
		}
	}
}

// Files returns the open files, among them those of SecretsFrom.
func (f *Finder) Files() []*File { return f.files }

// Join returns one finder that knows all the files, and the files as that finder has them. If the
// files share a finder, it is that one. Otherwise it is a new one, which also has the other files
// of their finders.
func Join(files ...*File) (*Finder, []*File) {
	if len(files) > 0 && !slices.ContainsFunc(files, func(file *File) bool { return file.finder != files[0].finder }) {
		return files[0].finder, files
	}
	joined, adopted := &Finder{ShowSecrets: true}, make([]*File, len(files))
	for i, file := range files {
		joined.ShowSecrets = joined.ShowSecrets && file.finder.ShowSecrets
		adopted[i] = joined.Adopt(file)
	}
	return joined, adopted
}

// Adopt makes the finder know a file of another finder, and the other files of that one.
func (f *Finder) Adopt(file *File) *File {
	own := func(other *File) int {
		return slices.IndexFunc(f.files, func(one *File) bool { return one.File == other.File })
	}
	if own(file) < 0 {
		f.gaps, f.unopenable = append(f.gaps, file.finder.gaps...), f.unopenable+file.finder.unopenable
		for _, other := range file.finder.files {
			if own(other) < 0 {
				adopted := f.add(other.File)
				adopted.Schemas = other.Schemas
				adopted.keys, adopted.key, adopted.isBorrowed = other.keys, other.key, other.isBorrowed
			}
		}
	}
	return f.files[own(file)]
}

// Missed counts what could not be learned from the files of SecretsFrom.
type Missed struct{ Files, Secrets int }

// LearnBorrowed reads the files of SecretsFrom.
func (f *Finder) LearnBorrowed() Missed {
	f.borrow()
	missed := Missed{Files: f.unopenable}
	for _, file := range f.files {
		if !file.isBorrowed {
			continue
		}
		if file.learn(); file.fault != nil {
			missed.Files++
		} else {
			missed.Secrets += file.unopened
		}
	}
	return missed
}

// LearnAll learns the secrets of every file. One that was read to its end through
// [File.Opened] is not read again, and one that cannot be read gives what it can.
func (f *Finder) LearnAll() (err error) {
	for _, file := range f.files {
		file.learn()
		if !file.isExcused {
			err = errors.Join(err, file.fault)
		}
	}
	return cmp.Or(f.revisit(), err)
}

// Masker learns the secrets of every file, unless they are to be shown. With an error, the
// Masker still hides all that could be learned.
func (f *Finder) Masker() (m Masker, err error) {
	if !f.ShowSecrets {
		err = f.LearnAll()
	}
	return Masker{&f.Known, f.ShowSecrets}, err
}

// MaskerDespiteFaults is Masker for a job that goes on without the files that cannot be read.
func (f *Finder) MaskerDespiteFaults() Masker {
	m, _ := f.Masker() // Gaps names those files.
	return m
}
