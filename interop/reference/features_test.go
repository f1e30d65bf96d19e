package reference

import (
	"strings"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec/sdk"
)

var unnegotiated = sdk.Features{}.With(sdk.Unknowns)

func TestFeatureNumbers(t *testing.T) {
	for name, feature := range map[string]sdk.Feature{
		"SECRETS": sdk.Secrets, "RESOURCE_REFERENCES": sdk.References, "OUTPUT_VALUES": sdk.OutputValues,
		"BYTE_STRING": sdk.ByteStrings, "INVOKE_OUTPUT_VALUES": sdk.InvokeOutputValues,
		"CALL_OUTPUT_VALUES": sdk.CallOutputValues, "REGISTER_RESOURCE_OUTPUT_VALUES": sdk.RegisterOutputValues,
	} {
		assert.Equal(t, "RESOURCE_MONITOR_FEATURE_"+name, pulumirpc.ResourceMonitorFeature(feature).String())
	}
	for number, name := range pulumirpc.ResourceMonitorFeature_name {
		assert.Less(t, sdk.Feature(number), sdk.CheckOutputValues, "%s has reached our own numbers", name)
	}
}

func TestFromDeploymentInfo(t *testing.T) {
	members := rapid.Map(rapid.IntRange(0, len(pulumirpc.ResourceMonitorFeature_name)-1),
		func(n int) pulumirpc.ResourceMonitorFeature { return pulumirpc.ResourceMonitorFeature(n) })
	rapid.Check(t, func(t *rapid.T) {
		info := &pulumirpc.DeploymentInfo{SupportedFeatures: rapid.SliceOf(members).Draw(t, "features")}
		want := unnegotiated
		for _, feature := range info.GetSupportedFeatures() {
			want = want.With(sdk.Feature(feature))
		}
		require.Equal(t, want, sdk.FromDeploymentInfo(info.GetSupportedFeatures()))
	})
}

// Each id spells the name of its enum member, which ties it to its number.
func TestSupportsFeatureIDs(t *testing.T) {
	var ids []string
	_, err := sdk.FromSupportsFeature(func(id string) (bool, error) { ids = append(ids, id); return false, nil })
	require.NoError(t, err)
	require.NotEmpty(t, ids)
	for _, id := range ids {
		features, err := sdk.FromSupportsFeature(func(asked string) (bool, error) { return asked == id, nil })
		require.NoError(t, err)
		var names []string
		for number, name := range pulumirpc.ResourceMonitorFeature_name {
			if features.Has(sdk.Feature(number)) {
				names = append(names, strings.ReplaceAll(name, "_", ""))
			}
		}
		assert.Equal(t, []string{"RESOURCEMONITORFEATURE" + strings.ToUpper(id)}, names)
	}
}

// Every field of the protocol that starts with "accept" is tried alone, so one that
// Pulumi adds or renames fails here.
func TestFromMessages(t *testing.T) {
	features := map[protoreflect.Name]sdk.Feature{
		"acceptSecrets": sdk.Secrets, "accept_secrets": sdk.Secrets,
		"acceptResources": sdk.References, "accept_resources": sdk.References,
		"acceptOutputs": sdk.OutputValues, "accept_outputs": sdk.OutputValues,
		"accept_output_values": sdk.OutputValues, "accepts_output_values": sdk.OutputValues,
		"accepts_byte_string": sdk.ByteStrings, "accepts_outputs_in_invoke": sdk.InvokeOutputValues,
		"accepts_outputs_in_call": sdk.CallOutputValues, "accepts_outputs_in_check": sdk.CheckOutputValues,
	}
	tried := map[protoreflect.Name]sdk.Feature{}
	secrets := unnegotiated.With(sdk.Secrets)
	both := secrets.With(sdk.References)
	for empty, implied := range map[proto.Message]sdk.Features{
		&pulumirpc.ProviderHandshakeResponse{}: unnegotiated, &pulumirpc.ConfigureRequest{}: unnegotiated, &pulumirpc.ConfigureResponse{}: unnegotiated,
		&pulumirpc.RegisterResourceRequest{}: unnegotiated, &pulumirpc.ReadResourceRequest{}: unnegotiated, &pulumirpc.ResourceInvokeRequest{}: secrets,
		&pulumirpc.ProviderHandshakeRequest{}: both, &pulumirpc.ConstructRequest{}: both, &pulumirpc.CallRequest{}: both, &pulumirpc.ResourceCallRequest{}: both,
		&pulumirpc.Callback{}: both.With(sdk.OutputValues), &pulumirpc.TransformRequest{}: both.With(sdk.OutputValues),
		&pulumirpc.TransformInvokeRequest{}: both.With(sdk.OutputValues),
	} {
		assert.Equal(t, implied, sdk.FromMessages(empty), "%T", empty)
		fields := empty.ProtoReflect().Descriptor().Fields()
		for i := range fields.Len() {
			if field := fields.Get(i); strings.HasPrefix(string(field.Name()), "accept") {
				message := empty.ProtoReflect().New()
				message.Set(field, protoreflect.ValueOfBool(true))
				tried[field.Name()] = features[field.Name()]
				assert.Equal(t, implied.With(features[field.Name()]), sdk.FromMessages(message.Interface()), field.FullName())
			}
		}
	}
	assert.Equal(t, features, tried)
	assert.Equal(t, unnegotiated, sdk.FromMessages((*pulumirpc.ConfigureResponse)(nil)))
}

func TestChangeKindNumbers(t *testing.T) {
	assert.Equal(t, map[string]int32{
		"ADD": int32(sdk.Add), "ADD_REPLACE": int32(sdk.AddReplace), "DELETE": int32(sdk.Delete),
		"DELETE_REPLACE": int32(sdk.DeleteReplace), "UPDATE": int32(sdk.Update), "UPDATE_REPLACE": int32(sdk.UpdateReplace),
	}, pulumirpc.PropertyDiff_Kind_value)
}
