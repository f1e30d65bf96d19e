package form

import (
	"bytes"
	"fmt"
	"hash/maphash"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec/inspect"
)

// logSurvey is what the entries of a gRPC log say about one another. It takes one reading,
// which decodes only the few entries that it needs.
type logSurvey struct {
	// partner leads from the entry that starts a call to the one that completes it, and back.
	partner []int32
	// lost counts the calls that the engine could not write down.
	lost int
}

const (
	callStarted   = "request_started"
	callCompleted = "response_completed"
	noPartner     = -1
)

func surveyLog(f *File) *logSurvey {
	s := &logSurvey{}
	waiting := map[uint64][]int32{}
	var skim skimmer
	// A fault is reported by the reading that asked for the survey, when it gets there.
	_ = f.split(func(r *Record) error {
		s.partner = append(s.partner, noPartner)
		switch progress, request := skim.entry(r.Piece.Text); {
		case progress == callStarted:
			waiting[request] = append(waiting[request], int32(r.Index))
		case progress == callCompleted && len(waiting[request]) > 0:
			started := waiting[request][0]
			s.partner[started], s.partner[r.Index] = int32(r.Index), started
			if waiting[request] = waiting[request][1:]; len(waiting[request]) == 0 {
				delete(waiting, request)
			}
		}
		if !bytes.Contains(r.Piece.Text, []byte(LostMessage)) {
			return nil
		}
		v, err := f.decodeJSON(r)
		if callOf(inspect.Of(v)).Lost {
			s.lost++
		}
		return err
	})
	if s.lost > 0 {
		f.notice("lost", func() string {
			return fmt.Sprintf("%s: the engine left %s out of the log for holding NaN or an infinity", f.Name, render.Count(s.lost, "message"))
		})
	}
	return s
}

func (s *logSurvey) isRepeated(index int) bool {
	return index < len(s.partner) && int(s.partner[index]) > index
}

func (s *logSurvey) pair(index int, progress string) (started, completed int) {
	partner := noPartner
	if index < len(s.partner) {
		partner = int(s.partner[index])
	}
	switch {
	case progress == callStarted:
		return index, partner
	case partner != noPartner:
		return partner, index
	}
	return index, index
}

// skimmer reads the top level of entries, without building their values.
type skimmer struct {
	decoder jsontext.Decoder
	text    bytes.Buffer
}

var requestSeed = maphash.MakeSeed()

// entry returns an entry's progress, and a hash of the text of its method and request.
func (s *skimmer) entry(text []byte) (progress string, request uint64) {
	s.text = *bytes.NewBuffer(text)
	s.decoder.Reset(&s.text, jsontext.AllowDuplicateNames(true))
	if token, err := s.decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return "", 0
	}
	// The text has been scanned before, so there is no error to meet.
	for s.decoder.PeekKind() == '"' {
		token, _ := s.decoder.ReadToken()
		key := token.String()
		value, _ := s.decoder.ReadValue()
		switch key {
		case "progress":
			progress = string(bytes.Trim(value, `"`))
		case "method", "request":
			request ^= maphash.Bytes(requestSeed, value)
		}
	}
	return progress, request
}
