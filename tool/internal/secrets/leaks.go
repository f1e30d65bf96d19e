package secrets

import (
	"iter"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// This file has the questions that package check asks the finder.

// Learn is [File.Opened] without the records that a later one repeats. Once it has ended,
// [File.LeakAt] knows the file's secrets.
func (f *File) Learn() iter.Seq2[*form.Record, error] { return f.opened(f.SkipRepeated) }

// MayLeak reports whether [File.LeakAt] may find something in a value that has a plain text.
func (f *File) MayLeak(text string) bool {
	leak := f.noted(f.finder.Known.Texts.LeakIn(text, f.ownNumbers()...))
	return leak.Secret != 0 || leak.HasPrivateKey || f.finder.Known.Texts.IsInWhole(text)
}

// LeakAt searches a plain node for the secrets of all the files that have been learned.
func (f *File) LeakAt(n inspect.Node) copies.Leak {
	return f.noted(f.finder.Known.Texts.LeakAt(tree.Node(n.Value()), f.ownNumbers()...))
}

// ownNumbers returns the numbers of this file and of the files of SecretsFrom.
func (f *File) ownNumbers() []int {
	if f.own == nil {
		for _, other := range f.finder.files {
			if other == f || other.isBorrowed {
				f.own = append(f.own, other.number)
			}
		}
	}
	return f.own
}

func (f *File) noted(leak copies.Leak) copies.Leak {
	if leak.Unsearched {
		f.finder.AddGap(f.Name, f.Name+" has a string that would take too long to search for copies of secrets; redact removes it")
	}
	return leak
}

// IsSecretPlace reports whether a path in a subject's values leads to or into a place that
// is marked in some record.
func (f *File) IsSecretPlace(subject form.Subject, steps []codec.Step) bool {
	_, is := f.finder.Known.SecretFrom(subject, steps)
	return is
}

// Place is where a secret stands.
type Place struct {
	File     *File
	Resource resourceref.URN
	Path     codec.Path
}

// PlacesOf fills in where each of some secrets is marked. It reads their records again,
// because keeping the place of every secret would take much memory for a rare question.
func (f *File) PlacesOf(wanted map[copies.ID]Place) error {
	records := map[int]map[int]bool{}
	for id := range wanted {
		file, record := f.finder.Known.Texts.Origin(id)
		if records[file] == nil {
			records[file] = map[int]bool{}
		}
		records[file][record] = true
	}
	for number, indexes := range records {
		file, left := f.finder.files[number], len(indexes)
		for r, err := range file.Unsealed(func(r *form.Record) bool { return indexes[r.Index] }, file.Unseal) {
			if err != nil {
				return err
			}
			file.eachSecret(r, new(int), true, func(n inspect.Node, path func() codec.Path) {
				copies.Learner(func(part copies.Part) {
					id := copies.IDOf(part.Text)
					if place, isWanted := wanted[id]; isWanted && place.File == nil && part.Weight > copies.MaskOnly {
						wanted[id] = Place{file, resourceref.URN(strings.Clone(string(r.URN))), r.PrintedPath(path())}
					}
				}).Value(tree.Node(n.Value()))
			})
			if left--; left == 0 {
				break
			}
		}
	}
	return nil
}

// Finding is converted to check.Finding, which explains it.
type Finding struct {
	Rule        lint.Rule
	Severity    lint.Severity
	File        string
	Line        int
	Resource    resourceref.URN
	Path        codec.Path
	Message     string
	Fix         string
	Fingerprint string
}

// Masked returns a finding in the file as it may be shown.
func (f *File) Masked(m Masker, found lint.Finding) Finding {
	if found.NeedsKey {
		// The file knows better than the rule why there is no key.
		if _, why := f.Key(); why != nil {
			found.Fix = Cure(why)
		}
	}
	return Finding{found.Rule, found.Severity, f.Name, 0, m.URN(found.Resource), m.Path(found.Path), m.Text(found.Message), found.Fix, ""}
}

// MayHaveCredentials is false if [EachCredential] is known to find nothing in the record that
// [File.Learn] has just yielded.
func (f *File) MayHaveCredentials() bool { return f.learned || f.hasCredentials }
