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
