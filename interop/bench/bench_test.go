package main

import (
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/workload"
)

func TestBothSidesOfEveryContestAgree(t *testing.T) {
	stock, stopStock, err := serve(&pulumirpc.ResourceProvider_ServiceDesc, echoProvider{})
	require.NoError(t, err)
	defer stopStock()
	asBytes, stopBytes, err := serve(&bytesService, nil)
	require.NoError(t, err)
	defer stopBytes()
	for _, w := range workload.All(2) {
		direct, err := contests(w)
		require.NoError(t, err)
		calls, err := callContests(w, stock, asBytes)
		require.NoError(t, err)
		for _, c := range append(direct, calls...) {
			require.NoError(t, c.err, "%s on %s", c.direction, w.Name)
		}
	}
}

func TestADisagreementIsNoticed(t *testing.T) {
	giving := func(n int) side[codec.Value] {
		return side[codec.Value]{func() (codec.Value, error) { return codec.ValueOf([]int{n}) }, ofValue}
	}
	require.ErrorContains(t, newContest("", giving(1), giving(2)).err, "disagree")
}
