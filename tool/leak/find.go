package leak

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/internal/source"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// Match is one place where a text stands.
type Match struct {
	File     string          `json:"file"`
	Resource resourceref.URN `json:"resource"`
	// Path ends at the edge of a secret. It is empty for a match that is in none of the file's
	// values, such as one in a comment.
	Path codec.Path `json:"path"`
	// Secret says that the text is marked secret there.
	Secret bool `json:"secret"`
	// InPart says that only a password, key or token from inside the text stands there.
	InPart bool `json:"inPart,omitempty"`
}

// Search is the result of [Find].
type Search struct {
	Matches []Match
	// Files counts those that were searched.
	Files int
	// Unsearched names all that may hold the text unseen: secrets that stayed encrypted, text
	// with too many escapes, binary files, and folders that were passed over.
	Unsearched []pvfile.Gap
	// Errors name the files that could not be read at all.
	Errors []error
}

const mostMatches = 1_000_000

var errTooManyMatches = errors.New("there are more matches than the limit of 1 million")

// Find says where a text stands in files and folders, which it opens in g. It looks inside the
// secrets that it can open, and through the same encodings as [Set.Mask]. A file that is not
// Pulumi's, or is damaged, is searched as plain text. From then on, g masks the text as a secret.
func Find(g *pvfile.Group, text string, paths ...string) (Search, error) {
	if text == "" {
		return Search{}, errors.New("the text to find is empty")
	}
	s := searcher{finder: secrets.FinderOf(g), needle: copies.NewNeedle(text), textLength: len(text)}
	s.isASCII = utf8.RuneCountInString(text) == len(text)
	s.finder.Known.Seek(s.needle)
	s.finder.NoteFolders(paths)
	for _, path := range paths {
		for name, err := range s.names(path) {
			if err == nil {
				err = s.file(name)
			}
			switch {
			case errors.Is(err, errTooManyMatches), s.finder.Sources.Ctx().Err() != nil:
				return Search{}, cmp.Or(s.finder.Sources.Ctx().Err(), errTooManyMatches)
			case err != nil && !s.finder.NotePassedOver(err):
				s.Errors = append(s.Errors, err)
			}
		}
	}
	_ = s.finder.LearnAll() // A file that cannot be read to its end is among the gaps.
	m := s.finder.Known.Masker()
	for i, match := range s.Matches {
		s.Matches[i] = Match{m.Text(match.File), m.URN(match.Resource), m.Path(match.Path), match.Secret, match.InPart}
	}
	for i, err := range s.Errors {
		s.Errors[i] = s.finder.Safe(err)
	}
	s.Unsearched = secrets.Gaps[pvfile.Gap](s.finder, "")
	return s.Search, nil
}

// searcher collects a Search. Nothing in it is masked until Find returns.
type searcher struct {
	Search
	finder     *secrets.Finder
	needle     *copies.Needle
	textLength int
	isASCII    bool
	// checkpoint is the last file of a stack's history that has a salt.
	checkpoint *secrets.File
}

// names yields a file's name, or the names of all the files under a folder.
func (s *searcher) names(name string) iter.Seq2[string, error] {
	if !source.IsFolder(name) {
		return func(yield func(string, error) bool) { yield(name, nil) }
	}
	return source.Files(name, func(below string) bool { return entersFolder(s.finder, filepath.Join(name, below)) })
}

// entersFolder passes over git's objects and other people's code, and says so.
func entersFolder(finder *secrets.Finder, name string) bool {
	advice, isSkipped := map[string]string{".git": "; for git's history, pipe in git log -p", "node_modules": ""}[filepath.Base(name)]
	if isSkipped {
		finder.AddGap(name, name+" was passed over"+advice)
	}
	return !isSkipped
}

func (s *searcher) file(name string) error {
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
		if s.record(file, r); len(s.Matches) > mostMatches {
			return errTooManyMatches
		}
	}
	if secrets.IsSealedLog(unreadable) {
		s.Files--
		s.finder.AddGap(file.Name, unreadable.Error())
		return nil
	}
	if unreadable != nil && !file.IsPlainText() && (hasValues || !file.Form.Is(form.Guessed)) {
		s.finder.AddGap(file.Name, unreadable.Error()+"; it was searched as plain text, without opening its secrets")
	}
	for _, match := range s.Matches[first:] {
		// In JSON, a search of the raw text would only find the same marked secret again.
		if !match.Secret || unreadable == nil && !file.IsCutOff() && !file.Form.HasComments() {
			return nil
		}
	}
	return s.plainText(file)
}

// lendKey opens the config in a backend's NAME.history.json, which has no salt, with the key
// of NAME.checkpoint.json, which comes right before it.
func (s *searcher) lendKey(name string, file *secrets.File) {
	if strings.Contains(name, ".checkpoint.json") && !strings.HasSuffix(name, ".attrs") {
		s.checkpoint = file
	} else if stem, _, isHistory := strings.Cut(name, ".history.json"); isHistory && s.checkpoint != nil && strings.HasPrefix(s.checkpoint.Name, stem) {
		file.BorrowKey(s.checkpoint)
	}
}

// plainText finds what is in no value: in a comment, or past the place where a file is damaged.
func (s *searcher) plainText(file *secrets.File) error {
	seen, isText := copies.Absent, true
	err := file.Read(func(text io.Reader) error {
		// Windows overlap by more than any likely encoding of the needle takes.
		overlap := 4<<10 + 16*s.textLength
		var window bytes.Buffer
		for {
			_, err := io.CopyN(&window, text, int64(1<<20+overlap))
			isText = isText && s.canSearch(window.Bytes())
			if seen = max(seen, s.inLines(window.String())); seen == copies.InFull || errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			window.Next(window.Len() - overlap)
		}
	})
	s.add(file, Match{}, seen)
	if !isText && seen == copies.Absent && !file.Form.Is(form.Binary) {
		s.finder.AddGap(file.Name, file.Name+" is not UTF-8 text, so it may hold the text in another encoding")
	}
	return file.Explain(err)
}

// canSearch reports whether the needle would have its usual bytes in a window of a file.
func (s *searcher) canSearch(window []byte) bool {
	// A window may cut a character at either end.
	whole := bytes.TrimFunc(window, func(r rune) bool { return r == utf8.RuneError })
	return bytes.IndexByte(window, 0) < 0 && (s.isASCII || utf8.Valid(whole))
}

// inLines searches each line by itself if the text as a whole is too tangled. The escapes of
// many lines can be undone in far more orders than those of any one.
func (s *searcher) inLines(text string) copies.Sighting {
	seen := s.needle.In(text)
	if seen == copies.Unsearched && strings.Contains(text, "\n") {
		seen = copies.Absent
		for line := range strings.Lines(text) {
			seen = max(seen, s.needle.In(line))
		}
	}
	return seen
}

// add notes what was seen at one place in a file.
func (s *searcher) add(file *secrets.File, at Match, seen copies.Sighting) {
	switch seen {
	case copies.Absent:
	case copies.Unsearched:
		s.finder.AddGap(file.Name, file.Name+" has text with too many escapes to search to its end")
	default:
		s.Matches = append(s.Matches, Match{file.Name, resourceref.URN(strings.Clone(string(at.Resource))), at.Path, at.Secret, seen == copies.InPart})
	}
}
