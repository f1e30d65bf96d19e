package secrets

import (
	"iter"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
)

// What check asks the finder. Masking errs toward hiding and a finding toward silence, so
// these answer only with what is very likely a leak.

// Learn is [File.Opened] without the records that a later one repeats. Once it has ended,
// [File.LeakIn] knows the file's secrets.
func (f *File) Learn() iter.Seq2[*form.Record, error] { return f.opened(f.SkipRepeated) }

// Leak is what a plain text gives away.
type Leak struct {
	// Secret names the secret that the text holds, and is zero if it holds only a private key.
	Secret SecretID
	// IsExact says that the text is the secret and no more.
	IsExact bool
}

// SecretID names one of the texts that the finder knows.
type SecretID uint64

// LeakIn searches plain text for the secrets of all the files that have been learned.
// A string that holds an envelope is left to the rule for those.
func (f *File) LeakIn(text string) (leak Leak, leaks bool) {
	known := &f.finder.Known
	for _, s := range known.search(text) {
		isWhole := s.end-s.start == len(text)
		switch {
		case s.cause == enveloped:
			return Leak{}, false
		case s.cause == unsearched:
			f.finder.diagnostics.Warn(f.Name + " has a string that would take too long to search for copies of secrets; redact removes it")
		case s.cause == privateKey:
			leaks = true
		case s.cause != copied, leak.Secret != 0:
		case s.weight == telling || s.weight == tellingAlone && isWhole && f.hasWord(s.hash):
			leak, leaks = Leak{SecretID(s.hash), isWhole && s.hash == extendHash(0, text)}, true
		}
	}
	return leak, leaks
}

// hasWord reports whether an ordinary word is a secret of this file, or of --secrets-from.
// A word such as "postgres" may be secret in one stack and harmless in all the others.
func (f *File) hasWord(hash uint64) bool {
	return f.words[hash] || slices.ContainsFunc(f.finder.borrowed.result, func(other *File) bool { return other.words[hash] })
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
func (f *File) PlacesOf(wanted map[SecretID]Place) error {
	records := map[int32]map[int]bool{}
	for id := range wanted {
		from := f.finder.Known.texts.origins[uint64(id)]
		if records[from.file] == nil {
			records[from.file] = map[int]bool{}
		}
		records[from.file][int(from.record)] = true
	}
	for number, indexes := range records {
		file, left := f.finder.files[number], len(indexes)
		for r, err := range file.Unsealed(func(r *form.Record) bool { return indexes[r.Index] }, file.Unseal) {
			if err != nil {
				return err
			}
			file.eachSecret(r, &Unopened{}, true, func(n inspect.Node, path func() codec.Path) {
				learner(func(text string, w weight) {
					id := SecretID(extendHash(0, text))
					if place, isWanted := wanted[id]; isWanted && place.File == nil && w > oftenPublic {
						wanted[id] = Place{file, resourceref.URN(strings.Clone(string(r.URN))), r.PrintedPath(path())}
					}
				}).value(n, true, 0)
			})
			if left--; left == 0 {
				break
			}
		}
	}
	return nil
}

// IsCredential reports whether a plain setting that stands under a key looks like a
// credential, or is JSON text that holds one.
func IsCredential(key string, n inspect.Node) bool {
	return isCredentialName(key) && mayBeCredential(n) || holdsCredential(n.Text())
}
