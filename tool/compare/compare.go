// Package compare finds the changes between two files of any form, by resource and path.
//
// Resources are matched by type and name, so two stacks can be compared. A file that is one
// bag of values is compared with the other's stack outputs. Secrets are compared by their
// contents where there is a key, and no change shows one.
//
// In two files of one form, every field is compared, known or not, except times and seeds. A
// field in which two runs of one program may differ, such as an address or a source position,
// is incidental: it is no difference, and [Comparison.AlsoDiffer] names it.
package compare

import (
	"errors"
	"iter"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// Change is one difference between two values. It holds no secret or copy of one, unless the
// files were opened with [pvfile.ShowSecrets].
type Change struct {
	// Resource is a URN, or the function or provider that a call is about. It is empty for
	// the file's header and the run as a whole, and if either file is one bag of values.
	Resource string
	// Path starts at the resource, as in inputs.size, and is empty for all of it. If the string
	// there holds JSON, InJSON goes on inside that.
	Path, InJSON codec.Path
	// What is 0 if only the Nesting changed, and [codec.NotComparable] for a sealed secret.
	What codec.Difference
	// Nesting says that a secret holds other secrets in different places than before, which a
	// Node program notices. Respelled says that two different strings hold the same JSON.
	Nesting, Respelled bool
	// Reordered says that items of the list at Path have moved. Items that were also edited,
	// added or removed follow as changes of their own.
	Reordered bool
	// Incidental says that the change is no difference. See [Incidental].
	Incidental bool
	// Words name the ways in which the value changed.
	Words []string
	// Old and New are nil where there is no value, and for a whole resource. If one side hides
	// a secret then so does the other, which is likely an older or newer secret.
	Old, New *codec.Value
	// OldShape and NewShape are set if secrecy or nesting changed, as in secret(list[string]).
	OldShape, NewShape string
}

// Option changes what [Files] compares, or how the changes are told.
type Option struct{ apply func(*Comparison) }

// Resource compares only the resource with a name or URN.
func Resource(nameOrURN string) Option { return Option{func(c *Comparison) { c.resource = nameOrURN }} }

// Literal tells changes as [codec.Diff] does: it pairs the items of lists by index, and stops at
// secrets, strings and assets. Without it, an insertion in a list is one change, as is a new
// order, and strings that hold JSON are looked into. Both ways, the same files differ.
func Literal() Option { return Option{func(c *Comparison) { c.view.Literal = true }} }

// Incidental adds the changes in the fields that [Comparison.AlsoDiffer] names.
func Incidental() Option { return Option{func(c *Comparison) { c.showsIncidental = true }} }

// Comparison is two files that have been read once, and found sound.
type Comparison struct {
	old, new *side
	resource string
	view     changes.View
	finder   *secrets.Finder
	masker   secrets.Masker
	skipped  skipped

	showsIncidental bool
	// alsoDiffer names the incidental fields that differ, and incidentalOwners have them.
	alsoDiffer       []string
	incidentalOwners map[ownerID]bool

	// summary is set once the changes have been read to their end.
	summary *Summary
}

// Files prepares the comparison of two files. They may have different passphrases. If only
// one can be opened, the other's secrets are not comparable.
func Files(before, after *pvfile.File, opts ...Option) (*Comparison, error) {
	finder, files := secrets.JoinHandles(before, after)
	c := &Comparison{finder: finder}
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(c)
		}
	}
	err := secrets.UnlockPair(files)
	if err == nil {
		err = c.survey(files[0], files[1])
	}
	if err == nil {
		c.masker, err = finder.Masker()
	}
	if err != nil {
		return nil, finder.Safe(err)
	}
	return c, nil
}

// AlsoDiffer names the fields that differ, but that may differ between two runs of one program.
func (c *Comparison) AlsoDiffer() []string { return c.masker.Texts(c.alsoDiffer) }

var errStopped = errors.New("the caller stopped iterating")

// Changes yields the changes as they are found: in the order of the new file, then the
// resources that are gone, and last the steps, events, calls and headers. It holds the old
// side of each resource that changed, and streams the rest. An error is the last thing yielded.
func (c *Comparison) Changes() iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		var summary Summary
		err := c.each(func(g group) error {
			for change := range c.changesIn(g) {
				switch change.Resource, change.Incidental = c.masker.Text(g.title), g.isIncidental; {
				case change.Incidental:
				case change.What == codec.NotComparable:
					summary.Incomparable++
				default:
					summary.Differences++
				}
				if !yield(Change(change), nil) {
					return errStopped
				}
			}
			return nil
		})
		if err == nil {
			summary.NotCompared, summary.Gaps = c.masker.Texts(c.skipped.sentences()), secrets.Gaps[pvfile.Gap](c.finder, secrets.NotMasked)
			c.summary = &summary
		} else if !errors.Is(err, errStopped) {
			yield(Change{}, c.finder.Safe(err))
		}
	}
}

func (c *Comparison) changesIn(g group) iter.Seq[changes.Change] {
	var whole []changes.Change
	if g.whole != 0 {
		whole = append(whole, changes.Change{What: g.whole, Words: []string{g.whole.String()}})
	} else if changes.Differ(g.before, g.after) {
		return c.view.Between(c.masker, changes.Mask(c.masker, g.before), changes.Mask(c.masker, g.after))
	}
	return slices.Values(whole)
}

// Summary counts the changes, and says what they do not cover.
type Summary struct {
	// Incomparable counts the secrets that could not be compared, which are no Differences.
	Differences, Incomparable int
	// NotCompared says what only one of the two forms can hold, and the like.
	NotCompared []string
	Gaps        []pvfile.Gap
}

// IsSame reports whether the files were compared in full, and have no difference. They may
// still differ in incidental fields.
func (s Summary) IsSame() bool {
	return s.Differences+s.Incomparable+len(s.NotCompared)+len(s.Gaps) == 0
}

// Summary sums up the comparison. It goes through the changes, unless the caller already has.
func (c *Comparison) Summary() (Summary, error) {
	if c.summary == nil {
		for _, err := range c.Changes() {
			if err != nil {
				return Summary{}, err
			}
		}
	}
	return *c.summary, nil
}
