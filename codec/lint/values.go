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
	inspect.String:    {embeddedEnvelope, outputAsText},
	inspect.Map:       {outputAsKey, secretOutputs},
	inspect.Unknown:   {typedUnknown, unportable},
	inspect.Bytes:     {unportable},
	inspect.Asset:     {unportable},
	inspect.Archive:   {unportable},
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
			c.report(NestedSecret, severity, "an output that is not secret holds a secret, so a Node program receives the raw envelope as data",
				`set "secret" on the output itself and take the inner marks off, as sdk.Portable does`)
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
			"an envelope sits inside this string, where no SDK sees it; a secret in it is not encrypted by itself",
			"build the JSON text inside an apply, from values that are unwrapped, and keep the result secret")
	}
}

func unsafeInteger(c *checker, data inspect.Node) {
	if number, _ := data.Value().AsNumber(); math.Abs(number) >= 1<<53 && math.Abs(number) < 1e21 {
		c.report(UnsafeInteger, Warning, "this integer is 2^53 or more, where a double skips integers, so it may have been rounded",
			"carry it as a string")
	}
}

func typedUnknown(c *checker, data inspect.Node) {
	if sentinel := data.Sentinel(); sentinel != sig.Unknown {
		c.report(TypedUnknown, Warning, "this is the sentinel for an "+sig.Name(sentinel)+", which Node, Python, .NET and Java read as a known string",
			"write the unknown string sentinel for every unknown, as sdk.Portable does")
	}
}

func malformed(c *checker, data inspect.Node) {
	c.report(Malformed, Error, data.Problem(),
		"mend the writer of this value, or take the signature key out of the program's own maps; for a new signature, update pvwire")
}
