// Package find says where a text stands in files and folders, and whether it is marked
// secret there.
package find

import (
	"errors"
	"iter"
	"path"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/source"
	"github.com/pvwire/pvwire/codec"
)

// Match is one place where the text stands. Path is empty if it was found in a file's
// plain text, and in none of its values.
type Match struct {
	File, Resource string
	Path           codec.Path
	Secret         bool
}

// Search looks for one text.
type Search struct {
	Matches []Match
	// Files counts those that were searched, and Unopened the secrets in them that could not be.
	Files, Unopened int

	finder      *secrets.Finder
	diagnostics *render.Diagnostics
	needle      secrets.Needle
	// checkpoint is the last file of a stack's history that has a salt.
	checkpoint *secrets.File
}

const mostMatches = 1_000_000

// ErrTooManyMatches ends a search.
var ErrTooManyMatches = errors.New("there are more matches than the limit of 1 million")

// New returns a search for a text that is not empty.
func New(finder *secrets.Finder, diagnostics *render.Diagnostics, text string) *Search {
	return &Search{finder: finder, diagnostics: diagnostics, needle: finder.Seek(text)}
}

// Names yields a file's name, or the names of all the files under a folder.
func (s *Search) Names(name string) iter.Seq2[string, error] {
	if !source.IsFolder(name) {
		return func(yield func(string, error) bool) { yield(name, nil) }
	}
	return source.Files(name, func(folder string) bool {
		base := path.Base(folder)
		isSkipped := base == ".git" || base == "node_modules"
		if isSkipped {
			s.diagnostics.Note("folders named " + base + " were not searched; for git's history, pipe in git log -p")
		}
		return !isSkipped
	})
}

// File searches one file. One that is no file of Pulumi's, or is damaged, is searched as
// plain text.
func (s *Search) File(name string) error {
	file, err := s.finder.Open(name)
	if err != nil {
		return err
	}
	s.lendKey(name, file)
	s.Files++
	first, hasValues := len(s.Matches), false
	var unreadable error
	for r, err := range file.EachOpened() {
		if unreadable = err; err != nil {
			break
		}
		hasValues = true
		file.Matches(r, s.needle, func(path codec.Path, isMarked bool) {
			s.Matches = append(s.Matches, Match{file.Name, strings.Clone(string(r.URN)), path, isMarked})
		})
		if len(s.Matches) > mostMatches {
			return ErrTooManyMatches
		}
	}
	if unopened := file.Unopened(); unopened.Count > 0 {
		s.Unopened += unopened.Count
		s.diagnostics.Warn(file.Name + ": could not look into " + render.Count(unopened.Count, "secret") + "; " + unopened.Cure)
	}
	if unreadable != nil && (hasValues || !file.Form.Is(form.Guessed)) {
		s.diagnostics.Warn(unreadable.Error() + "; it was searched as plain text, without opening its secrets")
	}
	return s.plainText(file, s.Matches[first:], unreadable == nil && !file.IsCutOff())
}

// lendKey opens the config in a backend's NAME.history.json, which has no salt, with the key
// of NAME.checkpoint.json, which comes right before it.
func (s *Search) lendKey(name string, file *secrets.File) {
	if strings.Contains(name, ".checkpoint.json") && !strings.HasSuffix(name, ".attrs") {
		s.checkpoint = file
	} else if stem, _, isHistory := strings.Cut(name, ".history.json"); isHistory && s.checkpoint != nil && strings.HasPrefix(s.checkpoint.Name, stem) {
		file.BorrowKey(s.checkpoint)
	}
}

// plainText finds what is in no value: in a comment, or past the place where a file is damaged.
func (s *Search) plainText(file *secrets.File, inValues []Match, wasReadWhole bool) error {
	for _, match := range inValues {
		// In JSON the search would only come upon the same marked secret again.
		if !match.Secret || wasReadWhole && !file.Form.HasComments() {
			return nil
		}
	}
	isIn, err := file.HoldsAsText(s.needle)
	if isIn {
		s.Matches = append(s.Matches, Match{File: file.Name})
	}
	return err
}
