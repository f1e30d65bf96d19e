package engine

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
)

const (
	firstPassword  = "first-CANARY"
	secondPassword = "second-CANARY"
	producerName   = "organization/producer/dev"
)

// TestExamples takes three stacks through their life. Each step needs those before it.
func TestExamples(t *testing.T) {
	s := newSandbox(t)
	for _, step := range []struct {
		name string
		run  func(*testing.T, *sandbox)
	}{
		{"a preview has unknowns", previewProducer},
		{"an update saves what was sent", createProducer},
		{"a new secret updates in place", updateProducer},
		{"a stack reference delivers every output", createConsumer},
		{"the command reads the state", readWithCommand},
		{"the mock previews as the engine does", previewTourBothWays},
		{"the mock updates as the engine does", updateTourBothWays},
		{"two runs of the tour do not differ", runTourTwice},
		{"the provider reads typed config", assertProviderConfig},
		{"Construct and Call keep dependencies", assertComponentDependencies},
		{"the provider decides what a change needs", changeTour},
		{"the provider's failures reach the user", misconfigureTour},
	} {
		require.True(t, t.Run(step.name, func(t *testing.T) { step.run(t, s) }))
	}
}

func previewProducer(t *testing.T, s *sandbox) {
	s.newStack(t, "producer")
	s.pulumi(t, "producer", "config", "set", "--secret", "password", firstPassword)
	plan, sent := s.plan(t, "producer"), world{password: firstPassword}

	replica := plan[replicaURN].Goal
	assertValue(t, sent.replicaInputs(), decode(t, replica.InputDiff.Adds))
	assert.Equal(t, []resourceref.URN{primaryURN}, replica.PropertyDependencies["primary"])
	assert.Equal(t, []resourceref.URN{primaryURN}, replica.PropertyDependencies["settings"])
	assert.Empty(t, replica.PropertyDependencies["password"])
	assertValue(t, sent.outputs(), decode(t, plan[stackURN].State))
}

func createProducer(t *testing.T, s *sandbox) {
	s.deploy(t, "producer", "up", "--yes", "--skip-preview")
	assertProducer(t, s, world{firstPassword, true})
}

func updateProducer(t *testing.T, s *sandbox) {
	// NaN, bytes and an asset that has shrunk to its hash must not look like changes.
	s.deploy(t, "producer", "preview", "--expect-no-changes")

	s.pulumi(t, "producer", "config", "set", "--secret", "password", secondPassword)
	printed := s.deploy(t, "producer", "up", "--yes", "--diff")
	assert.Contains(t, string(printed), "2 updated")
	assert.NotContains(t, string(printed), "CANARY")
	sent := world{secondPassword, true}
	assertProducer(t, s, sent)

	shown, _, err := state.ReadOutputs(bytes.NewReader(s.pulumi(t, "producer", "stack", "export", "--show-secrets")))
	require.NoError(t, err)
	assertValue(t, sent.outputs(), shown)
}

func assertProducer(t *testing.T, s *sandbox, sent world) {
	t.Helper()
	file := readFile(t, s.checkpoint("producer"))
	assert.NotContains(t, string(file), "CANARY")
	saved := readStack(t, file)
	assertValue(t, sent.outputs(), saved.unseal(t, saved.resources["producer-dev"].Outputs))

	replica := saved.resources["replica"]
	assert.Equal(t, "db-replica", replica.ID)
	assertValue(t, sent.replicaInputs(), saved.unseal(t, replica.Inputs))
	echoed, _ := saved.unseal(t, replica.Outputs).Field("settings")
	assertValue(t, sent.replicaSettings(), echoed)
}

func createConsumer(t *testing.T, s *sandbox) {
	s.newStack(t, "consumer")
	s.deploy(t, "consumer", "up", "--yes", "--config", "producer="+producerName)
	file, sent := readFile(t, s.checkpoint("consumer")), world{secondPassword, true}
	assert.NotContains(t, string(file), "CANARY")
	saved := readStack(t, file)
	assertValue(t, sent.consumerOutputs(), saved.unseal(t, saved.resources["consumer-dev"].Outputs))

	reference, err := stackref.New(saved.unseal(t, saved.resources[producerName].Outputs))
	require.NoError(t, err)
	assert.Equal(t, producerName, reference.Name())
	assertValue(t, sent.outputs(), reference.Outputs())

	// Equal is blind to nesting.
	nested, err := reference.Require("nested")
	require.NoError(t, err)
	wiretest.Encodes(t, `S([S("inner")S])S`, nested)
}
