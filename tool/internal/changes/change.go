package changes

import (
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
)

// Change is converted to compare.Change, which explains it. All of it is masked.
type Change struct {
	Resource              string
	Path, InJSON          codec.Path
	What                  codec.Difference
	Nesting, Respelled    bool
	Reordered, Incidental bool
	Words                 []string
	Old, New              *codec.Value
	OldShape, NewShape    string
}

// detail is a change that has been found, and is not masked yet.
type detail struct {
	what               codec.Difference
	nesting, respelled bool
	// reordered says that a list's items have changed places. sameItems says that nothing else
	// changed.
	reordered, sameItems bool
	// sameHash is set on a field of an asset or archive whose contents have not changed.
	sameHash      bool
	before, after Masked
}

func (d detail) told(view View) Change {
	c := Change{What: d.what, Nesting: d.nesting, Respelled: d.respelled, Reordered: d.reordered, Words: d.words(view)}
	before, after := d.values(view.Literal)
	if d.what != codec.Added {
		c.Old = &before
	}
	if d.what != codec.Removed {
		c.New = &after
	}
	if d.nesting || d.what&codec.SecrecyChanged != 0 {
		c.OldShape, c.NewShape = d.before.raw.Shape(), d.after.raw.Shape()
	}
	return c
}

// values returns the two sides as they may be shown.
func (d detail) values(isLiteral bool) (before, after codec.Value) {
	hasCopy := d.before.hasCopy() || d.after.hasCopy()
	_, _, areTexts := printableTexts(d.before, d.after)
	switch isOneSided := d.what&addedOrRemoved != 0; {
	case !isLiteral && (isOneSided || areTexts), isOneSided && !hasCopy:
		return d.before.Shown(), d.after.Shown()
	case isLiteral && (d.before.hidesAnything() || d.after.hidesAnything()):
		return d.before.Shown().WithSecret(), d.after.Shown().WithSecret()
	}
	both := Together(d.before, d.after)
	return both[0], both[1]
}

// words names the ways in which the value changed.
func (d detail) words(view View) (words []string) {
	if d.what != 0 {
		words = strings.Split(d.what.String(), ", ")
	}
	if i := slices.Index(words, codec.SecrecyChanged.String()); i >= 0 && view.Directed {
		switch {
		case d.after.raw.IsSecret():
			words[i] = "became secret"
		case view.Unwraps:
			words[i] = "unwrapped"
		default:
			words[i] = "lost secrecy"
		}
	}
	switch {
	case d.respelled:
		words[0] = "same JSON, spelled differently"
	case d.sameItems:
		words[0] = "the same items in another order"
	case d.reordered:
		words[0] = "items in another order"
	case !view.Directed || d.what&codec.DataChanged == 0:
	case d.after.raw.Data().Tag() == inspect.Unknown:
		words[0] = "became unknown"
	case d.before.raw.Data().Tag() == inspect.Unknown:
		words[0] = "became known"
	}
	if d.sameHash {
		words = append(words, "and the hash is the same")
	}
	if d.nesting {
		words = append(words, nestingChanged)
	}
	return words
}
