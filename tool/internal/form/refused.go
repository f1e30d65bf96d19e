package form

import (
	"errors"
	"io"
	"regexp"
)

// These files are easy to take for ones that pvwire reads. They are recognised only to say
// what to give instead.
var (
	// An old verbose log prints values for people, with no marks and no quoting.
	verboseLog = refused("a verbose log", `(?m)^[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ +\d+ \S+\.go:\d+\] `,
		"this is a log of pulumi -v from before 3.232, which does not hold values exactly; run Pulumi again with PULUMI_DEBUG_GRPC=grpc.jsonl, and give that file")
	projectFile = refused("a project file", `(?m)^runtime:`, "this is a project's Pulumi.yaml; a stack's settings are in Pulumi.<stack>.yaml")
	configTable = refused("a table of config", `^KEY +VALUE\s`, "this is the table that pulumi config prints, which marks no secrets; give it --json")
)

func refused(name, pattern, advice string) Form {
	head := regexp.MustCompile(pattern)
	return Form{
		Name:      name,
		Traits:    Refused,
		detect:    func(p *probe) bool { return !p.startsLikeJSON() && head.Match(p.head) },
		newReader: func(*File, *probe) reader { return refusal{errors.New(advice)} },
	}
}

type refusal struct{ advice error }

func (r refusal) split(io.Reader, func(*Record) error) error { return r.advice }

func (refusal) describe(*Record) {}
