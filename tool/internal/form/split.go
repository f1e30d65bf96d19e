package form

import (
	"fmt"
	"io"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// The ways to cut JSON into records, which the forms share.

func emitNext(s *pvjson.Scanner, owner Owner, path codec.Path, emit func(*Record) error) error {
	piece, err := s.Next()
	if err != nil {
		return err
	}
	return emit(&Record{Owner: owner, Path: path, Piece: piece})
}

// splitDocument makes one record of the whole text.
func splitDocument(text io.Reader, owner Owner, emit func(*Record) error) error {
	s := pvjson.NewScanner(text)
	if err := emitNext(s, owner, codec.Path{}, emit); err != nil {
		return err
	}
	return expectEnd(s)
}

func expectEnd(s *pvjson.Scanner) error {
	more, err := s.More()
	if !more {
		return err
	}
	piece, err := s.Next()
	if err != nil {
		return err
	}
	return fmt.Errorf("invalid JSON: more text follows the file's value, at line %d, column %d", piece.Line, piece.Column)
}

// eachValue calls read for each of the JSON values that follow one another, which it must read.
func eachValue(s *pvjson.Scanner, read func(index int) error) (count int, err error) {
	for more := true; more && err == nil; {
		if err = read(count); err == nil {
			count++
			more, err = s.More()
		}
	}
	return count, err
}

// splitLog makes a record of each entry of a log.
func (f *File) splitLog(text io.Reader, owner Owner, emit func(*Record) error) error {
	count := 0
	return f.eachEntry(text, func(s *pvjson.Scanner) error { count++; return emitNext(s, owner, codec.Path{}.Index(count-1), emit) })
}

// eachEntry calls read for each entry of a log, which it must read. A log is often saved
// while it is still being written, so one that breaks off gives its complete entries and a notice.
func (f *File) eachEntry(text io.Reader, read func(*pvjson.Scanner) error) error {
	s := pvjson.NewScanner(text)
	if s.Peek() == '[' {
		if err := s.Array(func() error { return read(s) }); err != nil {
			return err
		}
		return expectEnd(s)
	}
	count, err := eachValue(s, func(int) error { return read(s) })
	if err == nil || count == 0 || !s.Truncated() {
		return err
	}
	f.noteCutOff(err, count)
	return nil
}

func (f *File) noteCutOff(why error, count int) {
	f.cutOff.Store(true)
	f.notice("cut off", func() string {
		return fmt.Sprintf("%s: %v; only the complete entries before that were read, which number %d", f.Name, why, count)
	})
}

// canSplit is false for an envelope. A stack may have a secret output named "resources", and its
// fields would lose their secrecy as records of their own.
func canSplit(outline inspect.Node) bool { return !outline.Tag().IsEnvelope() }

// splitContainer makes a record of each item of a list, or each value of a map.
func splitContainer(s *pvjson.Scanner, owner Owner, path codec.Path, emit func(*Record) error) (err error) {
	count, empty := 0, inspect.NewList()
	switch s.Peek() {
	case '[':
		err = s.Array(func() error { count++; return emitNext(s, owner, path.Index(count-1), emit) })
	case '{':
		empty = inspect.NewMap(nil)
		err = s.Object(func(key string) error { count++; return emitNext(s, owner, path.Key(key), emit) })
	default:
		return emitNext(s, OfHeader, path, emit)
	}
	if err != nil || count > 0 {
		return err
	}
	return emit(&Record{Path: path, Value: empty.Value()})
}

// splitMembers makes a record of each member of an object, and of each of the resources
// that one of them holds.
func splitMembers(text io.Reader, resources string, emit func(*Record) error) error {
	s := pvjson.NewScanner(text)
	err := s.Object(func(key string) error {
		path := codec.Path{}.Key(key)
		switch key {
		case resources:
			return splitContainer(s, OfResource, path, emit)
		case "config":
			return emitNext(s, OfConfig, path, emit)
		}
		return emitNext(s, OfHeader, path, emit)
	})
	if err != nil {
		return err
	}
	return expectEnd(s)
}
