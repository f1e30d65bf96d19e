package reference

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	pkgresource "github.com/pulumi/pulumi/pkg/v3/resource"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/stack"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/fuzz"
)

// resourceMeaning is all that package state tells of a resource.
type resourceMeaning struct {
	URN, Type, ID, Parent, Provider, Pending string
	Custom, External, Delete                 bool
	Inputs, Outputs, Trigger                 meaning
}

func drawResource(t *rapid.T, urn resource.URN) *pkgresource.State {
	r := &pkgresource.State{
		URN: urn, Type: urn.Type(), External: rapid.Bool().Draw(t, "external"), Delete: rapid.Bool().Draw(t, "delete"),
		Taint:   rapid.Bool().Draw(t, "taint"), // It makes the file version 4.
		Inputs:  pluginBag(t, drawBag(t, commonSentinelLookalike)),
		Outputs: pluginBag(t, drawBag(t, commonSentinelLookalike)),
	}
	r.ReplacementTrigger = resource.FromResourcePropertyValue(r.Inputs["a"])
	if urn != rootURN && rapid.Bool().Draw(t, "custom") {
		r.Custom, r.ID, r.Parent, r.Provider = true, "i-1", rootURN, "urn:pulumi:s::p::pulumi:providers:a::default::p-1"
	}
	return r
}

const rootURN resource.URN = "urn:pulumi:s::p::pulumi:pulumi:Stack::p-s"

func theirResource(r *pkgresource.State, pending pkgresource.OperationType) resourceMeaning {
	return resourceMeaning{
		string(r.URN), string(r.Type), string(r.ID), string(r.Parent), r.Provider, string(pending), r.Custom, r.External, r.Delete,
		bagMeaning(r.Inputs).withoutDependencies(), bagMeaning(r.Outputs).withoutDependencies(),
		propertyMeaning(marks{}, r.ReplacementTrigger).withoutDependencies(),
	}
}

func TestWeReadTheirDeployment(t *testing.T) {
	keys := theirStack(t)
	rapid.Check(t, func(t *rapid.T) {
		snapshot := &deploy.Snapshot{SecretsManager: keys.manager, Resources: []*pkgresource.State{drawResource(t, rootURN)}}
		want := []resourceMeaning{theirResource(snapshot.Resources[0], "")}
		if r := drawResource(t, resource.URN(fuzz.URN().Draw(t, "urn"))); rapid.Bool().Draw(t, "pending") {
			snapshot.PendingOperations = []pkgresource.Operation{{Resource: r, Type: pkgresource.OperationTypeUpdating}}
			want = append(want, theirResource(r, pkgresource.OperationTypeUpdating))
		} else {
			snapshot.Resources = append(snapshot.Resources, r)
			want = append(want, theirResource(r, ""))
		}
		export, err := stack.SerializeUntypedDeployment(t.Context(), snapshot, &stack.SerializeOptions{ShowSecrets: rapid.Bool().Draw(t, "shown")})
		require.NoError(t, err)
		text, err := json.Marshal(export)
		require.NoError(t, err)

		open := func(v codec.Value) meaning {
			v, err := pvjson.Unseal(v, keys.key)
			require.NoError(t, err)
			return ourMeaning(v)
		}
		var got []resourceMeaning
		for r, err := range state.NewReader(bytes.NewReader(text)).Resources(nil) {
			require.NoError(t, err)
			got = append(got, resourceMeaning{
				string(r.URN), string(r.Type), r.ID, string(r.Parent), r.Provider, r.Pending, r.Custom, r.External, r.Delete,
				open(r.Inputs), open(r.Outputs), open(r.ReplacementTrigger),
			})
		}
		require.Equal(t, want, got)

		outputs, header, err := state.ReadOutputs(bytes.NewReader(text))
		require.NoError(t, err)
		require.Equal(t, want[0].Outputs, open(outputs))
		require.Equal(t, export.Version, header.Version)
		require.True(t, slices.Equal(export.Features, header.Features), "the features are %q, not %q", header.Features, export.Features)
		require.Empty(t, header.UnfamiliarFeatures())
		require.Equal(t, state.SecretsProvider{Type: "passphrase", Salt: keys.salt}, header.SecretsProvider)
	})
}
