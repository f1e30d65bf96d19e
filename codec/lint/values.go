package lint

import (
	"fmt"
	"math"
	"strings"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/sig"
)

// dataRules look at the data under a part's wrappers, and are listed by its tag. The data
// is revealed, so a rule must not quote it.
var dataRules = [inspect.Malformed + 1][]func(*checker, inspect.Node){
	inspect.Number:    {unsafeInteger},
	inspect.String:    {embeddedEnvelope, outputAsText, temporaryAsset},
	inspect.Map:       {outputAsKey, secretOutputs},
	inspect.Unknown:   {typedUnknown, unportable},
	inspect.Bytes:     {unportable},
	inspect.Asset:     {unportable, absolutePath},
	inspect.Archive:   {unportable, absolutePath},
	inspect.Ref:       {unportable},
	inspect.Malformed: {malformed},
}

// nestedSecret looks at a part's wrappers.
func nestedSecret(c *checker, n inspect.Node) {
	if c.reported[NestedSecret] {
		return
	}
	severity := errorIf(c.bag.Role != Inputs)
	for wrapper := n; wrapper.Tag().IsWrapper(); wrapper = wrapper.Inner() {
		switch {
		case !holdsSecretEnvelope(wrapper.Inner()):
		case wrapper.AddsSecrecy():
			c.report(NestedSecret, severity,
				fmt.Sprintf("a secret holds another secret, %d layers in all; Node's SDK takes off only one layer, so a Node program receives a raw envelope in place of the value", secretLayers(wrapper)),
				"in the producer, mark the value secret only once: where an apply on a secret returns secrets, return pulumi.all(...) of them")
		default:
			c.report(NestedSecret, severity, "this output value is not secret but holds a secret, so a Node program receives the secret's raw envelope as data",
				`in the provider or SDK that wrote it, set "secret" on the output value and unwrap the secrets inside it, as sdk.Portable does`)
		}
	}
}

// secretLayers returns the most secrets that lie one inside another in a node.
func secretLayers(n inspect.Node) (layers int) {
	for i := 0; n.HoldsOpenSecret() && i < n.Len(); i++ {
		layers = max(layers, secretLayers(n.Child(i)))
	}
	if n.AddsSecrecy() {
		layers++
	}
	return layers
}

// holdsSecretEnvelope does not look into outputs, because Node leaves their secrecy
// where it is.
func holdsSecretEnvelope(n inspect.Node) bool {
	if !n.HoldsOpenSecret() {
		return false
	}
	for _, child := range n.Children() {
		if holdsSecretEnvelope(child) {
			return true
		}
	}
	return n.Tag() == inspect.Secret
}

func embeddedEnvelope(c *checker, data inspect.Node) {
	if text := data.Text(); len(text) > 2*len(sig.Key) && strings.Contains(text, sig.Key) {
		c.report(EmbeddedEnvelope, Warning,
			"this string holds the JSON of a secret, an asset or another of Pulumi's envelopes; no SDK unwraps it there, and the engine does not encrypt it",
			"build the JSON text inside an apply, where the values are unwrapped, and keep the result secret")
	}
}

func unsafeInteger(c *checker, data inspect.Node) {
	if number, _ := data.Value().AsNumber(); math.Abs(number) >= 1<<53 && math.Abs(number) < 1e21 {
		c.report(UnsafeInteger, Warning, "this integer is 2^53 or more, so it may have been rounded: Pulumi keeps every number as a 64-bit float",
			"carry it as a string")
	}
}

func typedUnknown(c *checker, data inspect.Node) {
	if sentinel := data.Sentinel(); sentinel != sig.Unknown {
		c.report(TypedUnknown, Warning, "this is Go's placeholder for an "+sig.Name(sentinel)+", which Node, Python, .NET and Java take for an ordinary string",
			"in the provider or SDK that wrote it, write every unknown as an unknown string, as sdk.Portable does")
	}
}

const reportBug = "the program or provider that wrote this value has a bug, so report it to its authors"

func malformed(c *checker, data inspect.Node) {
	c.report(Malformed, Error, data.Problem(),
		reportBug+"; if the map is your own, take Pulumi's signature key out of it; if the signature is new, update pvwire")
}
