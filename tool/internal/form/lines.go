package form

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pvwire/pvwire/codec"
)

// Lines returns the line in the file for each of some paths in this record. The paths are as they
// are printed. If a path goes deeper than the text, as into an encrypted secret, it gets the line
// of its last step that is there. The text is scanned once, however many paths there are.
func (r *Record) Lines(paths []codec.Path) []int {
	steps := make([][]codec.Step, len(paths))
	root := &lineTree{}
	for i, path := range paths {
		steps[i] = append(r.within.Steps(), path.Steps()[r.base.Len():]...)
		root.add(steps[i])
	}
	if r.findLines != nil {
		r.findLines(root)
	} else if len(r.Piece.Text) > 0 {
		decoder := jsontext.NewDecoder(bytes.NewBuffer(r.Piece.Text), jsontext.AllowDuplicateNames(true))
		(&lineCounter{decoder: decoder, text: r.Piece.Text, line: r.Piece.Line}).value(root)
	}
	lines := make([]int, len(paths))
	for i := range lines {
		tree := root
		lines[i] = max(tree.line, 1)
		for _, step := range steps[i] {
			tree = tree.below[step]
			lines[i] = max(lines[i], tree.line)
		}
	}
	return lines
}

// lineTree is the places whose lines are wanted. A line is 0 until it is found.
type lineTree struct {
	line  int
	below map[codec.Step]*lineTree
}

func (t *lineTree) add(steps []codec.Step) {
	for _, step := range steps {
		if t.below == nil {
			t.below = map[codec.Step]*lineTree{}
		}
		if t.below[step] == nil {
			t.below[step] = &lineTree{}
		}
		t = t.below[step]
	}
}

// lineCounter reads JSON that has been decoded before, and so has no faults.
type lineCounter struct {
	decoder *jsontext.Decoder
	text    []byte
	// line is the number of the line at the offset counted.
	line, counted int
}

func (c *lineCounter) value(wanted *lineTree) {
	if wanted == nil {
		_ = c.decoder.SkipValue()
		return
	}
	start := len(c.text) - len(bytes.TrimLeft(c.text[c.decoder.InputOffset():], " \t\r\n:,"))
	c.line, c.counted = c.line+bytes.Count(c.text[c.counted:start], []byte("\n")), start
	wanted.line = c.line
	opening, _ := c.decoder.ReadToken()
	kind := opening.Kind()
	if kind != '{' && kind != '[' {
		return
	}
	for i := 0; c.decoder.PeekKind() != '}' && c.decoder.PeekKind() != ']' && c.decoder.PeekKind() != 0; i++ {
		step := codec.Step{Kind: codec.StepIndex, Index: i}
		if kind == '{' {
			key, _ := c.decoder.ReadToken()
			step = codec.Step{Key: key.String()}
		}
		c.value(wanted.below[step])
	}
	_, _ = c.decoder.ReadToken()
}
