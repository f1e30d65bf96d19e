package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

func TestNoCommandPrintsASecretThatNothingMarks(t *testing.T) {
	write := func(name, text string) string {
		name = filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
		return name
	}
	other, tokens := write("other", string(stateOf())), filepath.Join(wiretest.Root(t), "tool/check/testdata/unmarked-token.json")
	sweep(t, append(commandLines(tokens, other), []string{"show", tokens, "--all"}, []string{"get", tokens, "dbUrl"},
		[]string{"get", tokens, "-r", "cluster", "kubeConfigs[0].rawConfig"}, []string{"get", tokens, "-r", "cluster", "registry.password"}))

	schema := write("schema", `{"name":"a","resources":{"a:b:C":{"properties":{"pin":{"type":"string","secret":true},"code":{"type":"string","secret":true}}}}}`)
	const outputs = `{"pin":"CANARY","code":"CANARY-long"}`
	state := write("state", string(stateOf(resourceOf("pulumi:pulumi:Stack::s", `{}`, `{"db":"see CANARY-long"}`), resourceOf("a:b:C::db", `{}`, outputs))))
	log := write("log", `{"method":"/pulumirpc.ResourceProvider/Create","request":{"urn":"urn:pulumi:s::p::a:b:C::c"},"response":{"properties":`+outputs+`}}`)
	baseline := write("baseline", run(nil, "check", tokens, "-o", "json").stdout)
	for _, file := range []string{state, log} {
		assert.Contains(t, run(nil, "show", file, "--all").stdout+run(nil, "show", file).stdout, "CANARY", "the sweep can fail")
		lines := append(commandLines(file, other), []string{"show", file, "--all"}, []string{"get", file, "-r", "db", "pin"},
			[]string{"check", file, "-o", "sarif", "--baseline", baseline}, []string{"check", file, "--baseline", file},
			[]string{"check", file, "--passphrase-file", write("passphrase", "CANARY")}, []string{"check", file, "--schema", file})
		for _, line := range lines {
			sweep(t, [][]string{append(slices.Clip(line), "--schema", schema)})
		}
	}
}
