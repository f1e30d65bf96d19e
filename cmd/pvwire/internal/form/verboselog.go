package form

import (
	"errors"
	"io"
	"regexp"
)

// verboseLog is what pulumi -v writes. It prints values for people, with no marks and no
// quoting, so it is recognised only to say what to do instead.
var verboseLog = Form{
	Name:      "a verbose log",
	detect:    func(p *probe) bool { return !p.startsLikeJSON() && verboseLine.Match(p.head) },
	newReader: func(*File, *probe) reader { return verboseReader{} },
}

var verboseLine = regexp.MustCompile(`(?m)^[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ +\d+ \S+\.go:\d+\] `)

type verboseReader struct{}

func (verboseReader) split(io.Reader, func(*Record) error) error {
	return errors.New("this is a log of pulumi -v, which does not hold values exactly; " +
		"run Pulumi again with PULUMI_DEBUG_GRPC=grpc.jsonl, and give that file")
}

func (verboseReader) describe(*Record) {}
