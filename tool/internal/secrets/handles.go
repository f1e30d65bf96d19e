package secrets

// The public types pvfile.File and pvfile.Group are defined as these handles. So the tool
// packages can reach what is inside, and their users cannot.

// FileHandle holds a File.
type FileHandle struct{ file *File }

// GroupHandle holds a Finder.
type GroupHandle struct{ finder *Finder }

// Handle returns the handle of the file.
func (f *File) Handle() *FileHandle { return &FileHandle{f} }

// Handle returns the handle of the finder.
func (f *Finder) Handle() *GroupHandle { return &GroupHandle{f} }

// FileOf returns what is inside a pvfile.File.
func FileOf[T ~struct{ file *File }](public *T) *File { return FileHandle(*public).file }

// FinderOf returns what is inside a pvfile.Group.
func FinderOf[T ~struct{ finder *Finder }](public *T) *Finder { return GroupHandle(*public).finder }

// JoinHandles is [Join] for values of pvfile.File.
func JoinHandles[T ~struct{ file *File }](public ...*T) (*Finder, []*File) {
	files := make([]*File, len(public))
	for i, one := range public {
		files[i] = FileOf(one)
	}
	return Join(files...)
}
