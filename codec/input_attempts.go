package codec

import (
	"cmp"
	"slices"

	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/tree"
)

// An unmarshaler may decode its input several times: a union's discriminator and then its member,
// or each member in turn. This file reads the input with each of those Go types, and merges the
// readings into one.

// trust says what one reading of an input takes from another. A gap is a part for which the first
// reading has no Go type.
type trust uint8

const (
	// trustGapSecrets takes the secrets that lie in gaps.
	trustGapSecrets trust = 1 << iota
	// trustSecrets takes all secrets.
	trustSecrets
	// trustDiffTags takes replaceOnChanges and set.
	trustDiffTags
	// trustAbsentFields takes the fields that were not sent, for the sake of their tags.
	trustAbsentFields
	// trustGapTypes takes the whole reading of each gap.
	trustGapTypes
)

// readAttempts reads an input with the Go types that its unmarshaler tried.
func (r *inputReader) readAttempts(given tree.Node, attempts []attempt, decoded bool) gotype.Input {
	// Outer parts come first. For one part the last success leads, and failures follow in order.
	failures := slices.DeleteFunc(slices.Clone(attempts), func(a attempt) bool { return !a.failed })
	ordered := slices.DeleteFunc(slices.Clone(attempts), func(a attempt) bool { return a.failed })
	slices.Reverse(ordered)
	ordered = append(ordered, failures...)
	slices.SortStableFunc(ordered, func(a, b attempt) int { return cmp.Compare(a.path.Len(), b.path.Len()) })

	whole, hasLostSecret := r.readUntyped(given), false
	for _, a := range ordered {
		how := trustSecrets | trustDiffTags | trustAbsentFields | trustGapTypes
		switch {
		case !a.failed:
		case !decoded:
			how = trustSecrets | trustAbsentFields | trustGapTypes
		case given.Has(tree.HasUnknown):
			// The attempt may succeed once the value is known.
			how = trustSecrets
		default:
			how = trustGapSecrets
		}
		// The unmarshaler's options are not the caller's, and the plan's adapters are among them.
		reader := newInputReader(a.settings)
		reader.refusesExtraKeys = r.refusesExtraKeys
		read := func(n tree.Node) *gotype.Input {
			return new(reader.read(inputSource{given: n, sent: true, data: n, inCustom: true}, a.target))
		}
		part := r.partAt(&whole, a.path)
		lost := part == nil || !a.located
		if !lost {
			// If an earlier attempt was into another type with marshalers, the part has several readings.
			for reading := read(part.Given); part != nil; {
				next := part.AsDecoded
				adopt(part, reading, how)
				part = next
			}
		}
		hasLostSecret = hasLostSecret || (lost || a.edited) && holdsTaggedSecret(read(a.node))
	}
	whole.AlwaysSecret = whole.AlwaysSecret || hasLostSecret
	return whole
}

func (r *inputReader) readUntyped(given tree.Node) gotype.Input {
	return r.read(inputSource{given: given, sent: true, data: given}, anyValuePlan())
}

// claim makes a stray key an ordinary part, since the unmarshaler reads it after all.
func (r *inputReader) claim(stray *gotype.Input) {
	part := r.readUntyped(stray.Given)
	part.Key, part.GivenKey, part.AlwaysSecret = stray.Key, stray.GivenKey, stray.AlwaysSecret
	*stray = part
}

// partAt returns the part that was sent at a path, or nil. It claims the stray keys on the way.
func (r *inputReader) partAt(in *gotype.Input, path Path) *gotype.Input {
	for _, step := range path.Steps() {
		if in = partsByStep(in)[step]; in == nil || !in.Sent {
			return nil
		}
		if in.Stray {
			r.claim(in)
		}
	}
	return in
}

func partsByStep(in *gotype.Input) map[Step]*gotype.Input {
	parts := make(map[Step]*gotype.Input, len(in.Parts))
	for i := range in.Parts {
		parts[stepToPart(in, i)] = &in.Parts[i]
	}
	return parts
}

func stepToPart(in *gotype.Input, i int) Step {
	if in.Given.Data().Tag() == tree.List || in.Data.Tag() == tree.List {
		return Step{Kind: StepIndex, Index: i}
	}
	return Step{Key: in.Parts[i].GivenKey}
}

func isGap(in gotype.Input) bool { return in.Stray || in.Untyped }

// adopt adds to in what another reading of the same input says. A secret for which in has no part
// makes the nearest part around it secret.
func adopt(in, other *gotype.Input, how trust) {
	if how&trustGapTypes != 0 && !other.Stray && (in.Stray || in.Untyped && !other.Untyped || in.Struct == nil && other.Struct != nil) {
		gap := *in
		*in = *other
		in.Key, in.GivenKey, in.Exists = gap.Key, gap.GivenKey, gap.Exists || other.Exists
		adopt(in, &gap, trustSecrets|trustDiffTags)
		return
	}
	if in.Struct != nil && other.Struct == nil {
		// A Go map takes every key, which does not show that the key is read.
		how &^= trustGapTypes
	}
	takesSecrets := how&trustSecrets != 0 || isGap(*in)
	in.AlwaysSecret = in.AlwaysSecret || takesSecrets && other.AlwaysSecret
	if how&trustDiffTags != 0 {
		in.Replaces, in.Set = in.Replaces || other.Replaces, in.Set || other.Set
	}
	own, hadGaps := partsByStep(in), slices.ContainsFunc(in.Parts, isGap)
	var absent []gotype.Input
	for i := range other.Parts {
		switch part, same := &other.Parts[i], own[stepToPart(other, i)]; {
		case same != nil && same.Sent == part.Sent:
			adopt(same, part, how)
		case part.Sent:
			in.AlwaysSecret = in.AlwaysSecret || takesSecrets && holdsTaggedSecret(part)
		case how&trustAbsentFields != 0 && part.Unset && other.Struct != nil && in.Data.Tag() == tree.Map:
			absent = append(absent, *part)
		}
	}
	if len(absent) > 0 {
		in.Parts = sortedByKey(slices.Concat(in.Parts, absent))
	}
	if how&trustDiffTags == 0 && hadGaps && !slices.ContainsFunc(in.Parts, isGap) {
		// This attempt has a field for each key, so it may have failed only for want of its defaults.
		in.Struct = other.Struct
	}
}

// anyPart reports whether in, or a part at any depth, passes a test.
func anyPart(in *gotype.Input, test func(*gotype.Input) bool) bool {
	for i := range in.Parts {
		if anyPart(&in.Parts[i], test) {
			return true
		}
	}
	return test(in)
}

func holdsTaggedSecret(in *gotype.Input) bool {
	return anyPart(in, func(part *gotype.Input) bool { return part.AlwaysSecret && part.Given.Data().Tag() != tree.Null })
}
