// Package lint finds property values that are legal but hurt, and says for each
// what the cause and the cure are. A finding holds no secret, and its path stops at
// a secret's edge.
//
// Decode with codec.Lenient to have malformed envelopes reported, and open sealed
// secrets first to have them looked into.
package lint

import (
	"iter"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
)

// Rule is the id of a kind of finding.
type Rule string

// The rules.
const (
	// NestedSecret: a secret holds a secret, so Node receives a raw envelope.
	NestedSecret Rule = "nested-secret"
	// ElidedSecret: a stack reference's secret is {}, as when it could not be decrypted.
	ElidedSecret Rule = "elided-secret"
	// NullSecrets: every secret of several is null, as after an export with a wrong passphrase.
	NullSecrets Rule = "null-secrets"
	// SecretCopy: a secret of 8 bytes or more also stands unmarked, by itself or in a longer
	// text, as it is or encoded. So does a whole secret list or map.
	SecretCopy Rule = "secret-copy"
	// EmbeddedEnvelope: an envelope sits inside a JSON string.
	EmbeddedEnvelope Rule = "embedded-envelope"
	// ByteString: Node and Python fail on a string that is not UTF-8.
	ByteString Rule = "byte-string"
	// EmptyAsset: Node and Python fail on an asset with no text, path or URI.
	EmptyAsset Rule = "empty-asset"
	// TypedUnknown: SDKs other than Go's read a typed sentinel as a known string.
	TypedUnknown Rule = "typed-unknown"
	// UnreadableOutput: a stack's output makes an SDK fail or panic, or silently arrives as
	// nil, and no other rule names the cause.
	UnreadableOutput Rule = "unreadable-output"
	// OutputAsText: a string holds what an SDK prints for an Output, in place of its value.
	OutputAsText Rule = "output-as-text"
	// TooDeep: over the 33 levels at which older Java SDKs stop.
	TooDeep Rule = "too-deep"
	// TooLarge: over the 4 MiB at which gRPC stops by default.
	TooLarge Rule = "too-large"
	// UnsafeInteger: an integer is so large that it may have been rounded.
	UnsafeInteger Rule = "unsafe-integer"
	// AbsolutePath: an asset or archive has a path that another machine will not have.
	AbsolutePath Rule = "absolute-path"
	// Malformed: an envelope is broken or unfamiliar.
	Malformed Rule = "malformed"
	// NoSecretsProvider: a state file has ciphertext, but does not say how it was
	// encrypted. Only package check reports it, because it takes the whole file to tell.
	NoSecretsProvider Rule = "no-secrets-provider"
	// Sealed: secrets could not be looked into.
	Sealed Rule = "sealed"
)

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	// Error: a value is broken, or will reach a consumer wrongly.
	Error Severity = "error"
	// Warning: it may hurt, depending on who reads it.
	Warning Severity = "warning"
	// Info: it is good to know, or is about the check itself.
	Info Severity = "info"
)

// Finding is one thing that is wrong, or may be.
type Finding struct {
	Rule     Rule
	Severity Severity
	// Resource is that of the [Bag], and Path starts with the Bag's.
	Resource resourceref.URN
	Path     codec.Path
	// Message gives the cause, and Fix the cure.
	Message, Fix string
	// NeedsKey is set on a [Sealed] finding about secrets that a key would open, as
	// opposed to those of which the file has only a mask.
	NeedsKey bool
}

// Bag is a value to check, and where it stands.
type Bag struct {
	Resource resourceref.URN
	Path     codec.Path
	Value    codec.Value
	Role     Role
}

// Role says who reads a [Bag], which decides how severe some findings are.
type Role uint8

// The roles.
const (
	// Properties may reach a program. A stack reference's payload is known by its shape.
	Properties Role = iota
	// Inputs go to a provider, and not to a program.
	Inputs
	// StackOutputs reach every stack that refers to this one, in any language.
	StackOutputs
)

// Check returns the findings for one value, in the role of [Properties].
func Check(v codec.Value) []Finding { return CheckAll(slices.Values([]Bag{{Value: v}})) }

// CheckAll returns all that [Findings] yields.
func CheckAll(bags iter.Seq[Bag]) []Finding { return slices.Collect(Findings(bags)) }

// Findings yields the findings for all the bags of one file: those of each bag before
// the next bag is read, and last those that concern the file as a whole. It keeps hashes
// of the secrets and up to 16 MiB of plain text. It ranges over bags again if a secret has a
// plain copy, or if there was more text than that. It leaves out the rules in except, and
// without [SecretCopy] it keeps nothing and ranges over bags once.
func Findings(bags iter.Seq[Bag], except ...Rule) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		c := checker{yield: func(f Finding) bool { return slices.Contains(except, f.Rule) || yield(f) }}
		if !slices.Contains(except, SecretCopy) {
			c.copies = newCopyFinder()
		}
		for bag := range bags {
			if c.check(bag); c.stopped {
				return
			}
		}
		if c.copies != nil {
			c.copies.report(bags, c.emit)
		}
		c.emitAll(c.census.findings())
	}
}

// finding copies the URN, so that a finding keeps no message alive.
func (b Bag) finding(rule Rule, severity Severity, path codec.Path, message, fix string) Finding {
	resource := resourceref.URN(strings.Clone(string(b.Resource)))
	return Finding{Rule: rule, Severity: severity, Resource: resource, Path: path, Message: message, Fix: fix}
}
