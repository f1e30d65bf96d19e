package state_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/resourceref"
)

func TestARepeatedKeyIsRefusedAtEveryLevel(t *testing.T) {
	var many strings.Builder
	for i := range 100 {
		fmt.Fprintf(&many, `"k%d":0,`, i)
	}
	for _, text := range []string{
		`{"version":3,"version":3,"deployment":{}}`,
		`{"deployment":{"resources":[],"resources":[]}}`,
		`{"deployment":{"secrets_providers":{"type":"a","type":"b"}}}`,
		`{"deployment":{"secrets_providers":{"state":{"salt":"a","s\u0061lt":"b"}}}}`,
		`{"deployment":{"resources":[{"urn":"u","outputs":{"a":1},"outputs":{}}]}}`,
		`{"deployment":{"resources":[{"urn":"u","urn":"v"}]}}`,
		`{"deployment":{"resources":[{"urn":"u",` + many.String() + `"k99":0}]}}`,
		`{"deployment":{"pending_operations":[{"type":"creating","resource":{"urn":"u"},"resource":{"urn":"v"}}]}}`,
	} {
		for _, wanted := range []func(resourceref.URN) bool{nil, func(resourceref.URN) bool { return false }} {
			var last error
			for _, err := range state.NewReader(strings.NewReader(text)).Resources(wanted) {
				last = err
			}
			require.ErrorIs(t, last, codec.ErrSyntax, text)
		}
	}
}

func TestPartsAreTheWholeFile(t *testing.T) {
	const text = `{"version": 3, "checkpoint": {"config": {"a": 1},
		"latest": {"resources": [ {"urn": "u", "inputs": {}} ,
			{"urn": "v"}], "secrets_providers": {"type": "passphrase"}}}}`
	require.True(t, state.Detect(strings.NewReader(text)))
	assert.False(t, state.Detect(strings.NewReader(`{"deployment":{"resources":{"cpu":1}},"version":3,"zone":"a"}`)))
	var got []string
	for part, err := range state.NewReader(iotest.OneByteReader(strings.NewReader(text))).Parts() {
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(text[part.Piece.Offset:], string(part.Piece.Text)))
		got = append(got, fmt.Sprintf("%d %v %d:%d %s %s", part.Kind, part.Path, part.Piece.Line, part.Piece.Column, part.Resource.URN, part.Piece.Text))
	}
	assert.Equal(t, []string{
		`0 version 1:13  3`,
		`1 checkpoint.config 1:41  {"a": 1}`,
		`3 checkpoint.latest.resources[0] 2:29 u {"urn": "u", "inputs": {}}`,
		`3 checkpoint.latest.resources[1] 3:4 v {"urn": "v"}`,
		`2 checkpoint.latest.secrets_providers 3:40  {"type": "passphrase"}`,
	}, got)
}
