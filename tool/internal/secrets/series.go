package secrets

import (
	"cmp"
	"hash/maphash"

	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/words"
)

// OpenVersion opens one of the many versions of a file, such as a checkpoint in a stack's
// history. The finder does not keep it, so it must be given to [Finder.LearnVersions].
func (f *Finder) OpenVersion(name string) (*File, error) {
	formed, err := f.openForm(name)
	if err != nil {
		return nil, err
	}
	file := f.add(formed)
	f.files, file.number = f.files[:len(f.files)-1], 0
	return file, nil
}

// LearnVersions learns the secrets of each series of versions. Its memory grows with the number of
// secrets, and not of versions. A gap about them has the given name. A damaged version is learned
// up to the damage, and the caller meets the error when it reads that version.
func (f *Finder) LearnVersions(name string, series ...[]*File) {
	if f.ShowSecrets {
		return
	}
	_ = f.LearnAll() // Gaps names the files that cannot be read.
	sealed, why := f.learnSeries(name, series)
	// A place that is marked only in a later version is secret in the earlier ones too.
	if len(f.Known.places.gained) > 0 {
		sealed, why = f.learnSeries(name, series)
	}
	if sealed > 0 {
		f.gaps = append(f.gaps, Gap{name, sealed, name + ": could not look into " + words.Count(sealed, "secret") + NotMasked + "; " + Cure(cmp.Or(why, errDamaged))})
	}
}

// learnSeries returns how many secrets stayed encrypted, and why the first of them did.
func (f *Finder) learnSeries(name string, series [][]*File) (sealed int, why error) {
	for _, versions := range series {
		step := f.Sources.Steps("the secrets of "+name, len(versions))
		var known map[uint64]bool
		for _, file := range versions {
			if known = file.learnVersion(known); file.unopened > 0 && why == nil {
				_, why = file.Key()
			}
			sealed += file.unopened
			step()
		}
	}
	return sealed, why
}

// learnVersion passes over the records that the version before had too. It takes the hashes of
// that version's records, and returns those of its own.
func (f *File) learnVersion(before map[uint64]bool) map[uint64]bool {
	places := &f.finder.Known.places
	defer func(kept int) { places.visits, f.bags = places.visits[:kept], nil }(len(places.visits))
	own := make(map[uint64]bool, len(before))
	isNew := func(r *form.Record) bool {
		hash := maphash.Bytes(seed, r.Piece.Text)
		own[hash] = true
		return !before[hash]
	}
	f.unopened = 0
	for r, err := range f.Unsealed(isNew, f.Unseal) {
		if err != nil {
			return nil
		}
		f.learnRecord(r)
	}
	return own
}
