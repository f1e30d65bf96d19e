package pvfile

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// meter finds the large values in a file's records. It goes through a record's text for the
// sizes, and beside that through its masked value, which says where a path has to stop.
type meter struct {
	masker       secrets.Masker
	largest      []Size
	stackOutputs int64
	// copies has each large value by its hash, and inOrder the same as they were met.
	copies  map[uint64]*copies
	inOrder []*copies

	record   *form.Record
	resource resourceref.URN
	decoder  jsontext.Decoder
	// steps lead to the value that is being measured.
	steps []codec.Step
	// parts are the record's values that may be among the largest.
	parts []Size
}

type copies struct {
	Repeat
	// around is the hash of the nearest large value around the first copy that is counted too.
	around uint64
}

// measured is what is known of a value whose text has been read.
type measured struct {
	// compact and hash leave out white space, so that they are the same for every copy.
	compact int64
	hash    uint64
}

const smallestRepeat = 1 << 10

var hashSeed = maphash.MakeSeed()

func (m *meter) measure(r *form.Record, resource resourceref.URN) {
	if len(r.Piece.Text) == 0 {
		return
	}
	m.record, m.resource, m.parts = r, resource, m.parts[:0]
	m.decoder.Reset(bytes.NewBuffer(r.Piece.Text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	m.value(inspect.Of(m.masker.Value(r.Value)))
	for _, part := range m.parts {
		at := len(m.largest)
		for at > 0 && m.largest[at-1].Bytes < part.Bytes {
			at--
		}
		m.largest = slices.Insert(m.largest, at, part)
		m.largest = m.largest[:min(len(m.largest), mostSizes)]
	}
}

// value reads the text of a node. The record has been decoded, so the text has no fault.
func (m *meter) value(n inspect.Node) (whole measured) {
	text, before := m.record.Piece.Text, m.decoder.InputOffset()
	start := int64(len(text) - len(bytes.TrimLeft(text[before:], " \t\r\n:,")))
	firstPart, firstCopies := len(m.parts), len(m.inOrder)
	var largestPart int64
	if kind := m.decoder.PeekKind(); kind == '{' && n.Tag() == inspect.Map || kind == '[' && n.Tag() == inspect.List {
		whole, largestPart = m.container(n)
	} else {
		raw, _ := m.decoder.ReadValue()
		if kind == '{' || kind == '[' {
			raw = raw.Clone()
			_ = raw.Compact(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		}
		whole = measured{int64(len(raw)), maphash.Bytes(hashSeed, raw)}
	}
	length, givesWay := m.decoder.InputOffset()-start, 4*largestPart >= whole.compact
	holdsBags, isStackOutputs := m.role()
	if isStackOutputs {
		m.stackOutputs = length
	}
	if largestPart == 0 || !givesWay && !holdsBags {
		m.parts = m.parts[:firstPart]
		if len(m.largest) < mostSizes || length > m.largest[mostSizes-1].Bytes {
			m.parts = append(m.parts, m.size(length))
		}
	}
	if !givesWay && whole.compact >= smallestRepeat {
		for _, inner := range m.inOrder[firstCopies:] {
			if inner.around == 0 {
				inner.around = whole.hash
			}
		}
		m.count(whole.hash, length)
	}
	return whole
}

func (m *meter) container(n inspect.Node) (whole measured, largestPart int64) {
	type entry struct {
		step codec.Step
		hash uint64
	}
	_, _ = m.decoder.ReadToken()
	whole.compact = int64(len("{}"))
	for i := 0; !strings.ContainsRune("]}\x00", rune(m.decoder.PeekKind())); i++ {
		step, child := codec.Step{Kind: codec.StepIndex, Index: i}, n.Child(i)
		if n.Tag() == inspect.Map {
			key, _ := m.decoder.ReadToken()
			step = codec.Step{Key: key.String()}
			child, whole.compact = n.Field(step.Key), whole.compact+int64(len(step.Key)+len(`"":`))
		}
		m.steps = append(m.steps, step)
		part := m.value(child)
		m.steps = m.steps[:len(m.steps)-1]
		// A sum is the same for any order of the keys.
		whole.hash += maphash.Comparable(hashSeed, entry{step, part.hash})
		whole.compact, largestPart = whole.compact+part.compact+1, max(largestPart, part.compact)
	}
	_, _ = m.decoder.ReadToken()
	return whole, largestPart
}

// role says whether the value is the record, a bag of properties, or on the way from one to the
// other. Those always give way to their parts, since a resource has its own figure.
func (m *meter) role() (holdsBags, isStackOutputs bool) {
	for _, field := range m.record.Fields {
		if within := field.Within(); within.Len() >= len(m.steps) && slices.Equal(within.Steps()[:len(m.steps)], m.steps) {
			holdsBags = true
			isStackOutputs = isStackOutputs || within.Len() == len(m.steps) && field.Final && field.Bag.Role == lint.StackOutputs
		}
	}
	return holdsBags, isStackOutputs
}

func (m *meter) size(length int64) Size {
	return Size{m.resource, m.masker.Path(m.record.PrintedPath(codec.PathOf(m.steps...))), length}
}

func (m *meter) count(hash uint64, length int64) {
	c := m.copies[hash]
	if c == nil {
		c = new(copies)
		m.copies[hash], m.inOrder = c, append(m.inOrder, c)
	}
	if c.Copies, c.Bytes = c.Copies+1, c.Bytes+length; len(c.Places) < mostSizes {
		c.Places = append(c.Places, m.size(length))
	}
}
