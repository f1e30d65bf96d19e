// Package refs explains the stack references in a file or a whole backend: what each gives a
// Node, Python or Go program, and how it stands to what its producer exports now. It also
// says what a planned change would break ([Folder.Suppose]), and when a value changed ([History]).
//
// What it returns holds no secret or copy of one, unless the files were opened with
// [pvfile.ShowSecrets].
package refs

import (
	"cmp"
	"errors"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/internal/typegen"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// Result is the report of each reference in one file.
type Result struct {
	Reports []Report
	Gaps    []pvfile.Gap
}

var errNoReference = errors.New("it holds no stack reference; give the consumer first, or run pvwire check on a producer alone")

// Explain reports on the references in a consumer's state, log or pasted payload. If producer is
// not nil, the references to that stack are compared with its outputs.
func Explain(consumer, producer *pvfile.File) (Result, error) {
	given := []*pvfile.File{consumer}
	if producer != nil {
		given = append(given, producer)
	}
	finder, files := secrets.JoinHandles(given...)
	references, err := findAndAttach(files)
	if err != nil {
		return Result{}, finder.Safe(err)
	}
	m, err := finder.Masker()
	if err != nil {
		return Result{}, finder.Safe(err)
	}
	result := Result{Gaps: secrets.Gaps[pvfile.Gap](finder, secrets.NotMasked)}
	for _, r := range references {
		report, err := r.report(m, true)
		if err != nil {
			return Result{}, finder.Safe(err)
		}
		result.Reports = append(result.Reports, report)
	}
	return result, nil
}

// findAndAttach takes a consumer, and perhaps a producer.
func findAndAttach(files []*secrets.File) ([]reference, error) {
	if len(files) > 1 {
		if err := secrets.UnlockPair(files); err != nil {
			return nil, err
		}
	}
	references, err := find(files[0])
	switch {
	case err != nil:
	case len(references) == 0:
		err = files[0].Explain(errNoReference)
	case len(files) > 1:
		err = attachProducer(references, files[1])
	}
	return references, err
}

// Types returns a source file with a type for a stack's outputs, and the lines that read them
// through a stack reference. It holds no value. The warnings say where the type is not the
// whole truth, as for a sealed secret.
func Types(producer *pvfile.File, language stackref.Language) (source string, warnings []string, err error) {
	file := secrets.FileOf(producer)
	root, outputs, err := exportedBy(file)
	m, learnErr := file.Finder().Masker()
	if err = cmp.Or(err, learnErr); err == nil {
		source, warnings, err = typegen.Source(m, language, root, outputs)
	}
	switch {
	case err != nil:
		return "", nil, file.Finder().Safe(file.Explain(err))
	case inspect.Of(outputs).HoldsSealed():
		cure := "give the output of `pulumi stack export --show-secrets`"
		if _, why := file.Key(); why != nil && file.Form.Is(form.NamesItsProvider) {
			cure = secrets.Cure(why)
		}
		warnings = append(warnings, "the types of sealed secrets are not known; "+cure)
	case !file.Form.Is(form.HasResources) && !outputs.ContainsSecret():
		warnings = append(warnings, "this is no stack's state, so it was read as the outputs themselves, and does not say which are secret")
	}
	return source, warnings, nil
}
