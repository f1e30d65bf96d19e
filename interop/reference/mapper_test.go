package reference

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/mapper"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
)

type (
	Labelled struct {
		Labels map[string]string `pulumi:"labels,optional"`
	}
	listener struct {
		Port     uint16  `pulumi:"port"`
		Protocol *string `pulumi:"protocol,optional"`
	}
	server struct {
		Labelled
		Name      string              `pulumi:"name"`
		Public    bool                `pulumi:"public,optional"`
		Replicas  int32               `json:"replicas"`
		Weight    *float64            `pulumi:"weight,omitempty"`
		Zones     []string            `pulumi:"zones,optional"`
		Main      listener            `pulumi:"main"`
		Backup    *listener           `pulumi:"backup,optional"`
		Listeners []listener          `pulumi:"listeners,optional"`
		ByName    map[string]listener `pulumi:"byName,optional"`
		Skipped   string              `pulumi:"skipped,skip"`
		Dashed    string              `pulumi:"-"`
		Untagged  string
	}
)

func TestMapper(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		original := rapid.Make[server]().Draw(t, "server")
		plain, mapErr := mapper.Unmap(original)
		require.NoError(t, mapErr)
		theirs, err := plugin.MarshalProperties(resource.NewPropertyMapFromMap(plain), keepAll)
		require.NoError(t, err)
		ours := encode(t, original)
		require.Equal(t, theirs.AsMap(), ours.AsMap())

		var theyRead server
		require.NoError(t, mapper.Map(ours.AsMap(), &theyRead))
		weRead, err := codec.Decode[server](theirs)
		require.NoError(t, err)
		original.Skipped, original.Dashed, original.Untagged = "", "", ""
		require.Equal(t, original, weRead)
		require.Equal(t, withEmptyListsNil(original), theyRead)
	})
}

// withEmptyListsNil loses what the mapper loses when it decodes.
func withEmptyListsNil(s server) server {
	if len(s.Zones) == 0 {
		s.Zones = nil
	}
	if len(s.Listeners) == 0 {
		s.Listeners = nil
	}
	return s
}
