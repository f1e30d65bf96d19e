package engine

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// What the examples send is spelled out here as the state form, so that it owes nothing
// to the encoder. The hashes are the one thing that the engine adds.
const (
	stackURN   = "urn:pulumi:dev::producer::pulumi:pulumi:Stack::producer-dev"
	primaryURN = "urn:pulumi:dev::producer::demo:index:Database::primary"
	replicaURN = "urn:pulumi:dev::producer::demo:index:Database::replica"

	nan    = `{@float,"value":"7ff8000000000001"}`
	magic  = `{@bytes,"value":"//4="}`
	schema = `{@asset,"text":"hello","hash":"2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"}`
	blank  = `{@asset,"hash":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}`
	backup = `{@archive,"assets":{"a.txt":` + schema + `},"hash":"abe1608443363f153db85c1098d8bff5dd0feb574270b05b451d81bc2807abde"}`
)

func secretOf(text string) string { return fmt.Sprintf(`{@secret,"plaintext":%q}`, text) }

func secretString(s string) string { return secretOf(`"` + s + `"`) }

// world is what the producer's values depend on.
type world struct {
	password string
	// created is false in the first preview.
	created bool
}

// later returns a value that is unknown until the databases exist.
func (w world) later(value string) string {
	if !w.created {
		return "@unknown"
	}
	return value
}

func (w world) reference(urn, id string) string {
	if !w.created {
		id = ""
	}
	return fmt.Sprintf(`{@ref,"urn":%q,"id":%q}`, urn, id)
}

func (w world) replicaSettings() string {
	return `{"follow":` + w.later(`"db-primary.example"`) + `,"lag":` + nan + `,"magic":` + magic + `,"token":` + secretString("t0ken") + `}`
}

func (w world) replicaInputs() string {
	return `{
		"password":` + secretString(w.password) + `,
		"port":5432,
		"primary":` + w.reference(primaryURN, "db-primary") + `,
		"settings":` + w.replicaSettings() + `
	}`
}

func (w world) outputs() string {
	return `{
		"host":` + w.later(`"db-primary.example"`) + `,
		"port":5432,
		"url":` + w.later(secretString("db://admin:"+w.password+"@db-primary.example")) + `,
		"digest":` + secretString(fmt.Sprintf("%x", sha256.Sum256([]byte(w.password)))) + `,
		"replica":` + w.reference(replicaURN, "db-replica") + `,
		"stack":{@ref,"urn":"` + stackURN + `"},
		"login":{"user":"admin","password":` + secretString(w.password) + `},
		"keys":` + secretOf(`["key-one","key-two"]`) + `,
		"nested":` + secretOf(`["inner"]`) + `,
		"plain":[null,true,0.1,"é",[],{}],
		"nothing":null,
		"limits":[` + nan + `,{@float,"value":"7ff0000000000000"},{@float,"value":"fff0000000000000"}],
		"magic":` + magic + `,
		"schema":` + schema + `,
		"blank":` + blank + `,
		"backup":` + backup + `
	}`
}

func (w world) consumerOutputs() string {
	return `{"console":"https://db-primary.example","keyring":` + secretString("[key-one key-two]") + `,"upstream":` + w.outputs() + `}`
}

func assertValue(t *testing.T, short string, got codec.Value) {
	t.Helper()
	want, err := pvjson.Decode([]byte(wiretest.JSON(short)), pvjson.State)
	require.NoError(t, err)
	for _, change := range codec.Diff(want, got) {
		assert.Fail(t, "what arrived is not what was sent", "%s: %s: sent %v, got %v", change.Path, change.What, change.Old.Reveal(), change.New.Reveal())
	}
}
