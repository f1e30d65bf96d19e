package lint

import (
	"fmt"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/resourceref"
)

// census counts a file's outermost secrets.
type census struct {
	open, null, sealed, masked tally
}

// tally is a count, and the place of the first that was counted.
type tally struct {
	count int
	first Finding
}

func (t *tally) add(bag Bag, path func() codec.Path) {
	if t.count++; t.count == 1 {
		t.first = bag.finding("", "", path(), "", "")
	}
}

func (t tally) finding(rule Rule, severity Severity, message, fix string) Finding {
	return Bag{Resource: t.first.Resource}.finding(rule, severity, t.first.Path, message, fix)
}

func (s *census) count(bag Bag, path func() codec.Path, data inspect.Node) {
	switch tag := data.Tag(); {
	case data.IsMask():
		s.masked.add(bag, path)
	case tag == inspect.Sealed:
		s.sealed.add(bag, path)
	case tag == inspect.Null:
		s.null.add(bag, path)
	case tag != inspect.Malformed:
		s.open.add(bag, path)
	}
}

func (s *census) findings() (all []Finding) {
	if s.null.count > 1 && s.open.count+s.sealed.count+s.masked.count == 0 {
		all = append(all, s.null.finding(NullSecrets, Warning,
			fmt.Sprintf("all %d secrets are null, as happens when a stack is exported with a wrong passphrase", s.null.count),
			"do not import this file; export the stack again with the right passphrase"))
	}
	if s.sealed.count > 0 {
		sealed := s.sealed.finding(Sealed, Info, s.sealed.notLookedInto("encrypted"),
			"set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE; with Pulumi Cloud or a KMS, pipe in `pulumi stack export --show-secrets`")
		sealed.NeedsKey = true
		all = append(all, sealed)
	}
	if s.masked.count > 0 {
		all = append(all, s.masked.finding(Sealed, Info, s.masked.notLookedInto("masked in this file"),
			"check the output of `pulumi stack export` instead"))
	}
	return all
}

func (t tally) notLookedInto(why string) string {
	if t.count == 1 {
		return "1 secret is " + why + " and could not be looked into"
	}
	return fmt.Sprintf("%d secrets, this one first, are %s and could not be looked into", t.count, why)
}

// isReference reports whether a bag is the payload of a stack reference.
func isReference(bag Bag) bool {
	return bag.Role != Inputs &&
		(stackref.IsPayload(bag.Value) || bag.Resource.Type() == resourceref.StackReferenceType && inspect.Of(bag.Value).Has("outputs"))
}

// elidedSecrets finds the secrets in a stack reference that are {}. One key opens all
// of them or none, so beside a secret with contents, an empty one is probably meant
// to be empty, and is only a warning.
func elidedSecrets(bag Bag) (all []Finding) {
	severity := Error
	inspect.Of(bag.Value).Field("outputs").Walk(bag.Path.Key("outputs"), func(n inspect.Node, path func() codec.Path) bool {
		switch tag := n.Data().Tag(); {
		case !n.IsSecret():
			return n.Value().ContainsSecret()
		case stackref.LooksElided(n.Value()):
			all = append(all, bag.finding(ElidedSecret, "", path(),
				"the secret arrived as {}, which the engine puts in place of a secret that the consumer cannot decrypt",
				"give the consumer the producer's key (the same passphrase, or access to its KMS key), and update the consumer again"))
		case tag != inspect.Sealed && tag != inspect.Malformed:
			severity = Warning
		}
		return false
	})
	for i := range all {
		all[i].Severity = severity
	}
	return all
}
