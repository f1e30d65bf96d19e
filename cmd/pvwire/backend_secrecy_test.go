package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// Each file stands in turn for a stack's state, for each file of an update, and for a change to
// the stack. A bag of values does so as the stack's outputs and as the inputs of its reader.
func TestNoQuestionToABackendPrintsASecret(t *testing.T) {
	const plain = `{"db":1}`
	stackWith := func(outputs string) string {
		return `{"version":3,"deployment":{"resources":[{"urn":"urn:pulumi:s::p::pulumi:pulumi:Stack::s","type":"pulumi:pulumi:Stack","outputs":` + outputs + `},
			{"urn":"urn:pulumi:s::p::pulumi:pulumi:StackReference::r","outputs":{"name":"s","outputs":` + outputs + `}},
			{"urn":"urn:pulumi:s::p::a:b:C::db","inputs":` + outputs + `,"dependencies":["urn:pulumi:s::p::pulumi:pulumi:StackReference::r"]}]}}`
	}
	texts := map[string]string{}
	for name, short := range awkward {
		texts[name] = wiretest.JSON(short)
	}
	for _, name := range sampleFiles(t) {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		if texts[name] = string(text); strings.HasSuffix(name, ".shown.json") {
			texts[name+" as outputs"] = stackWith(run(nil, "convert", name, "--to", "state", "--show-secrets").stdout)
		}
	}
	for _, name := range []string{"copies", "escaped copies", "asset copy", "embedded", "reference"} {
		converted := run([]byte(texts[name]), "convert", "-", "--to", "state", "--show-secrets")
		texts[name+" as outputs"] = stackWith(converted.stdout)
	}
	shown := 0
	for _, text := range texts {
		folder := t.TempDir()
		files := map[string]string{"stacks/p/s.json": text, "given": text, "plain": stackWith(plain)}
		for i, checkpoint := range []string{stackWith(plain), text, stackWith(plain)} {
			files[fmt.Sprintf("history/p/s/s-%d.checkpoint.json", i)] = checkpoint
			files[fmt.Sprintf("history/p/s/s-%d.history.json", i)] = []string{`{"kind":"update"}`, text}[i%2]
		}
		for name, text := range files {
			name = filepath.Join(folder, ".pulumi", name)
			require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
			require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
		}
		given := filepath.Join(folder, ".pulumi", "given")
		for _, line := range [][]string{
			{"history", folder, "s", "--full"}, {"history", folder, "s", "db"}, {"history", folder, "s", "-r", "db", "*.*"}, {"ls", given, "--size", "--full"},
			{"stackref", folder, "--if", given}, {"stackref", folder, "--if", filepath.Join(folder, ".pulumi", "plain"), "--full"},
		} {
			sweep(t, [][]string{line, append(line, "--output", "json")})
		}
		if knownSecret.MatchString(run(nil, "history", folder, "s", "--show-secrets", "--full").stdout) {
			shown++
		}
	}
	assert.Greater(t, shown, 5, "the sweep can fail")
}
