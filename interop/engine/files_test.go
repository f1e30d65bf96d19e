package engine

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret/passphrase"
)

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return data
}

// stack is a state file, with its resources by name.
type stack struct {
	resources map[string]state.Resource
	key       *passphrase.Key
}

func readStack(t *testing.T, file []byte) stack {
	t.Helper()
	s, reader := stack{resources: map[string]state.Resource{}}, state.NewReader(bytes.NewReader(file))
	for resource, err := range reader.Resources(nil) {
		require.NoError(t, err)
		s.resources[resource.URN.Name()] = resource
	}
	require.Empty(t, reader.Header().UnfamiliarFeatures())
	var err error
	s.key, err = passphrase.Unlock(wiretest.Passphrase, reader.Header().SecretsProvider.Salt)
	require.NoError(t, err)
	return s
}

func (s stack) unseal(t *testing.T, v codec.Value) codec.Value {
	t.Helper()
	v, err := pvjson.Unseal(v, s.key)
	require.NoError(t, err)
	return v
}

// plannedResource is what a saved plan says of one resource.
type plannedResource struct {
	Steps []string
	Goal  struct {
		InputDiff            struct{ Adds json.RawMessage }
		OutputDiff           struct{ Adds json.RawMessage }
		Parent               resourceref.URN
		Dependencies         []resourceref.URN
		PropertyDependencies map[string][]resourceref.URN
	}
	State json.RawMessage
}

// plan previews a project, and returns what the engine learned, secrets included.
func (s *sandbox) plan(t *testing.T, project string) map[resourceref.URN]plannedResource {
	t.Helper()
	file := s.path(project, "plan.json")
	s.deploy(t, project, "preview", "--show-secrets", "--save-plan", file)
	var plan struct {
		ResourcePlans map[resourceref.URN]plannedResource
	}
	require.NoError(t, json.Unmarshal(readFile(t, file), &plan))
	return plan.ResourcePlans
}

func decode(t *testing.T, text []byte) codec.Value {
	t.Helper()
	v, err := pvjson.Decode(text, pvjson.State)
	require.NoError(t, err)
	return v
}
