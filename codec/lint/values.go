package lint

import (
	"math"
	"strings"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/internal/visit"
	"github.com/pvwire/pvwire/sig"
)

// checker applies the rules that look at one value at a time.
type checker struct {
	findings []Finding
	copies   *copyFinder
	census   census
	bag      Bag
	cursor   visit.Cursor
	// shared: other stacks read the bag, so any SDK may meet it.
	shared bool
	// reported holds the rules found in the current secret, which has one path.
	reported map[Rule]bool
}

func (c *checker) check(bag Bag) {
	n := tree.Node(bag.Value)
	outputs, isReference := referenceOutputs(bag)
	c.bag, c.shared = bag, isReference || bag.Role == StackOutputs
	c.cursor.Start = bag.Path
	c.cursor.Walk(n, c.part)
	if isReference {
		c.findings = append(c.findings, elidedSecrets(bag, outputs)...)
	}
	c.findings = append(append(c.findings, tooDeep(bag)...), tooLarge(bag)...)
}

func (c *checker) report(rule Rule, severity Severity, message, fix string) {
	if c.reported[rule] {
		return
	}
	if c.reported == nil {
		c.reported = map[Rule]bool{}
	}
	c.reported[rule] = true
	c.findings = append(c.findings, c.bag.finding(rule, severity, c.cursor.Path(), message, fix))
}

func errorIf(broken bool) Severity {
	if broken {
		return Error
	}
	return Warning
}

func (c *checker) part(n tree.Node) bool {
	if len(c.reported) > 0 && !c.cursor.InSecret() {
		clear(c.reported)
	}
	data := n.Data()
	if n.IsSecret() && !c.cursor.InSecret() {
		c.census.count(c.bag, &c.cursor, data)
	}
	for wrapper := n; wrapper.IsWrapper(); wrapper = wrapper.Inner() {
		if holdsSecretEnvelope(wrapper.Inner()) {
			c.nestedSecret(wrapper)
		}
	}
	c.copies.note(n, c.cursor.InSecret())
	switch data.Tag() {
	case tree.String:
		if text := data.Raw(); len(text) > 2*len(sig.Key) && strings.Contains(text, sig.Key) {
			c.report(EmbeddedEnvelope, Warning,
				"an envelope sits inside this string, where no SDK sees it; a secret in it is not encrypted by itself",
				"build the JSON text inside an apply, from values that are unwrapped, and keep the result secret")
		}
	case tree.Number:
		if abs := math.Abs(data.Float()); abs >= 1<<53 && abs < 1e21 {
			c.report(UnsafeInteger, Warning, "this integer is 2^53 or more, where a double skips integers, so it may have been rounded",
				"carry it as a string")
		}
	case tree.Unknown:
		if data.Raw() != sig.Unknown {
			c.report(TypedUnknown, Warning, "this is the sentinel for an "+sig.Name(data.Raw())+", which Node, Python, .NET and Java read as a known string",
				"write the unknown string sentinel for every unknown, as sdk.Portable does")
		}
	case tree.Bytes, tree.Asset, tree.Archive, tree.Ref:
		c.envelope(data)
	case tree.Malformed:
		c.report(Malformed, Error, data.Reason().Detail,
			"mend the writer of this value, or take the signature key out of the program's own maps; for a new signature, update pvwire")
	}
	return true
}

func (c *checker) nestedSecret(n tree.Node) {
	severity := errorIf(c.bag.Role != Inputs)
	if !n.AddsSecrecy() {
		c.report(NestedSecret, severity, "an output that is not secret holds a secret, so a Node program receives the raw envelope as data",
			`set "secret" on the output itself and take the inner marks off, as sdk.Portable does`)
		return
	}
	c.report(NestedSecret, severity,
		"a secret holds another secret; Node's SDK takes off only one layer, so a Node program receives a raw envelope in place of the value",
		"in the producer, mark the value secret only once: where an apply on a secret returns secrets, return pulumi.all(...) of them")
}

// holdsSecretEnvelope stops at outputs: Node leaves their secrecy where it is.
func holdsSecretEnvelope(n tree.Node) bool {
	if !n.Has(tree.HasOpenSecret) {
		return false
	}
	for _, child := range n.Children() {
		if holdsSecretEnvelope(child) {
			return true
		}
	}
	return n.Tag() == tree.Secret
}

func (c *checker) envelope(n tree.Node) {
	const wholeReference = "; in a stack's outputs, it fails the whole stack reference"
	if n.HoldsByteString() {
		c.report(ByteString, errorIf(c.shared), "this is a byte string (not UTF-8, or equal to a sentinel), on which Node and Python fail"+wholeReference,
			"encode the bytes as text, such as base64")
	}
	// The engine shrinks assets to their hashes for providers, which is in order.
	if n.Tag() != tree.Bytes && n.Tag() != tree.Ref && n.LacksSource() && (c.shared || n.Member().Source() != asset.HashOnly) {
		c.report(EmptyAsset, errorIf(c.shared), "an asset or archive here is empty text or has no source, on which Node and Python fail"+wholeReference,
			"use a file asset for empty contents, or a plain string")
	}
}
