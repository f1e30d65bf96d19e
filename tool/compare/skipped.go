package compare

import (
	"strings"

	"github.com/pvwire/pvwire/tool/internal/words"
)

// skipped collects what was not compared, and why.
type skipped struct {
	order  []string
	counts map[string]int
}

// note says something once.
func (s *skipped) note(sentence string) { s.add(sentence, 0) }

// count counts one more resource of which something is true. The count goes between the
// two halves of the sentence.
func (s *skipped) count(before, after string) { s.add(before+countGoesHere+after, 1) }

const countGoesHere = "\x00"

func (s *skipped) add(sentence string, resources int) {
	if s.counts == nil {
		s.counts = map[string]int{}
	}
	if _, known := s.counts[sentence]; !known {
		s.order = append(s.order, sentence)
	}
	s.counts[sentence] += resources
}

func (s *skipped) sentences() (all []string) {
	for _, sentence := range s.order {
		all = append(all, strings.Replace(sentence, countGoesHere, words.Count(s.counts[sentence], "resource"), 1))
	}
	return all
}
