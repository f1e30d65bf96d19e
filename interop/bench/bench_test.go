package main

import (
	"log"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/workload"
)

func TestMain(m *testing.M) {
	if os.Getenv(peerVariable) != "" {
		log.Fatal(servePeer())
	}
	m.Run()
}

func TestBothSidesOfEveryContestAgree(t *testing.T) {
	peer, err := startPeer()
	require.NoError(t, err)
	defer peer.stop()
	for _, w := range workload.All(2) {
		direct, err := contests(w)
		require.NoError(t, err)
		calls, err := peer.contests(w)
		require.NoError(t, err)
		bridged, err := bridgeContests(w)
		require.NoError(t, err)
		for _, c := range slices.Concat(direct, calls, bridged) {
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

func TestTheStackFitsTheGeneratedSchemaAndAFaultIsNoticed(t *testing.T) {
	text, err := cloudSchema(stackTypes)
	require.NoError(t, err)
	require.NoError(t, schemaContest(text).err)

	wrong, err := codec.ValueOf(map[string]any{"property0": true})
	require.NoError(t, err)
	require.ErrorContains(t, checkStack(text, []storedResource{{typ: "cloud:service0/thing:Thing0", inputs: wrong}}), "found a bool")
}
