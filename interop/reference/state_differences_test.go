package reference

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/resource/stack"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

func TestStateDifferences(t *testing.T) {
	for _, d := range []struct{ name, input, pulumi, pvwire string }{
		{"sentinel_text", lookalike, `{"p":@unknown}`, lookalike},
		{"dependencies", `{"p":{@output,"value":1,"dependencies":["a"]}}`, `{"p":1}`, fails},
		{"reference_name", `{"p":{@ref,"urn":"u","name":"n"}}`, `{"p":{@ref,"urn":"u","packageVersion":""}}`, fails},
		{"bytes_in_asset", `{"p":{@asset,"text":{@bytes,"value":"/w=="}}}`, `{"p":{@asset,"text":"\ufffd"}}`, `{"p":{@asset,"text":{@bytes,"value":"/w=="}}}`},
	} {
		t.Run(d.name, func(t *testing.T) {
			assert.JSONEq(t, wiretest.JSON(d.pulumi), string(theyWriteState(t, pluginBag(t, message(t, d.input)), true)))
			text, err := pvjson.Encode(wiretest.Value(t, d.input), pvjson.State)
			if d.pvwire == fails {
				assert.Error(t, err)
			} else if assert.NoError(t, err) {
				assert.JSONEq(t, wiretest.JSON(d.pvwire), string(text))
			}
		})
	}
	for _, d := range []struct {
		name, text string
		pulumi     resource.PropertyValue
	}{
		{"lossy_json/integer", `{"p":9007199254740993}`, resource.NewProperty(9007199254740992.0)},
		{"lossy_json/repeated_key", `{"p":1,"p":2}`, resource.NewProperty(2.0)},
		{"lossy_json/bytes", "{\"p\":\"\xff\"}", resource.NewProperty("\ufffd")},
		{"two_secret_forms", `{"p":{@secret,"plaintext":"1","value":2}}`, resource.MakeSecret(resource.NewProperty(1.0))},
	} {
		t.Run(d.name, func(t *testing.T) {
			text := []byte(wiretest.JSON(d.text))
			theirs, err := theyReadState(text)
			require.NoError(t, err)
			assert.Equal(t, d.pulumi, theirs["p"])
			_, err = pvjson.Decode(text, pvjson.State)
			assert.NotEmpty(t, codec.Errors(err))
		})
	}
	t.Run("unfamiliar_feature", func(t *testing.T) {
		export := &apitype.UntypedDeployment{Version: 4, Features: []string{"teleport"}, Deployment: json.RawMessage(`{}`)}
		_, err := stack.UnmarshalUntypedDeployment(t.Context(), export)
		require.ErrorAs(t, err, new(*stack.ErrDeploymentUnsupportedFeatures))
		text, err := json.Marshal(export)
		require.NoError(t, err)
		_, header, err := state.ReadOutputs(bytes.NewReader(text))
		require.NoError(t, err)
		assert.Equal(t, export.Features, header.UnfamiliarFeatures())
	})
}
