package lint

import (
	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/stackref"
)

// unportable reports what Node's SDK, the strictest, fails on.
func unportable(c *checker, data inspect.Node) {
	const wholeReference = "; in a stack's outputs, it fails the whole stack reference"
	if holdsByteString(data) {
		c.report(ByteString, errorIf(c.shared), "this is a byte string (not UTF-8, or equal to a sentinel), on which Node and Python fail"+wholeReference,
			"encode the bytes as text, such as base64")
	}
	switch stackref.Node.Refuses(data) {
	case stackref.EmptyAsset, stackref.ArchiveWithoutSource:
		// The engine shrinks assets to their hashes for providers, which is in order.
		if c.shared || !isHashOnly(data.Value()) {
			c.report(EmptyAsset, errorIf(c.shared), "an asset or archive here is empty text or has no source, on which Node and Python fail"+wholeReference,
				"use a file asset for empty contents, or a plain string")
		}
	case stackref.InvalidURN:
		c.report(Malformed, errorIf(c.shared), "this is a reference with an invalid URN, on which Node fails"+wholeReference,
			"mend the writer of this value")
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
