package sdk

import (
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/deep"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/tree"
)

// need is what a change needs, from least to most.
type need uint8

const (
	needsNothing need = iota
	needsUpdate
	needsReplacement
)

// place is where two inputs are being compared.
type place struct {
	path codec.Path
	// ignored holds what is left of each ignoreChanges pattern that leads here.
	ignored [][]codec.Step
	// replaces: a field here or further out is tagged replaceOnChanges.
	replaces bool
	// oldSecret and newSecret say whether that side is inside a secret.
	oldSecret, newSecret bool
	// sameData: the Go values here or further out are equal, so only secrecy can have changed.
	sameData bool
	// undecided: an unknown further out may decide which Go type reads the new part, as a union's
	// discriminator does.
	undecided bool
}

// child returns the place one step down, unless ignoreChanges names it.
func (p place) child(step codec.Step) (child place, compared bool) {
	child, compared = p, true
	child.path, child.ignored = p.path.Join(codec.PathOf(step)), nil
	for _, pattern := range p.ignored {
		if len(pattern) > 0 && (pattern[0].Kind == codec.StepWildcard || pattern[0] == step) {
			child.ignored, compared = append(child.ignored, pattern[1:]), compared && len(pattern) > 1
		}
	}
	return child, compared
}

// atLeast returns what a change of data needs here.
func (p place) atLeast(needed need) need {
	if p.sameData {
		return needsNothing
	}
	return needed
}

func (p place) needForChange() need {
	if p.replaces {
		return p.atLeast(needsReplacement)
	}
	return p.atLeast(needsUpdate)
}

// absent is the side of a comparison that has no such part.
var absent = &gotype.Input{Unset: true}

type differ struct {
	changes []change
	// trials holds what the pairs of items in sets need, so that nested sets compare each pair once.
	trials map[[2]*gotype.Input]need
}

// compare returns what the change from x to y needs, and adds it to the changes.
func (d *differ) compare(x, y *gotype.Input, at place) need {
	at.replaces = at.replaces || x.Replaces || y.Replaces
	at.sameData = at.sameData || x.Exists == y.Exists && (x.Unset && y.Unset || x.Go != nil && y.Go != nil && deep.Equal(x.Go, y.Go))
	// An unmarshaler that failed has not shown which keys it ignores, but the other side has.
	at.sameData = at.sameData || (x.Stray && y.Untyped || x.Untyped && y.Stray) && codec.Value(x.Given).Equal(codec.Value(y.Given))
	at.oldSecret = at.oldSecret || x.Secret
	// InputMarks.Encode makes a list or map secret as a whole if a secret in it may have moved. It
	// cannot tell that from another spelling.
	at.newSecret = at.newSecret || y.Secret || x.Secret && y.Given.Has(tree.HasSecret) && !sameData(x.Given, y.Given)
	first := len(d.changes)
	needed, named := d.compareData(x, y, at)
	if wasSent(x) && wasSent(y) && at.oldSecret != at.newSecret {
		needed, named = max(needed, needsUpdate), false
	}
	if !named || isHidden(x) || isHidden(y) || x.Given.Data().Tag() != y.Given.Data().Tag() {
		d.reportWhole(first, at, kindOf(x, y), needed)
	}
	return needed
}

// reportWhole puts one change of the whole part in place of those of its children, from index first on.
func (d *differ) reportWhole(first int, at place, kind ChangeKind, needed need) {
	if d.changes = d.changes[:first]; needed != needsNothing {
		d.changes = append(d.changes, change{at.path, kind, needed})
	}
}

func wasSent(in *gotype.Input) bool { return in.Given.Data().Tag() != tree.Null && !in.Stray }

func kindOf(x, y *gotype.Input) ChangeKind {
	switch {
	case !x.Sent && y.Sent:
		return Add
	case x.Sent && !y.Sent:
		return Delete
	}
	return kindOfChange(x.Given, y.Given)
}

func isContainer(in *gotype.Input) bool {
	return in.Data.Tag() == tree.List || in.Data.Tag() == tree.Map
}

// partsOf returns the parts that count in a comparison.
func partsOf(in *gotype.Input) []gotype.Input {
	if !isContainer(in) {
		return nil
	}
	return in.Parts
}

// compareData returns what the change needs apart from the part's own secrecy, and whether the
// changes that it added for the children say all of that.
func (d *differ) compareData(x, y *gotype.Input, at place) (needed need, named bool) {
	xTag, yTag := x.Data.Tag(), y.Data.Tag()
	switch {
	case (x.Unwritten || y.Unwritten) && x.AsDecoded != nil && y.AsDecoded != nil && !isWrittenAlike(x, y):
		// A marshaler may respell values, so what it wrote is not compared with what was sent.
		oldSide, newSide := *x.AsDecoded, *y.AsDecoded
		oldSide.Set, newSide.Set, oldSide.Go, newSide.Go = x.Set, y.Set, x.Go, y.Go
		at.undecided = y.Given.Has(tree.HasUnknown)
		return d.compareData(&oldSide, &newSide, at)
	case yTag == tree.Unknown || xTag == tree.Unknown, at.undecided && y.Untyped && !x.Untyped && wasSent(x):
		// What an unknown holds cannot be seen, so it may be a field that needs a replacement.
		if holdsReplacing(x) || holdsReplacing(y) {
			return needsReplacement, false
		}
		return at.needForChange(), false
	case x.Unset && y.Unset && xTag != yTag, xTag == tree.Null && yTag == tree.Null:
		if x.Exists != y.Exists {
			return at.atLeast(needsUpdate), false
		}
		return needsNothing, false
	case x.Empty && yTag == tree.Null || xTag == tree.Null && y.Empty:
		return at.atLeast(needsUpdate), false
	case isContainer(x) && xTag == yTag:
		needed, named = d.compareParts(x, y, at)
	case isContainer(x) || isContainer(y):
		needed = d.compareShapes(x, y, at)
	case !sameLeaf(x.Data, y.Data):
		needed = at.needForChange()
	}
	switch {
	case needed != needsNothing && xTag != yTag && (x.MayReplace || y.MayReplace):
		return at.atLeast(needsReplacement), false
	case needed == needsNothing && hidesAChange(x, y):
		return at.atLeast(needsUpdate), false
	}
	return needed, named
}

// isWrittenAlike holds for old state that does not decode, but is what the new value is written as.
func isWrittenAlike(x, y *gotype.Input) bool {
	return !y.Unwritten && codec.Value(x.Data).Equal(codec.Value(y.Data))
}

// hidesAChange reports whether two inputs made Go values that a marshaler writes alike. If the Go
// values differ, that is a change, but there is no telling whether it needs a replacement.
func hidesAChange(x, y *gotype.Input) bool {
	return x.Go != nil && y.Go != nil && codec.Value(x.Data).Equal(codec.Value(y.Data))
}

func holdsReplacing(in *gotype.Input) bool {
	parts := partsOf(in)
	for i := range parts {
		if parts[i].Replaces || holdsReplacing(&parts[i]) {
			return true
		}
	}
	return in.MayReplace || in.HoldsReplacing
}

// compareShapes is for a list or map that stands against nothing, or against another kind of value.
func (d *differ) compareShapes(x, y *gotype.Input, at place) need {
	removed, _ := d.compareParts(x, absent, at)
	added, _ := d.compareParts(absent, y, at)
	switch {
	case !isContainer(x) && x.Data.Tag() != tree.Null || !isContainer(y) && y.Data.Tag() != tree.Null:
		return max(removed, added, at.needForChange())
	case onlyIgnored(x, at) && onlyIgnored(y, at):
		return max(removed, added)
	}
	// Some services tell an empty list or map from none, but that is no cause to replace anything.
	return max(removed, added, at.atLeast(needsUpdate))
}

// onlyIgnored reports whether a part that was added or removed is there only for the sake
// of what ignoreChanges names inside it.
func onlyIgnored(in *gotype.Input, at place) bool {
	if in.Data.Tag() == tree.Null {
		return true
	}
	found := false
	for i := range partsOf(in) {
		child, compared := at.child(stepTo(in, i))
		if part := &in.Parts[i]; compared && !part.Unset && !onlyIgnored(part, child) {
			return false
		}
		found = found || !compared || len(child.ignored) > 0 && !in.Parts[i].Unset
	}
	return found
}

// compareParts takes two lists or two maps, of which one may be absent.
func (d *differ) compareParts(x, y *gotype.Input, at place) (needed need, named bool) {
	olds, news := partsOf(x), partsOf(y)
	switch {
	case x.Data.Tag() != tree.List && y.Data.Tag() != tree.List:
		return d.compareEntries(olds, news, at)
	case x.Set || y.Set:
		needed = d.compareSets(olds, news, at)
	default:
		for i := range max(len(olds), len(news)) {
			if child, compared := at.child(codec.Step{Kind: codec.StepIndex, Index: i}); compared {
				needed = max(needed, d.compareItem(itemAt(olds, i), itemAt(news, i), child))
			}
		}
	}
	unsent := func(item gotype.Input) bool { return !item.Sent }
	return needed, !slices.ContainsFunc(olds, unsent) && !slices.ContainsFunc(news, unsent)
}

func itemAt(items []gotype.Input, i int) *gotype.Input {
	if i >= len(items) {
		return absent
	}
	return &items[i]
}

// compareItem is compare for an item that one list may lack. Even a null or empty item changes the length.
func (d *differ) compareItem(x, y *gotype.Input, at place) need {
	first := len(d.changes)
	needed := d.compare(x, y, at)
	if x.Exists != y.Exists && needed != needsNothing {
		needed = max(needed, at.needForChange())
		d.reportWhole(first, at, kindOf(x, y), needed)
	}
	return needed
}

// compareEntries merges the parts of two maps or structs, which are in key order.
func (d *differ) compareEntries(olds, news []gotype.Input, at place) (needed need, named bool) {
	named = true
	for len(olds) > 0 || len(news) > 0 {
		x, y := absent, absent
		switch {
		case len(news) == 0 || len(olds) > 0 && olds[0].Key < news[0].Key:
			x, olds = &olds[0], olds[1:]
		case len(olds) == 0 || news[0].Key < olds[0].Key:
			y, news = &news[0], news[1:]
		default:
			x, y, olds, news = &olds[0], &news[0], olds[1:], news[1:]
		}
		key := y.GivenKey
		if y == absent {
			key = x.GivenKey
		}
		if child, compared := at.child(codec.Step{Key: key}); compared {
			one := d.compare(x, y, child)
			needed = max(needed, one)
			named = named && (one == needsNothing || (x.Sent || y.Sent) && (canQuote(key) || at.path.Len() == 0))
		}
	}
	return needed, named
}

func sameLeaf(before, after tree.Node) bool {
	switch tag := after.Tag(); {
	case tag != before.Tag():
	case tag == tree.Ref:
		x, y := before.Ref(), after.Ref()
		return x.URN == y.URN && x.ID == y.ID && !x.IDUnknown && !y.IDUnknown
	case tag == tree.Asset || tag == tree.Archive:
		if x, y := before.TextField("hash"), after.TextField("hash"); x != "" && y != "" {
			return x == y
		}
	}
	return codec.Value(before).Equal(codec.Value(after))
}
