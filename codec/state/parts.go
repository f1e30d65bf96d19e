package state

import (
	"iter"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// PartKind says what a [Part] is.
type PartKind uint8

// The kinds of part.
const (
	// PartHeader is any member that has no kind of its own, such as the manifest.
	PartHeader PartKind = iota
	// PartConfig is the stack config of a checkpoint.
	PartConfig
	// PartSecretsProvider is read into the [Header] before it is yielded.
	PartSecretsProvider
	// PartResource is a resource, or a pending operation with one under "resource".
	PartResource
)

// Part is a stretch of a state file's text.
type Part struct {
	Kind PartKind
	// Path leads to the part from the top of the file.
	Path codec.Path
	// Piece is valid until the next part is read. Decode it in the form pvjson.State.
	Piece pvjson.Piece
	// Resource is set for a PartResource. Its property values are left null.
	Resource Resource
}

// Parts is [Reader.Resources] for tools that need all that a file says, or where it
// says it. It yields the whole file in order, and decodes no value. Only keys and
// punctuation lie between the parts. An error is the last thing yielded.
func (r *Reader) Parts() iter.Seq2[Part, error] {
	return func(yield func(Part, error) bool) {
		if r.started {
			yield(Part{}, errReadOnce)
			return
		}
		r.yieldPart = yield
		r.scanner.Bound()
		if err := r.file(); err != nil {
			yield(Part{}, err)
		}
	}
}

func (r *Reader) headerPart(kind PartKind, path codec.Path, read func() error) error {
	if r.yieldPart == nil {
		return read()
	}
	return r.part(kind, path, &Resource{}, read)
}

// part yields the text that read passes over, with what read put into resource.
func (r *Reader) part(kind PartKind, path codec.Path, resource *Resource, read func() error) error {
	piece, err := r.scanner.Capture(read)
	if err == nil && !r.yieldPart(Part{kind, path, pvjson.Piece(piece), *resource}, nil) {
		return errStopped
	}
	return err
}
