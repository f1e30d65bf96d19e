package main

import (
	"fmt"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/secret"
)

func bag(t *testing.T, properties map[string]any) *structpb.Struct {
	t.Helper()
	s, err := codec.Encode(properties)
	require.NoError(t, err)
	return s
}

func TestCheckReportsEveryBadField(t *testing.T) {
	news := bag(t, map[string]any{"port": 70000, "schema": secret.New("hunter2"), "size": 1})
	resp, err := new(provider).Check(t.Context(), &pulumirpc.CheckRequest{News: news})
	require.NoError(t, err)

	var properties []string
	for _, failure := range resp.GetFailures() {
		properties = append(properties, failure.GetProperty())
	}
	assert.Equal(t, []string{"password", "port", "schema", ""}, properties)
	assert.Contains(t, resp.GetFailures()[3].GetReason(), "size: ", "the key may be the password's, misspelled")
	assert.NotContains(t, fmt.Sprint(resp.GetFailures()), "hunter2")
}

func TestDiffStopsAtTheEdgeOfASecret(t *testing.T) {
	resp, err := new(provider).Diff(t.Context(), &pulumirpc.DiffRequest{
		OldInputs: bag(t, map[string]any{"port": 1, "settings": secret.New(map[string]int{"alice": 1})}),
		News:      bag(t, map[string]any{"password": secret.New("x"), "settings": secret.New(map[string]int{"bob": 1})}),
	})
	require.NoError(t, err)

	kinds := map[string]string{}
	for path, diff := range resp.GetDetailedDiff() {
		kinds[path] = diff.GetKind().String()
	}
	assert.Equal(t, map[string]string{"password": "ADD", "port": "DELETE", "settings": "UPDATE"}, kinds)
}

func TestAnEngineWithoutSecretsGetsNoPassword(t *testing.T) {
	var p provider
	_, err := p.Configure(t.Context(), &pulumirpc.ConfigureRequest{Args: bag(t, map[string]any{"domain": "example"})})
	require.NoError(t, err)

	_, err = p.Create(t.Context(), &pulumirpc.CreateRequest{Properties: bag(t, map[string]any{"password": "hunter2", "port": 1})})
	assert.ErrorIs(t, err, codec.ErrSecret)
}
