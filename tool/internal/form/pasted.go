package form

import (
	"io"
	"sync"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// pasted is any other JSON: a stack's printed outputs, a property bag, one value, or
// several values one after another, which count as a list.
var pasted = Form{
	Name:     "plain JSON",
	Traits:   PrintsMasks | PrintsBytes | SpellsRPC | Guessed,
	Spelling: pvjson.Either,
	detect:   func(*probe) bool { return true },
	newReader: func(f *File, p *probe) reader {
		f.IsList = p.hasManyValues()
		return pastedReader{f, sync.OnceValue(func() error { return f.Read(checkCount) })}
	},
}

type pastedReader struct {
	file       *File
	checkCount func() error
}

func checkCount(text io.Reader) error {
	s := pvjson.NewScanner(text)
	for range maxRecords {
		err := s.Skip()
		more := false
		if err == nil {
			more, err = s.More()
		}
		if !more {
			return err
		}
	}
	return errTooManyRecords
}

func (p pastedReader) split(text io.Reader, emit func(*Record) error) error {
	if !p.file.IsList {
		return splitDocument(text, OfNobody, emit)
	}
	// Counting is quick, and decoding millions of tiny values only to refuse them is not.
	if err := p.checkCount(); err != nil {
		return err
	}
	s := pvjson.NewScanner(text)
	_, err := eachValue(s, func(i int) error { return emitNext(s, OfNobody, codec.Path{}.Index(i), emit) })
	return err
}

func (pastedReader) describe(r *Record) {
	r.Value = r.withPastedConfigMarked(inspect.Of(r.Value), 0).Value()
	r.addWhole(Other)
}
