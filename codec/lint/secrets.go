package lint

import (
	"fmt"

	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/internal/visit"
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

func (t *tally) add(bag Bag, c *visit.Cursor) {
	if t.count++; t.count == 1 {
		t.first = bag.finding("", "", c.Path(), "", "")
	}
}

func (t tally) finding(rule Rule, severity Severity, message, fix string) Finding {
	return Finding{rule, severity, t.first.Resource, t.first.Path, message, fix}
}

func (s *census) count(bag Bag, c *visit.Cursor, data tree.Node) {
	switch tag := data.Tag(); {
	case data.IsMask():
		s.masked.add(bag, c)
	case tag == tree.Sealed:
		s.sealed.add(bag, c)
	case tag == tree.Null:
		s.null.add(bag, c)
	case tag != tree.Malformed:
		s.open.add(bag, c)
	}
}

func (s *census) findings() (all []Finding) {
	if s.null.count > 1 && s.open.count+s.sealed.count+s.masked.count == 0 {
		all = append(all, s.null.finding(NullSecrets, Warning,
			fmt.Sprintf("all %d secrets are null, as happens when a stack is exported with a wrong passphrase", s.null.count),
			"do not import this file; export the stack again with the right passphrase"))
	}
	if s.sealed.count > 0 {
		all = append(all, s.sealed.finding(Sealed, Info, s.sealed.notLookedInto("encrypted"),
			"set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE; with Pulumi Cloud or a KMS, pipe in `pulumi stack export --show-secrets`"))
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

// referenceOutputs returns the outputs in a stack reference's payload.
func referenceOutputs(bag Bag) (tree.Node, bool) {
	n := tree.Node(bag.Value)
	if n.Tag() != tree.Map || bag.Role == Inputs {
		return n, false
	}
	outputs, hasOutputs := n.Field("outputs")
	_, hasNames := n.Field("secretOutputNames")
	return outputs, hasOutputs && (hasNames || bag.Resource.Type() == resourceref.StackReferenceType)
}

// elidedSecrets finds the secrets that are {}. One key opens all or none, so
// beside a secret with contents, an empty one is probably meant to be empty.
func elidedSecrets(bag Bag, outputs tree.Node) (all []Finding) {
	c := visit.Cursor{Start: bag.Path.Key("outputs")}
	severity := Error
	c.Walk(outputs, func(n tree.Node) bool {
		switch data := n.Data(); {
		case !n.IsSecret():
			return n.Has(tree.HasSecret)
		case data.IsEmptyMap():
			all = append(all, bag.finding(ElidedSecret, "", c.Path(),
				"the secret arrived as {}, which the engine puts in place of a secret that the consumer cannot decrypt",
				"give the consumer the producer's key (the same passphrase, or access to its KMS key), and update the consumer again"))
		case data.Tag() < tree.Sealed:
			severity = Warning
		}
		return false
	})
	for i := range all {
		all[i].Severity = severity
	}
	return all
}
