package main

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// knownSecret matches the samples' secrets: their text, and the bytes and the asset
// hash among them.
var knownSecret = regexp.MustCompile(`fake|CANARY|ZmFrZYCB|72659a8f7250|` + base64.StdEncoding.EncodeToString([]byte("CANARY")))

func inString(short string) string { return fmt.Sprintf("%q", wiretest.JSON(short)) }

// awkward holds a secret in each place where one has ever got out.
var awkward = map[string]string{
	"deep":       `{"db":{"users":[{"pw":S({"CANARY":"CANARY"})S}],"key":{@output,"value":"CANARY","secret":true}}}`,
	"unfamiliar": `{"db":[{@unfamiliar,"CANARY":"CANARY"},{@key:"CANARY"},{@secret,"plaintext":"CANARY"},{@asset,"text":S("CANARY")S}]}`,
	"embedded":   `{"db":` + inString(`S("CANARY-embedded")S`) + `,"copy":"CANARY-embedded",` + inString(`S("CANARY")S`) + `:1e20}`,
	"copies": `{"pass":S("CANARY-long")S,"db":{"CANARY-long":1e20,"url":"a://CANARY-long@h","a":{@asset,"text":"CANARY-long"},
		"r":{@ref,"urn":"u","id":"CANARY-long"},"o":{@output,"dependencies":["CANARY-long"]},"b":{@bytes,"value":"Q0FOQVJZLWxvbmf/"}}}`,
	"extra field":       `{"db":[{@asset,"path":"p","assets":S("CANARY")S},{@output,"value":1,"x":S("CANARY")S}]}`,
	"beside ciphertext": `{"db":{@secret,"ciphertext":"v1:a:b","x":{@secret,"plaintext":"\"CANARY-long\""}}}`,
	"reference":         `{"name":"CANARY-name","outputs":{"db":S({"CANARY":S("CANARY")S})S,"CANARY-name":S("CANARY-name")S},"secretOutputNames":[]}`,
	"all secret":        `{"name":"n","outputs":S({"CANARY":S({})S})S,"secretOutputNames":[]}`,
	"escaped copies":    `{"key":S("a\n\"CANARY&")S,"db":["{\"k\":\"a\\n\\\"CANARY&\"}","a\\n\\\"CANARY\\u0026","?k=a%0A%22CANARY%26"]}`,
	"asset copy":        `{"a":S({@asset,"text":"CANARY-text","hash":"CANARY-hash"})S,"db":{@asset,"text":"CANARY-text","hash":"CANARY-hash"}}`,
	"pasted config":     `{"config":{"p:a":"CANARY","p:b":"{\"pw\":\"CANARY-inner\"}"},"configSecretKeys":["p:a","p:b"],"db":"CANARY-inner"}`,
	"listed output":     `{"name":"n","outputs":{"db":"CANARY"},"secretOutputNames":["db"]}`,
	"listed in state": `{"version":3,"deployment":{"resources":[{"urn":"urn:pulumi:s::p::pulumi:pulumi:StackReference::db",
		"type":"pulumi:pulumi:StackReference","outputs":{"name":"n","outputs":{"db":"CANARY"},"secretOutputNames":["db"]}}]}}`,
	"like a plan":    `{"resourcePlans":S("CANARY")S}`,
	"like a preview": `{"changeSummary":{},"duration":1,"steps":S(["CANARY"])S}`,
	"config list":    `{"p:a":{"value":"CANARY","secret":true},"p:b":{"value":"[\"CANARY\"]","objectValue":["CANARY"],"secret":true}}`,
	"import file":    `{"resources":[{"type":"a:b:C","name":"db","inputs":{"a":{@secret,"plaintext":"\"CANARY-long\""}},"id":"CANARY-long"}]}`,
	"broken":         `{"db":S("CANARY" "CANARY")S}`,
	"state": `{"version":3,"deployment":{"resources":[
		{"urn":"urn:pulumi:s::p::pulumi:pulumi:Stack::s","type":"pulumi:pulumi:Stack","outputs":{"db":"CANARY-long"}},
		{"urn":"urn:pulumi:s::p::a:b:C::CANARY-long","id":"CANARY-long","inputs":{"a":{@secret,"plaintext":"\"CANARY-long\""}}}]}}`,
	"provider settings": `
		{"method":"/pulumirpc.LanguageRuntime/Run","request":{"config":{"aws:key":"CANARY","p:n":"x"},"configSecretKeys":["aws:key"]}}
		{"method":"/pulumirpc.ResourceProvider/CheckConfig","request":{"news":{"key":"CANARY","token":"CANARY"}},"response":{"inputs":{"token":"CANARY"}}}
		{"method":"/pulumirpc.ResourceProvider/CheckConfig2","request":{"newInputs":{"token":{"CANARY":["CANARY"]}}}}
		{"method":"/pulumirpc.ResourceProvider/DiffConfig","request":{"olds":{"token":"CANARY","role":"CANARY"}}}
		{"method":"/pulumirpc.ResourceProvider/Configure","request":{"variables":{"aws:config:token":"CANARY"},"args":{"token":S("CANARY")S}}}
		{"method":"/pulumirpc.ResourceMonitor/RegisterResource","request":{"type":"pulumi:providers:aws","object":{"role":{"a":S("CANARY")S}}}}`,
}

func commandLines(file, other string) (lines [][]string) {
	for _, line := range [][]string{
		{"show", file}, {"show", file, "--full"}, {"show", file, "nowhere"}, {"show", file, "--resource", "db"}, {"show", file, "-r", "nobody"},
		{"get", file, ""}, {"get", file, "db"}, {"get", file, "secretList.x"}, {"check", file}, {"stackref", file}, {"stackref", file, other},
		{"stackref", other, file}, {"diff", file, other}, {"diff", other, file}, {"diff", file, other, "--all"}, {"redact", file}, {"redact", file, "--all"},
		{"trace", file}, {"trace", file, "-r", "c"}, {"find", file, "--text", "CANARY"}, {"find", file, "--text", "db"},
	} {
		lines = append(lines, line, append(line, "--output", "json"))
	}
	for _, form := range []string{"rpc", "state", "proto"} {
		lines = append(lines, []string{"convert", file, "--to", form}, []string{"convert", file, "db", "--to", form})
	}
	return lines
}

func sweep(t *testing.T, lines [][]string) {
	t.Helper()
	for _, line := range lines {
		got := run(nil, line...)
		assert.Empty(t, knownSecret.FindString(got.stdout+got.stderr), "pvwire %q\n%.2000s", line, got.stdout+got.stderr)
	}
}

func sampleFiles(t *testing.T) (files []string) {
	t.Helper()
	for _, folder := range []string{"state", "structs", "logs", "outputs", "plans"} {
		found, err := filepath.Glob(filepath.Join(wiretest.Root(t), "testdata", folder, "*"))
		require.NoError(t, err)
		for _, file := range found {
			// This list is no file of Pulumi's, and marks nothing.
			if !strings.HasSuffix(file, ".expected.json") {
				files = append(files, file)
			}
		}
	}
	require.Greater(t, len(files), 25)
	return files
}

func TestNoCommandPrintsASecret(t *testing.T) {
	files, dir := sampleFiles(t), t.TempDir()
	for name, short := range awkward {
		files = append(files, filepath.Join(dir, name))
		require.NoError(t, os.WriteFile(files[len(files)-1], []byte(wiretest.JSON(short)), 0o600))
	}
	other := filepath.Join(dir, "other")
	require.NoError(t, os.WriteFile(other, []byte(`{"name":"n","outputs":{"db":1},"db":"plain"}`), 0o600))
	for _, file := range files {
		before, err := os.ReadFile(file)
		require.NoError(t, err)
		sweep(t, commandLines(file, other))
		sweep(t, [][]string{{"diff", file, files[0]}})
		after, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Equal(t, before, after)
	}
	assert.Regexp(t, knownSecret, run(nil, "show", filepath.Join(dir, "deep"), "--show-secrets").stdout, "the sweep can fail")
}

// Each run derives a key, so this takes each command once, on the richest samples.
func TestNoCommandPrintsASecretThatItDecrypts(t *testing.T) {
	t.Setenv("PULUMI_CONFIG_PASSPHRASE", wiretest.Passphrase)
	samples := filepath.Join(wiretest.Root(t), "testdata")
	producer, consumer := samples+"/state/every-kind.json", samples+"/state/every-kind-consumer.json"
	sweep(t, [][]string{
		{"show", producer}, {"get", producer, "secretList[0]"}, {"check", producer}, {"stackref", consumer, producer, "-o", "json"},
		{"diff", producer, samples + "/structs/resource.pb"}, {"redact", consumer}, {"convert", producer, "--to", "rpc"},
		{"redact", samples + "/plans/encrypted.plan.json", "--secrets-from", producer},
	})

	export := strings.Replace(string(wiretest.Sample(t, "state/every-kind.json")), `"us-west-2"`, `"db://fake-hunter2@h"`, 1)
	for _, line := range [][]string{{"get", "-", "region"}, {"show", "-", "region"}, {"redact", "-"}} {
		got := run([]byte(export), line...)
		assert.NotRegexp(t, knownSecret, got.stdout+got.stderr)
		assert.Contains(t, got.stdout, "db://[secret]@h")
	}
	assert.Equal(t, "\"db://[secret]@h\"\n", run([]byte(export+strings.Repeat(" ", 4<<20)), "get", "-", "region").stdout)
}

func TestRedactedCopiesKeepTheirErrors(t *testing.T) {
	errorsIn := regexp.MustCompile(`(?m)^error .*`)
	for _, file := range sampleFiles(t) {
		before := run(nil, "check", file)
		for _, all := range []string{"--all=false", "--all"} {
			redacted := run(nil, "redact", file, all)
			require.Equal(t, 0, redacted.status, redacted.stderr)
			after := run([]byte(redacted.stdout), "check", "-")
			assert.Equal(t, before.status, after.status, "%s %s", file, all)
			assert.Equal(t, errorsIn.FindAllString(before.stdout, -1), errorsIn.FindAllString(after.stdout, -1), "%s %s", file, all)
		}
	}
}
