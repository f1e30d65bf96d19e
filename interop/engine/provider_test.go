package engine

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
)

var (
	mainURN    = tourURN("tour:index:Group$demo:index:Database::main")
	clusterURN = tourURN("demo:index:Cluster::cluster")
	nodeURN    = tourURN("demo:index:Cluster$demo:index:Database::cluster-node")
)

func exported(t *testing.T, state map[resourceref.URN]observed, path string) codec.Value {
	t.Helper()
	v, err := state[tourURN("pulumi:pulumi:Stack::tour-dev")].Outputs.Get(wiretest.Path(t, path))
	require.NoError(t, err)
	return v
}

func assertProviderConfig(t *testing.T, s *sandbox) {
	assertValue(t, `{"domain":"example","retries":3,"debug":true,"account":"12345","logins":`+secretOf(`{"ann":"CANARY-login"}`)+`}`,
		exported(t, s.tourState(t), "results.settings"))
}

func assertComponentDependencies(t *testing.T, s *sandbox) {
	state := s.tourState(t)
	assert.Equal(t, []resourceref.URN{mainURN}, state[nodeURN].PropertyDependencies["password"])
	assert.Equal(t, []resourceref.URN{mainURN}, state[nodeURN].PropertyDependencies["port"])
	assertValue(t, `{"login":`+secretString("north@db-cluster-node.example")+`}`, exported(t, state, "results.login"))
	for result, want := range map[string][]resourceref.URN{"cluster": {nodeURN, clusterURN}, "login": {clusterURN, mainURN}} {
		var got []resourceref.URN
		require.NoError(t, exported(t, state, "dependencies."+result).Into(&got))
		assert.Equal(t, want, got, result)
	}
}

// stepsOfMain previews the tour, and returns the engine's steps for its main database and
// the provider's reasons.
func stepsOfMain(t *testing.T, s *sandbox) []string {
	t.Helper()
	return stepsOf(t, s.deploy(t, "tour", "preview", "--json", "--show-sames"), mainURN)
}

// stepsOf reads one resource's steps, each with its detailed diff, from a preview in JSON.
func stepsOf(t *testing.T, printed []byte, urn resourceref.URN) (steps []string) {
	t.Helper()
	var preview struct {
		Steps []struct {
			Op           string
			URN          resourceref.URN
			DetailedDiff map[string]struct{ Kind string }
		}
	}
	assert.NotContains(t, string(printed), "CANARY")
	require.NoError(t, json.Unmarshal(printed, &preview))
	for _, step := range preview.Steps {
		if step.URN == urn {
			steps = append(steps, step.Op)
			for _, path := range slices.Sorted(maps.Keys(step.DetailedDiff)) {
				steps = append(steps, path+" "+step.DetailedDiff[path].Kind)
			}
		}
	}
	return steps
}

func changeTour(t *testing.T, s *sandbox) {
	// The engine sends the old schema as a hash only, and a change of it would replace.
	assert.Equal(t, []string{"same"}, stepsOfMain(t, s))

	s.pulumi(t, "tour", "config", "set", "--secret", "zone", "north")
	assert.Equal(t, []string{"update", "zone update"}, stepsOfMain(t, s))

	s.pulumi(t, "tour", "config", "set", "--secret", "zone", "CANARY-south")
	assert.Equal(t, []string{"replace", "zone update-replace"}, stepsOfMain(t, s))

	s.pulumi(t, "tour", "config", "set", "--path", "ignore[0]", "zone")
	s.pulumi(t, "tour", "config", "set", "port", "1")
	assert.Equal(t, []string{"update", "port update"}, stepsOfMain(t, s))
}

func misconfigureTour(t *testing.T, s *sandbox) {
	for setting, want := range map[string]string{
		"port=70000":        "expected a whole number from 0 to 65535",
		"demo:retries=many": "expected a whole number, found a string that is not JSON",
	} {
		s.pulumi(t, "tour", "config", "set-all", "--plaintext", "port=1", "--plaintext", "demo:retries=3")
		s.pulumi(t, "tour", "config", "set-all", "--plaintext", setting)
		printed, err := s.engineCommand(t, "tour", s.withProgram("preview")...).CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(printed), want)
		assert.NotContains(t, string(printed), "CANARY")
	}
}
