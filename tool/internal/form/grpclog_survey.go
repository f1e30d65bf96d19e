package form

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"io"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/tool/internal/words"
)

// logSurvey has the position of each entry of a gRPC log, and pairs the start of each call with its
// end. It is made in one pass. Later passes use it, and need not scan the text again.
type logSurvey struct {
	entries []logEntry
	// fault is the error that ended the survey, if any. The entries before it are valid.
	fault error
	// lost counts the calls that the engine could not write down.
	lost int
}

type logEntry struct {
	extent
	// partner is the index of the call's other entry: the end for a start, and the start for an
	// end.
	partner int32
}

const (
	callStarted   = "request_started"
	callCompleted = "response_completed"
	noPartner     = -1
)

var requestSeed = maphash.MakeSeed()

// surveyor looks at the top level of each entry, without building its values.
type surveyor struct {
	logSurvey
	file *File
	// waiting has the calls that have started, by their hashes.
	waiting map[uint64][]int32

	// These are about the current entry. call is a hash of its method and request.
	call                   uint64
	starts, completes      bool
	mayHaveLostItsMessages bool
}

func surveyLog(f *File) *logSurvey {
	s := surveyor{file: f, waiting: map[uint64][]int32{}}
	s.fault = f.Read(func(text io.Reader) error {
		return f.eachEntry(text, func(scanner *pvjson.Scanner) error {
			s.call, s.starts, s.completes, s.mayHaveLostItsMessages = 0, false, false, false
			piece, err := scanner.NextMembers(s.member)
			if err != nil {
				return err
			}
			return s.add(piece)
		})
	})
	if s.lost > 0 {
		f.notice("lost", func() string {
			return fmt.Sprintf("%s: the engine left %s out of the log for holding NaN or an infinity", f.Name, words.Count(s.lost, "message"))
		})
	}
	return &s.logSurvey
}

func (s *surveyor) member(key, value []byte) {
	switch string(key) {
	case "progress":
		s.starts, s.completes = string(value) == `"`+callStarted+`"`, string(value) == `"`+callCompleted+`"`
	case "method", "request":
		s.call ^= maphash.Bytes(requestSeed, value)
	case "errors":
		s.mayHaveLostItsMessages = bytes.Contains(value, []byte(LostMessage))
	}
}

func (s *surveyor) add(piece pvjson.Piece) error {
	index := int32(len(s.entries))
	if index == maxRecords {
		return errTooManyRecords
	}
	s.entries = append(s.entries, logEntry{extentOf(piece), noPartner})
	switch waiting := s.waiting[s.call]; {
	case s.starts:
		s.waiting[s.call] = append(waiting, index)
	case s.completes && len(waiting) > 0:
		s.entries[waiting[0]].partner, s.entries[index].partner = index, waiting[0]
		if s.waiting[s.call] = waiting[1:]; len(waiting) == 1 {
			delete(s.waiting, s.call)
		}
	}
	if s.mayHaveLostItsMessages && CheckSize(piece.Text) == nil {
		// A fault is ignored here. The caller meets it again when it decodes this entry.
		if v, _ := piece.Decode(pvjson.Either, codec.Lenient(), pvjson.OnLoss(func(*codec.Error) {})); callOf(inspect.Of(v)).Lost {
			s.lost++
		}
	}
	return nil
}

// split cuts the text where the survey found its entries.
func (s *logSurvey) split(text io.Reader, emit func(*Record) error) error {
	reader, r := newRereader(text), new(Record)
	for i, entry := range s.entries {
		piece, err := reader.next(entry.extent)
		if err == nil {
			*r = Record{Owner: OfCall, Path: codec.Path{}.Index(i), Piece: piece}
			err = emit(r)
		}
		if err != nil {
			return err
		}
	}
	if s.fault != nil {
		return s.fault
	}
	return reader.finish()
}

func (s *logSurvey) isRepeated(index int) bool { return int(s.entries[index].partner) > index }

func (s *logSurvey) pair(index int, progress string) (started, completed int) {
	switch partner := int(s.entries[index].partner); {
	case progress == callStarted:
		return index, partner
	case partner != noPartner:
		return partner, index
	}
	return index, index
}
