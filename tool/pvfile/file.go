package pvfile

import (
	"iter"

	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// File is one file of any form. It holds none of the values, and reads the text again whenever
// it is asked for them, so it needs no closing. A file that changes meanwhile gives an error.
type File secrets.FileHandle

// Info describes a [File].
type Info struct {
	// Name is what messages call the file, and Form what kind it is, such as "a saved plan".
	Name, Form string
	// Size is that of the text, after decompression.
	Size int64
	// HasResources is false for a file that is one bag of values.
	HasResources bool
	// IsState is true of an export and a checkpoint, whose paths start at the stack's outputs.
	IsState bool
	// IsList is true of a log, and of JSON values that follow one another.
	IsList bool
	// IsBinary is true of the bytes of a protobuf Struct.
	IsBinary bool
}

// Info describes the file.
func (f *File) Info() Info {
	file := secrets.FileOf(f)
	kind := file.Form
	return Info{file.Name, kind.Name, file.TextSize, kind.Is(form.HasResources), kind.Is(form.StartsAtOutputs), file.IsList, kind.Is(form.Binary)}
}

// Group returns the group that the file was opened in.
func (f *File) Group() *Group { return (*Group)(secrets.FileOf(f).Finder().Handle()) }

// UseKeyOf opens the file's secrets with the key of another, if it names none itself. A plan
// names none, and an export of its stack does.
func (f *File) UseKeyOf(other *File) { secrets.FileOf(f).BorrowKey(secrets.FileOf(other)) }

// streamed yields what read gives to emit, and then read's error. emit returns false once the
// caller has stopped.
func streamed[T any](f *File, read func(file *secrets.File, m secrets.Masker, emit func(T) bool) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		file := secrets.FileOf(f)
		masker, err := file.Finder().Masker()
		if err == nil {
			err = read(file, masker, func(item T) bool { return yield(item, nil) })
		}
		if err != nil {
			yield(*new(T), file.Finder().Safe(err))
		}
	}
}
