// Package leak learns the secrets in Pulumi's files, and then hides or finds their copies.
//
// A copy is found wherever it stands, also inside a longer text and under encodings such as
// base64. Of a token or key, any 16 characters in a row are a copy.
package leak

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// Set is the secrets of some files. Its methods are safe for concurrent use, as long as nothing
// else is done with those files meanwhile.
type Set struct{ finder *secrets.Finder }

// Learn reads files for their secrets, and also the other files of their groups. With an error
// it still returns a Set, which hides all that could be learned.
func Learn(files ...*pvfile.File) (*Set, error) {
	finder, own := secrets.JoinHandles(files...)
	for _, file := range own {
		file.WillReread()
	}
	return &Set{finder}, finder.Safe(finder.LearnAll())
}

// Mask returns text with "[secret]" in place of each secret. Text that holds a secret's
// envelope, or has too many escapes to search, is masked as a whole.
func (s *Set) Mask(text string) string {
	s.finder.Lock.Lock()
	defer s.finder.Lock.Unlock()
	return s.finder.Known.Text(text)
}

// MaskValue is [Set.Mask] for all the plain text in a value. Marked secrets stay as they are.
func (s *Set) MaskValue(v codec.Value) codec.Value {
	s.finder.Lock.Lock()
	defer s.finder.Lock.Unlock()
	return s.finder.Known.Masker().Value(v)
}

// Gaps says what could not be learned, and so is not hidden.
func (s *Set) Gaps() []pvfile.Gap {
	s.finder.Lock.Lock()
	defer s.finder.Lock.Unlock()
	return secrets.Gaps[pvfile.Gap](s.finder, secrets.NotMasked)
}
