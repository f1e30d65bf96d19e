package sig_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pvwire/pvwire/sig"
)

func TestEachConstantIsToldApart(t *testing.T) {
	for text, name := range map[string]string{
		"4dabf18193072939515e22adb298388d":     "signature key",
		"1b47061264138c4ac30d75fd1eb44270":     "secret",
		"c44067f5952c0a294b673a41bacd8c17":     "asset",
		"0def7320c3a5731c473e5ecbe6d01bc7":     "archive",
		"5cf8f73096256a8f31e491e813e4eb8e":     "reference",
		"d0e6a833031e9bbcd3f4e8bde6ca49a4":     "output",
		"803fd3297a5875dc03ca845dda5d2a98":     "byte string",
		"8ad145fe-0d11-4827-bfd7-1abcbf086f5c": "float",
		"04da6b54-80e4-46f7-96ec-b56ff0331ba9": "unknown",
		"1c4a061d-8072-4f0a-a4cb-0ff528b18fe7": "unknown bool",
		"3eeb2bf0-c639-47a8-9e75-3b44932eb421": "unknown number",
		"6a19a0b0-7e62-4c92-b797-7f8e31da9cc2": "unknown list",
		"dd056dcd-154b-4c76-9bd3-c8f88648b5ff": "unknown map",
		"030794c1-ac77-496b-92df-f27374a8bd58": "unknown asset",
		"e48ece36-62e2-4504-bad9-02848725956a": "unknown archive",
	} {
		unknown := strings.HasPrefix(name, "unknown")
		assert.Equal(t, name, sig.Name(text))
		assert.Equal(t, unknown, sig.IsUnknown(text), name)
		assert.Equal(t, !unknown && text != sig.Key, sig.IsSignature(text), name)

		shouted := strings.ToUpper(text)
		assert.Empty(t, sig.Name(shouted))
		assert.False(t, sig.IsUnknown(shouted) || sig.IsSignature(shouted), name)
	}
}

func ExampleName() {
	fmt.Println(sig.Name("3eeb2bf0-c639-47a8-9e75-3b44932eb421"))
	// Output: unknown number
}
