package fuzz

import (
	"math"
	"strings"

	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

var (
	sentinels = []string{
		sig.Unknown, sig.UnknownBool, sig.UnknownNumber, sig.UnknownList, sig.UnknownMap, sig.UnknownAsset, sig.UnknownArchive,
	}
	signatures = []string{sig.Secret, sig.Output, sig.Asset, sig.Archive, sig.Reference, sig.ByteString, sig.Float}

	// keys are legal in a user's map. Some share long prefixes, to try the sorting.
	keys = rapid.OneOf(
		rapid.SampledFrom([]string{
			"", "a", "b", "value", "secret", "id", "__x", "*", "0", "a.b", "x-y", `q"r`, `s\`, "[t]", "é", "a\x00", "\x1b[m",
			sig.Key[:31], sig.Key + "0", sig.Unknown,
		}),
		rapid.StringMatching(`(sharedPrefix){0,5}[ab\x00]{0,3}`),
		rapid.StringN(0, 6, -1),
	)

	// plainTexts travel as they are.
	plainTexts = rapid.OneOf(
		rapid.SampledFrom([]string{
			"", "text", "[secret]", "null", "NaN", "<a&b>\u2028", `"\`, sig.Key, sig.Secret, sig.Float,
			sig.Unknown[:35], sig.Unknown + " ", strings.ToUpper(sig.Unknown), strings.Repeat("long", 40),
		}),
		rapid.StringN(0, 12, -1),
	)

	// texts are any Go strings.
	texts = rapid.OneOf(plainTexts, plainTexts, plainTexts, rapid.SampledFrom(sentinels),
		rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 4), func(b []byte) string { return string(b) + "\xff" }))

	numbers = rapid.OneOf(
		rapid.SampledFrom([]float64{
			0, math.Copysign(0, -1), 1, 0.1, 1 << 53, 1 << 60, 1e21, 5e-324, math.MaxFloat64,
			math.NaN(), math.Float64frombits(0xfff0000000000123), math.Inf(1), math.Inf(-1),
		}),
		rapid.Map(rapid.Int32(), func(i int32) float64 { return float64(i) }),
		rapid.Float64(),
	)

	words  = rapid.StringMatching(`[a-z]{1,5}`)
	hashes = rapid.SampledFrom([]string{
		"", "", strings.Repeat("29b3", 16),
		"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "5f70bf18a086007016e948b04aed3b82103a36bea41755b6cddfaf10ace3c6ef",
	})
)

// oneIn is true about once in n draws, and shrinks to false.
func oneIn(t *rapid.T, n int) bool { return choose(t, n) == n-1 }

// choose is even over n choices, where rapid's own ranges favour their ends.
func choose(t *rapid.T, n int) int {
	var bits int
	for range 8 {
		if bits <<= 1; rapid.Bool().Draw(t, "choice") {
			bits++
		}
	}
	return bits * n >> 8
}

// URN generates valid URNs, with parent types, providers and odd names.
func URN() *rapid.Generator[resourceref.URN] {
	types := rapid.SampledFrom([]string{"aws:s3/bucket:Bucket", "a:b:Top$a:b:Mid$c:d:Leaf", "pulumi:providers:aws", "Component"})
	names := rapid.OneOf(words, rapid.SampledFrom([]string{"", "a::b", ":x", "$y", "é "}))
	return rapid.Custom(func(t *rapid.T) resourceref.URN {
		parts := []string{words.Draw(t, "stack"), words.Draw(t, "project"), types.Draw(t, "type"), names.Draw(t, "name")}
		return resourceref.URN("urn:pulumi:" + strings.Join(parts, "::"))
	})
}

var urns = URN()

// Ref generates references to components, and to resources with a known or unknown ID.
func Ref() *rapid.Generator[resourceref.Ref] {
	return rapid.Custom(func(t *rapid.T) resourceref.Ref {
		ref := resourceref.Ref{URN: urns.Draw(t, "urn"), PackageVersion: rapid.SampledFrom([]string{"", "1.2.3"}).Draw(t, "version")}
		switch choose(t, 3) {
		case 1:
			ref.ID = "id-" + words.Draw(t, "id")
		case 2:
			ref.IDUnknown = true
		}
		if oneIn(t, 3) {
			ref.Name, ref.Type = ref.URN.Name(), ref.URN.Type()
		}
		return ref
	})
}

// Asset generates assets of every source, empty ones included. Their paths, URIs
// and hashes lead nowhere.
func Asset() *rapid.Generator[*asset.Asset] {
	return rapid.Custom(func(t *rapid.T) *asset.Asset {
		a := asset.FromText(plainTexts.Draw(t, "text"))
		switch choose(t, 4) {
		case 1:
			a = asset.FromPath(words.Draw(t, "path"))
		case 2:
			a = asset.FromURI("file:///nowhere/" + words.Draw(t, "uri"))
		case 3:
			a = asset.FromText("")
		}
		return a.WithHash(hashes.Draw(t, "hash"))
	})
}

// Archive generates archives of every source, nested and empty ones included.
func Archive() *rapid.Generator[*asset.Archive] {
	return rapid.Custom(func(t *rapid.T) *asset.Archive { return drawArchive(t, 2) })
}

func drawArchive(t *rapid.T, depth int) *asset.Archive {
	hash := hashes.Draw(t, "hash")
	switch choose(t, 4) {
	case 2:
		return asset.ArchiveFromPath(words.Draw(t, "path")).WithHash(hash)
	case 3:
		return asset.ArchiveFromURI("file:///nowhere/" + words.Draw(t, "uri") + ".zip").WithHash(hash)
	}
	members := map[string]asset.Member{}
	for range choose(t, 3) {
		if name := keys.Draw(t, "name"); depth > 0 && oneIn(t, 3) {
			members[name] = drawArchive(t, depth-1)
		} else {
			members[name] = Asset().Draw(t, "member")
		}
	}
	return asset.ArchiveOf(members).WithHash(hash)
}

// Path generates paths with odd keys, indexes and wildcards.
func Path() *rapid.Generator[codec.Path] {
	return rapid.Custom(func(t *rapid.T) (path codec.Path) {
		for range choose(t, 5) {
			switch choose(t, 6) {
			case 4:
				path = path.Index(rapid.IntRange(0, 300).Draw(t, "index"))
			case 5:
				path = path.Wildcard()
			default:
				path = path.Key(keys.Draw(t, "key"))
			}
		}
		return path
	})
}
