package lint

import (
	"strings"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/stackref"
)

// unportable reports what package stackref says that some SDK cannot read.
func unportable(c *checker, data inspect.Node) {
	const wholeReference = "; in a stack's outputs, it fails the whole stack reference"
	if holdsByteString(data) {
		c.report(ByteString, errorIf(c.shared), "this string is sent as raw bytes (it is not UTF-8, or equals the placeholder for an unknown), and Node and Python cannot read those"+wholeReference,
			"encode the bytes as text, such as base64")
	}
	for _, language := range stackref.Languages() {
		for _, obstacle := range [...]stackref.Obstacle{language.Refuses(data), language.Loses(data)} {
			if obstacle != "" {
				reportObstacle(c, data, obstacle)
			}
		}
	}
}

func reportObstacle(c *checker, data inspect.Node, obstacle stackref.Obstacle) {
	report := func(rule Rule, what, fix string) {
		c.report(rule, errorIf(c.shared), what+"; through a stack reference, "+effects(data, obstacle), fix)
	}
	switch what := "this is " + string(obstacle); obstacle {
	case stackref.EmptyAsset, stackref.ArchiveWithoutSource:
		// The engine shrinks assets to their hashes for providers, which is in order.
		if c.shared || !isHashOnly(data.Value()) {
			report(EmptyAsset, "an asset or archive here is empty text or has no source", "use a file asset for empty contents, or a plain string")
		}
	case stackref.InvalidURN:
		report(Malformed, what, reportBug)
	case stackref.InvalidVersion, stackref.TwoPartType:
		if c.shared {
			report(UnreadableOutput, what, "export the resource's ID or URN, and not the resource")
		}
	case stackref.UnknownValue:
		// A stack's own outputs may be unknown in a preview. A reference reads what an update saved.
		if isReference(c.bag) && !data.Same(inspect.Of(c.bag.Value).Field("outputs").Data()) && isInOutputs(c) {
			report(UnreadableOutput, "the stack that exports this output saved it as unknown", "update that stack in full, with no --target and no failure, and then this one")
		}
	}
}

func isInOutputs(c *checker) bool { return c.bag.Path.Key("outputs").Covers(c.path()) }

// effects says what an obstacle in the data does to each language that meets it.
func effects(data inspect.Node, obstacle stackref.Obstacle) string {
	var failing, losing, all []string
	for _, language := range stackref.Languages() {
		switch refuses := language.Refuses(data) == obstacle; {
		case refuses && language.Panics(obstacle):
			all = append(all, "it makes "+string(language)+" panic")
		case refuses:
			failing = append(failing, string(language))
		case language.Loses(data) == obstacle:
			losing = append(losing, string(language))
		}
	}
	if failing != nil {
		all = append(all, "it fails every output in "+listOf(failing))
	}
	if losing != nil {
		all = append(all, "it silently arrives as nil in "+listOf(losing))
	}
	return strings.Join(all, ", and ")
}

func listOf(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

// secretOutputs acts only on the map that is a stack reference's whole payload.
func secretOutputs(c *checker, data inspect.Node) {
	if !c.shared || !data.Same(inspect.Of(c.bag.Value)) || !isReference(c.bag) {
		return
	}
	if _, obstacle := stackref.Go.Fails(c.bag.Value); obstacle == stackref.SecretOutputs {
		c.emit(c.bag.finding(UnreadableOutput, Error, c.bag.Path.Key("outputs"), "the reference's outputs are secret as a whole, so every GetOutput fails in Go",
			"remove additionalSecretOutputs from the stack reference; the other stack's secrets stay secret without it"))
	}
}

// holdsByteString also looks into the fields of an envelope, such as an asset's text.
func holdsByteString(n inspect.Node) bool {
	for i := range n.Len() {
		if holdsByteString(n.Child(i)) {
			return true
		}
	}
	return n.Tag() == inspect.Bytes
}

func isHashOnly(v codec.Value) bool {
	if file, ok := v.AsAsset(); ok {
		return file.Source() == asset.HashOnly
	}
	archive, ok := v.AsArchive()
	return ok && archive.Source() == asset.HashOnly
}
