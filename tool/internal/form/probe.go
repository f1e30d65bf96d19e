package form

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/tool/internal/source"
)

// probe is what the forms look at to recognise their files. It holds only the start and an outline
// of a file. It ignores faults, which are reported when the file is read.
type probe struct {
	file *source.File
	// head is the start of the text.
	head []byte

	outlined bool
	// values holds an outline of each of the first values of the file.
	values []inspect.Node
	// The outline stopped early if it was full, or if it met a fault.
	full, damaged bool
	// room is how many more keys and items the outline may take.
	room int
}

const (
	headSize      = 64 << 10
	outlineLevels = 3
	outlineItems  = 64
	outlineRoom   = 20_000
)

var errOutlineFull = errors.New("the outline is full")

func (p *probe) startsLikeJSON() bool {
	text := bytes.TrimLeft(p.head, " \t\r\n")
	return len(text) > 0 && bytes.IndexByte([]byte(`{["`), text[0]) >= 0
}

// outline returns the first JSON values of the file, down to a few levels, with the first
// few items of each list.
func (p *probe) outline() []inspect.Node {
	if p.outlined {
		return p.values
	}
	p.outlined, p.room = true, outlineRoom
	err := p.file.Read(func(text io.Reader) (err error) {
		s := pvjson.NewScanner(text)
		for more := true; more && err == nil && len(p.values) < outlineItems; {
			var value inspect.Node
			if value, err = p.sketch(s, outlineLevels); err == nil {
				more, err = s.More()
			}
			p.values = append(p.values, value)
		}
		return err
	})
	p.full = errors.Is(err, errOutlineFull)
	p.damaged = err != nil && !p.full
	return p.values
}

// document returns the outline of a file that is one JSON value, or else null.
func (p *probe) document() inspect.Node {
	if values := p.outline(); len(values) == 1 {
		return values[0]
	}
	return inspect.Node{}
}

// documentWith is document for a file with one of some keys in its head, and null for any other.
// An outline takes a pass over the whole file, which the forms that come before state must avoid.
func (p *probe) documentWith(keys ...string) inspect.Node {
	for _, key := range keys {
		if bytes.Contains(p.head, []byte(`"`+key+`"`)) {
			return p.document()
		}
	}
	return inspect.Node{}
}

// hasManyValues reports whether the file is several JSON values, one after another.
func (p *probe) hasManyValues() bool {
	if len(p.outline()) > 1 || !p.full {
		return len(p.outline()) > 1
	}
	many := false
	_ = p.file.Read(func(text io.Reader) (err error) {
		s := pvjson.NewScanner(text)
		if _, err = s.Next(); err == nil {
			many, err = s.More()
		}
		return err
	})
	return many
}

// hasEntry reports whether one of the first entries of a log passes a test. A log is
// JSON values one after another, or one list of them.
func (p *probe) hasEntry(test func(inspect.Node) bool) bool {
	if list := p.document(); list.Tag() == inspect.List {
		for _, entry := range list.Children() {
			if test(entry) {
				return true
			}
		}
	}
	return slices.ContainsFunc(p.outline(), test)
}

// sketch returns an outline of the next value, down to some levels. With an error, it returns the
// part that it has read.
func (p *probe) sketch(s *pvjson.Scanner, levels int) (inspect.Node, error) {
	if p.room--; p.room < 0 {
		return inspect.Node{}, errOutlineFull
	}
	switch next := s.Peek(); {
	case next != '{' && next != '[':
		piece, err := s.Next()
		if err != nil || len(piece.Text) > headSize {
			return inspect.Of(codec.String("")), err
		}
		scalar, _ := piece.Decode(pvjson.RPC) // An inexact number may as well be null.
		return inspect.Of(scalar), nil
	case levels == 0:
		return inspect.Node{}, s.Skip()
	case next == '[':
		var items []inspect.Node
		err := s.Array(func() error {
			if len(items) == outlineItems && levels == outlineLevels {
				return errOutlineFull
			} else if len(items) == outlineItems {
				return s.Skip()
			}
			item, err := p.sketch(s, levels-1)
			items = append(items, item)
			return err
		})
		return inspect.NewList(items...), err
	}
	fields := map[string]inspect.Node{}
	err := s.Object(func(key string) (err error) {
		if len(fields) >= outlineItems && levels < outlineLevels {
			return s.Skip()
		}
		fields[key], err = p.sketch(s, levels-1)
		return err
	})
	return inspect.NewMap(fields), err
}

var startsWithKey = regexp.MustCompile(`^\s*"(?:[^"\\]|\\.)*"\s*:`)

// completed mends JSON that was copied out of a larger file: members without their braces, or a
// value with a comma after it. For any other text it returns nil.
func (p *probe) completed() *source.File {
	isMembers := startsWithKey.Match(p.head)
	if !isMembers && (len(p.outline()) != 1 || !p.damaged && (!p.full || p.file.IsLarge())) {
		return nil
	}
	whole, err := readWhole(p.file, pvjson.MaxPieceSize)
	trimmed, hadComma := bytes.CutSuffix(bytes.TrimRight(whole.Text, " \t\r\n"), []byte(","))
	switch {
	case err != nil:
	case isMembers:
		return p.file.WithText(slices.Concat([]byte("{"), trimmed, []byte("}\n")))
	case hadComma && pvjson.NewScanner(bytes.NewReader(trimmed)).Skip() == nil:
		return p.file.WithText(trimmed)
	}
	return nil
}
