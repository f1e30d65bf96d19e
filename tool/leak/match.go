package leak

import (
	"strconv"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/sig"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// record notes each place in an opened record that holds the needle.
func (s *searcher) record(file *secrets.File, r *form.Record) {
	inspect.Reveal(r.Value).Walk(r.PrintedPath(codec.Path{}), func(n inspect.Node, walked func() codec.Path) bool {
		m := matcher{file: file, needle: s.needle}
		if n.IsSecret() || !n.Data().Tag().IsPlainContainer() || secrets.IsSecureValue(n) {
			m.all(n, false, 0)
		} else {
			m.keys(n.Data(), false)
		}
		if m.marked != copies.Absent || m.plain != copies.Absent {
			path := walked()
			if r.Copy != "" {
				// Printed paths start at a pending operation's resource.
				path = r.PrintedPath(path)
			}
			s.add(file, Match{Resource: r.URN, Path: path, Secret: true}, m.marked)
			s.add(file, Match{Resource: r.URN, Path: path}, m.plain)
		}
		return !n.IsSecret() && !secrets.IsSecureValue(n)
	})
}

// matcher notes how the needle stands in a value: inside secrets, and outside them.
type matcher struct {
	file          *secrets.File
	needle        *copies.Needle
	marked, plain copies.Sighting
}

func (m *matcher) text(text string, isMarked bool) {
	if isMarked {
		m.marked = max(m.marked, m.needle.In(text))
	} else {
		m.plain = max(m.plain, m.needle.In(text))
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
		number, _ := n.Value().AsNumber()
		m.text(strconv.FormatFloat(number, 'f', -1, 64), isMarked)
	case n.Tag() == inspect.String || n.Tag() == inspect.Bytes:
		// An encoded message has marks of its own. Those in JSON text protect nothing.
		inner := matcher{file: m.file, needle: m.needle}
		if depth == 0 && !copies.HoldsEnvelope(n.Text()) {
			for _, value := range secrets.Embedded(n.Text()) {
				inner.all(value, isMarked, depth+1)
			}
		}
		if m.marked, m.plain = max(m.marked, inner.marked), max(m.plain, inner.plain); inner.marked < copies.InPart {
			m.text(n.Text(), isMarked)
		}
	case secrets.IsSecureValue(n):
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
