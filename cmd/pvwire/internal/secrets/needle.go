package secrets

import (
	"bytes"
	"errors"
	"io"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/sig"
)

// Needle is a text that the user looks for. It is found in the same encodings as a secret,
// and may have any length.
type Needle struct {
	target
	length int
}

// Seek returns the needle for a text that is not empty. From then on it is masked like a secret.
func (f *Finder) Seek(text string) Needle {
	wanted := []byte(text)
	literal := func(in []byte, found []span) []span {
		for at := 0; ; at += len(wanted) {
			next := bytes.Index(in[at:], wanted)
			if next < 0 || len(found) > mostSpans {
				return found
			}
			at += next
			found = append(found, span{start: at, end: at + len(wanted)})
		}
	}
	// Noise decodes to any two or three bytes sooner or later.
	const shortestEncoded = 4
	f.Known.sought = &target{literal, max(len(text), shortestEncoded)}
	return Needle{*f.Known.sought, len(text)}
}

// spans is [target.in], and also looks at text that is too short to be an encoding.
func (t target) spans(text string) []span {
	if len(text) < t.shortest {
		return t.find([]byte(text), nil)
	}
	return t.in(text)
}

// IsIn reports whether a text holds the needle. It also does if it is too tangled to search.
func (n Needle) IsIn(text string) bool { return len(n.spans(text)) > 0 }

// ReadText returns all the text of a small file, where "-" is standard input.
func (f *Finder) ReadText(name string) (string, error) {
	const longest = 1 << 20
	file, err := f.sources.Open(name)
	if err != nil {
		return "", err
	}
	text, err := file.Head(longest + 1)
	if len(text) > longest {
		err = errors.New("the text is longer than the limit of 1 MiB")
	}
	return string(text), file.Explain(err)
}

// HoldsAsText searches the file as plain text.
func (f *File) HoldsAsText(needle Needle) (holds bool, err error) {
	err = f.Read(func(text io.Reader) (err error) {
		holds, err = needle.isInStream(text)
		return err
	})
	return holds, f.Explain(err)
}

func (n Needle) isInStream(text io.Reader) (bool, error) {
	// Windows overlap by more than any likely encoding of the needle takes.
	overlap := 4<<10 + 16*n.length
	var window bytes.Buffer
	for {
		_, err := io.CopyN(&window, text, int64(1<<20+overlap))
		switch {
		case n.IsIn(window.String()):
			return true, nil
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		}
		window.Next(window.Len() - overlap)
	}
}

// Matches calls found on each place in an opened record that holds the needle. A path ends
// at the edge of a secret.
func (f *File) Matches(r *form.Record, needle Needle, found func(path codec.Path, isMarked bool)) {
	inspect.Reveal(r.Value).Walk(r.PrintedPath(codec.Path{}), func(n inspect.Node, walked func() codec.Path) bool {
		path := walked
		if r.Copy != "" {
			// Printed paths start at a pending operation's resource.
			path = func() codec.Path { return r.PrintedPath(walked()) }
		}
		m := matcher{file: f, needle: needle}
		if n.IsSecret() || !n.Data().Tag().IsPlainContainer() || IsSecureValue(n) {
			m.all(n, false, 0)
		} else {
			m.keys(n.Data(), false)
		}
		if m.marked {
			found(path(), true)
		}
		if m.plain {
			found(path(), false)
		}
		return !n.IsSecret() && !IsSecureValue(n)
	})
}

// matcher notes how the needle stands in a value.
type matcher struct {
	file          *File
	needle        Needle
	marked, plain bool
}

func (m *matcher) text(text string, isMarked bool) {
	if m.needle.IsIn(text) {
		m.marked, m.plain = m.marked || isMarked, m.plain || !isMarked
	}
}

func (m *matcher) keys(n inspect.Node, isMarked bool) {
	for i := 0; n.Tag() == inspect.Map && i < n.Len(); i++ {
		m.text(n.Key(i), isMarked)
	}
}

func (m *matcher) all(n inspect.Node, isMarked bool, depth int) {
	isMarked = isMarked || n.IsSecret()
	switch n = n.Data(); {
	case n.Tag() == inspect.Sealed:
	case n.Tag() == inspect.Number:
		m.text(digitsOf(n), isMarked)
	case n.Tag() == inspect.String || n.Tag() == inspect.Bytes:
		// An encoded message has marks of its own. Those in JSON text protect nothing.
		inner := matcher{file: m.file, needle: m.needle}
		if depth == 0 && !form.HoldsEnvelope(n.Text()) {
			for _, value := range embedded(n.Text()) {
				inner.all(value, isMarked, depth+1)
			}
		}
		if m.marked, m.plain = m.marked || inner.marked, m.plain || inner.plain; !inner.marked {
			m.text(n.Text(), isMarked)
		}
	case IsSecureValue(n):
		plaintext, _ := m.file.OpenSecure(n.Child(0).Text())
		m.text(plaintext, true)
	default:
		m.keys(n, isMarked)
		for i := range n.Len() {
			if n.Key(i) != sig.Key {
				m.all(n.Child(i), isMarked, depth)
			}
		}
	}
}

// BorrowKey makes a file that names no secrets provider use the key of another.
func (f *File) BorrowKey(from *File) {
	if provider, err := f.SecretsProvider(); err == nil && provider.Type == "" {
		f.key = from.key
	}
}
