package reference

import (
	"encoding/json"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/encoding"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/config"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// drawYAML generates a setting as people write one, with the scalars that YAML reads in odd ways.
func drawYAML(t *rapid.T, levels int) string {
	switch kind := rapid.IntRange(0, 4).Draw(t, "kind"); {
	case kind == 0:
		ciphertext, err := ourKey(t).Encrypt([]byte(rapid.SampledFrom([]string{"pw", "12345", `"q"`, `{"a":1}`, "é\n"}).Draw(t, "plaintext")))
		require.NoError(t, err)
		return `{secure: "` + ciphertext + `"}`
	case kind == 1 && levels > 0:
		return "[" + drawYAML(t, levels-1) + ", " + drawYAML(t, levels-1) + "]"
	case kind == 2 && levels > 0:
		return "{" + rapid.SampledFrom([]string{"a", "7", "true", "secure"}).Draw(t, "key") + ": " + drawYAML(t, levels-1) + ", b: " + drawYAML(t, levels-1) + "}"
	}
	return rapid.SampledFrom([]string{
		"text", `"007"`, "007", "0x1F", "1_000", "1.50", "1e3", "1e30", "-0", "true", "yes", "null", "~", `""`, "2024-01-02", "2024-01-02T03:04:05Z", "[]", "{}", "a<b",
	}).Draw(t, "scalar")
}

// Each setting must be what the engine would hand a program for the same file.
func TestStackSettings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := []byte("config:\n  " + rapid.SampledFrom([]string{"k", "app:k", "app:config:k"}).Draw(t, "key") + ": " + drawYAML(t, 2))
		stack, err := workspace.LoadProjectStackBytes(nil, &workspace.Project{Name: "app"}, text, "Pulumi.dev.yaml", encoding.YAML)
		require.NoError(t, err)
		settings, err := stack.Config.Decrypt(theirCrypter)
		require.NoError(t, err)
		require.Len(t, settings, 1)

		file, err := config.Parse(text, "app")
		require.NoError(t, err)
		opened, err := pvjson.Unseal(file.Config, ourKey(t))
		require.NoError(t, err)
		for key, want := range settings {
			ours, _ := opened.Field(key.String())
			require.Equal(t, stack.Config[key].Secure(), ours.ContainsSecret(), "%s", text)
			if got, isText := ours.Reveal().AsString(); isText {
				require.Equal(t, want, got, "%s", text)
				continue
			}
			require.Contains(t, []codec.Kind{codec.KindList, codec.KindMap}, ours.Kind())
			got, err := json.Marshal(ours.Reveal())
			require.NoError(t, err)
			require.JSONEq(t, want, string(got), "%s", text)
		}
	})
}
