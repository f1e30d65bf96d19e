package form

import (
	"bytes"
	"errors"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// Line returns the line of the file on which a place in the record starts. path is as it
// is printed, like that of a [Field] or of a finding in one. Where the text does not go
// as deep as the path, as inside a secret, it is the line of the last step that is there.
// ok is false if the path does not lie in this record.
func (r *Record) Line(path codec.Path) (line int, ok bool) {
	if !r.base.Covers(path) {
		return 0, false
	}
	steps := append(r.within.Steps(), path.Steps()[r.base.Len():]...)
	if r.lineOf != nil {
		return r.lineOf(steps), true
	}
	piece := r.Piece
	for _, step := range steps {
		child, found := childPiece(piece.Text, step)
		if !found {
			break
		}
		piece.Text, piece.Line = piece.Text[child.Offset:][:len(child.Text)], piece.Line+child.Line-1
	}
	return max(piece.Line, 1), true
}

var errFound = errors.New("found")

func childPiece(text []byte, step codec.Step) (child pvjson.Piece, found bool) {
	s, i := pvjson.NewScanner(bytes.NewReader(text)), -1
	take := func(isIt bool) (err error) {
		if child, err = s.Next(); err == nil && isIt {
			return errFound
		}
		return err
	}
	var err error
	if step.Kind == codec.StepIndex {
		err = s.Array(func() error { i++; return take(i == step.Index) })
	} else {
		err = s.Object(func(key string) error { return take(key == step.Key) })
	}
	return child, errors.Is(err, errFound)
}
