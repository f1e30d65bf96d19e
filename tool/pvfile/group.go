package pvfile

import "github.com/pvwire/pvwire/tool/internal/secrets"

// Group is files that belong together, such as those of one run. Each key is derived once for
// all of them, and each file's secrets are hidden in what is returned of the others. So open
// them all before you read any. A Group and its files are for one goroutine at a time.
type Group secrets.GroupHandle

// NewGroup returns a Group with no files yet.
func NewGroup(opts ...Option) *Group {
	finder := new(secrets.Finder)
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(finder)
		}
	}
	return (*Group)(finder.Handle())
}

// Open opens a file of any form, in a [Group] of its own.
func Open(name string, opts ...Option) (*File, error) { return NewGroup(opts...).Open(name) }

// Open opens a file of any form.
func (g *Group) Open(name string) (*File, error) { return opened(secrets.FinderOf(g).Open(name)) }

// OpenBytes is [Group.Open] for contents that are in memory, and must not change afterwards.
// name is what messages call the file.
func (g *Group) OpenBytes(name string, contents []byte) (*File, error) {
	return opened(secrets.FinderOf(g).OpenBytes(name, contents))
}

func opened(file *secrets.File, err error) (*File, error) {
	if err != nil {
		return nil, err
	}
	return (*File)(file.Handle()), nil
}

// Files returns the files that have been opened, among them those of [SecretsFrom].
func (g *Group) Files() (files []*File) {
	for _, file := range secrets.FinderOf(g).Files() {
		files = append(files, (*File)(file.Handle()))
	}
	return files
}

// Gap is something that could not be looked at. A result that has gaps is no all-clear.
type Gap struct {
	// File is the file or folder that it concerns, if any.
	File string
	// Sealed counts the secrets that stayed encrypted, if that is the gap.
	Sealed int
	// Reason says, with the file's name, what was missed and what to do about it.
	Reason string
}

// Gaps returns what the readings so far have missed: secrets that stayed encrypted, the end
// of a log that breaks off, a number that had to be rounded, and the like.
func (g *Group) Gaps() []Gap { return secrets.Gaps[Gap](secrets.FinderOf(g), secrets.NotMasked) }
