package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/secret/passphrase"
)

const orchardPassphrase = "orchard-one"

func leakSample(name string) string { return filepath.Join("testdata", "leaks", name) }

var (
	canary    = regexp.MustCompile(`CANARY|H4sI|AEMAQQBOAEEAUgBZ|made-up|Xy7|ssw\W*u00f6|4711`)
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{12,}`)
)

// canaryIn returns a canary that stands in text, also in base64.
func canaryIn(text string) string {
	for _, run := range base64Run.FindAllString(text, -1) {
		for skip := range 4 {
			decoded, _ := base64.RawStdEncoding.DecodeString(run[skip:])
			if strings.Contains(string(decoded), "CANARY") {
				return run
			}
		}
	}
	return canary.FindString(text)
}

// warningsOf returns the rule and path of each warning or error in check's JSON.
func warningsOf(t *testing.T, got result) (warnings []string) {
	t.Helper()
	var report struct {
		Findings []struct{ Rule, Severity, Path string }
	}
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &report), got.stderr)
	for _, f := range report.Findings {
		if f.Severity != "info" {
			warnings = append(warnings, f.Rule+" "+f.Path)
		}
	}
	return warnings
}

func TestLeaksAreHiddenAndFound(t *testing.T) {
	for name, c := range map[string]struct {
		passphrase string
		// show is the arguments that make show print the leak.
		show     string
		warnings []string
	}{
		"state-in-a-callback.grpc.jsonl":            {},
		"provider-without-secrets.grpc.jsonl":       {},
		"hooks-and-environment.up.grpc.jsonl":       {},
		"hooks-and-environment.preview.grpc.jsonl":  {},
		"shown-config-list.json":                    {},
		"copy-in-a-dependency.json":                 {},
		"environment-token-in-a-message.grpc.jsonl": {},
		"id-of-a-secret-reference.json":             {},
		"copy-in-a-plans-urn.json":                  {},
		"token-after-bearer.json":                   {"", "", []string{"secret-copy copy"}},
		"token-in-a-dotenv.json":                    {"", "", []string{"secret-copy copy"}},
		"token-in-a-query.json":                     {"", "", []string{"secret-copy copy"}},
		"copy-with-yaml-escapes.json":               {"", "", []string{"secret-copy copy"}},
		"copy-folded-by-yaml.json":                  {"", "", []string{"secret-copy copy"}},
		"copy-in-utf16.json":                        {"", "", []string{"secret-copy copy"}},
		"copy-in-gzip-after-a-path.json":            {"", "", []string{"secret-copy outputs.alone", "secret-copy outputs.plainb64", "secret-copy outputs.url"}},
		"copy-in-settings.json":                     {wiretest.Passphrase, "", []string{`secret-copy config["p:url"]`}},
		"copy-in-a-url.json":                        {"", "", []string{"secret-copy url"}},
		"copy-in-json-text.json":                    {"", "", []string{"secret-copy cfg"}},
		"copy-inside-a-string.json":                 {"", "", []string{"secret-copy outputs.url"}},
		"copy-under-a-reserved-name.json":           {"", "", []string{"secret-copy outputs.x.secrets_providers.u"}},
		"copy-of-a-leaf.json":                       {"", "-r vm", []string{"secret-copy inputs.env"}},
		"secret-input-plain-output.json":            {"", "-r vm", []string{"plain-output outputs.data", "plain-output outputs.pin"}},
		"plain-provider-credential.json":            {"", "-r default", []string{"plain-credential inputs.secretKey"}},
		"copy-of-checkpoint-config.json":            {wiretest.Passphrase, "", []string{"secret-copy outputs.url"}},
		"copy-of-a-map.json":                        {orchardPassphrase, "-r setup", []string{"secret-copy inputs.connection.privateKey"}},
		"copy-of-config.json":                       {orchardPassphrase, "-r tag", []string{"secret-copy inputs.__provider"}},
		"copy-in-base64.json": {orchardPassphrase, "-r broker", []string{
			"secret-copy inputs.data.pass", "secret-copy outputs.data.pass",
			`secret-copy outputs.metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]`,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			file := leakSample(name)
			original, err := os.ReadFile(file)
			require.NoError(t, err)
			require.NotEmpty(t, canaryIn(string(original)))
			lines := [][]string{{"check", file, "-o", "json"}, {"redact", file}, append([]string{"show", file, "--full"}, strings.Fields(c.show)...)}
			if c.passphrase != "" {
				t.Setenv("PULUMI_CONFIG_PASSPHRASE", c.passphrase)
			} else {
				lines = append(lines, commandLines(file, leakSample("users-own-secure-key.json"))...)
			}
			for i, line := range lines {
				if name == "copy-of-config.json" {
					line = append(line, "--secrets-from", leakSample("copy-of-config.Pulumi.test.yaml"))
				}
				got := run(nil, line...)
				assert.Empty(t, canaryIn(got.stdout+got.stderr), line)
				if i < 3 {
					require.Equal(t, 0, got.status, got.stderr)
				}
				if i == 0 {
					assert.Equal(t, c.warnings, warningsOf(t, got))
				}
			}
		})
	}
}

func TestASecretThatCannotBeOpenedIsSaidAndStopsNothing(t *testing.T) {
	file := leakSample("one-damaged-ciphertext.json")
	assert.Regexp(t, `could not look into 2 secrets.*set PULUMI_CONFIG_PASSPHRASE`, run(nil, "get", file, "url").stderr)

	t.Setenv("PULUMI_CONFIG_PASSPHRASE", wiretest.Passphrase)
	for _, line := range [][]string{{"get", file, "url"}, {"redact", file}} {
		got := run(nil, line...)
		assert.Contains(t, got.stdout, `"pg://u:[secret]@h"`)
		assert.Regexp(t, `could not look into 1 secret.*damaged`, got.stderr)
	}

	t.Setenv("PULUMI_CONFIG_PASSPHRASE", "wrong")
	assert.Regexp(t, `could not look into 2 secrets.*passphrase is wrong`, run(nil, "get", file, "url").stderr)
	got := run(nil, "redact", file)
	assert.Equal(t, result{stderr: got.stderr, status: 2}, got)
}

func TestRedactChangesNothingElse(t *testing.T) {
	original, err := os.ReadFile(leakSample("users-own-secure-key.json"))
	require.NoError(t, err)
	export := strings.ReplaceAll(string(original), `,"`, ",\r\n\t\"") + "\r\n"
	require.Contains(t, export, "\r\n\t")
	want := regexp.MustCompile(`v1:[^"]*`).ReplaceAllString(export, passphrase.BlankSalt)
	want = regexp.MustCompile(`\{"4dab[^}]*\}`).ReplaceAllLiteralString(want, wiretest.JSON(`{@secret,"plaintext":"\"[secret]\""}`))
	assert.Equal(t, want, run([]byte(export), "redact", "-").stdout)

	const settings = `# Kept as it is.
config:
    aws:secretKey:    %s   # so is this

    app:own: {secure: "true", encryptedkey: alias/key}
    app:list:
    - secure: %s
    # secure: %s
    app:script: %s
    app:größe: "007"
`
	const ciphertext = "v1:uIouRxfMn1vEbdvz:IGJdADq+n4WNxeNTYdguzAZWqQUpVuo="
	lineEnds := strings.NewReplacer("\n", "\r\n")
	before := fmt.Sprintf(settings, "CANARY-key", ciphertext, ciphertext, "|\n        login\n\n        CANARY-key")
	after := fmt.Sprintf(settings, "'[secret]'", passphrase.BlankCiphertext, passphrase.BlankCiphertext, `"login\n\n[secret]\n"`)
	assert.Equal(t, after, run([]byte(before), "redact", "-").stdout)
	assert.Equal(t, lineEnds.Replace(after), run([]byte(lineEnds.Replace(before)), "redact", "-").stdout)
	assert.Contains(t, run([]byte(before+"---\na: CANARY-key\n"), "redact", "-").stderr, "more follows the first YAML document")
	assert.Contains(t, run([]byte("```yaml\n"+before+"```\n"), "redact", "-").stderr, "a Markdown fence at line 1")
}

func stateOf(resources ...string) []byte {
	return []byte(wiretest.JSON(`{"version":3,"deployment":{"resources":[` + strings.Join(resources, ",") + `]}}`))
}

func resourceOf(name, inputs, outputs string) string {
	typ, _, _ := strings.Cut(name, "::")
	return `{"urn":"urn:pulumi:s::p::` + name + `","type":"` + typ + `","inputs":` + inputs + `,"outputs":` + outputs + `}`
}

func shown(value string) string { return `{@secret,"plaintext":` + strconv.Quote(value) + `}` }

func TestCheckTellsLeaksFromHealthyValues(t *testing.T) {
	pem := "-----BEGIN EC PRIVATE KEY-----\n" + strings.Repeat("CANARY", 10) + "\n-----END EC PRIVATE KEY-----\n"
	call := func(method, rest string) []byte {
		return []byte(wiretest.JSON(`{"method":"/pulumirpc.ResourceProvider/` + method + `",` + rest + "}\n"))
	}
	for name, c := range map[string]struct {
		file     []byte
		warnings []string
	}{
		"a region in a secret map": {stateOf(resourceOf("a:b:C::r", `{"db":`+shown(`{"region":"us-west-2"}`)+`}`, `{"region":"us-west-2"}`)), nil},
		"a secret that is a word":  {stateOf(resourceOf("a:b:C::r", `{"user":`+shown(`"postgres"`)+`}`, `{"url":"postgres://h"}`)), nil},
		"an output left empty":     {stateOf(resourceOf("a:b:C::r", `{"a":`+shown(`"x"`)+`,"b":`+shown(`"x"`)+`}`, `{"a":"","b":null}`)), nil},
		"a provider's switches": {
			stateOf(resourceOf("pulumi:providers:aws::p", `{"skipToken":"true","tokenUrl":"u","credentials":"~/.aws/credentials"}`, `{}`)), nil,
		},
		"a key's first line": {stateOf(resourceOf("a:b:C::r", `{"help":"It starts with -----BEGIN RSA PRIVATE KEY----- and goes on for some lines."}`, `{}`)), nil},
		"a marked key":       {stateOf(resourceOf("a:b:C::r", `{"key":`+shown(strconv.Quote(pem))+`}`, `{}`)), nil},
		"a plain key": {
			stateOf(resourceOf("a:b:C::r", `{"key":`+strconv.Quote(pem)+`}`, `{"data":"`+base64.StdEncoding.EncodeToString([]byte(pem))+`"}`)),
			[]string{"private-key inputs.key", "private-key outputs.data"},
		},
		"a credential in JSON text": {
			stateOf(resourceOf("pulumi:providers:a::p", `{"auth":"{\"clientSecret\":\"CANARY\"}"}`, `{}`)), []string{"plain-credential inputs.auth"},
		},
		"a sealed input": {
			stateOf(resourceOf("a:b:C::r", `{"db":{"pin":{@secret,"ciphertext":"[secret]"}}}`, `{"db":{"pin":4711}}`)), []string{"plain-output outputs.db.pin"},
		},
		"a copy outside the properties": {
			stateOf(`{"urn":"urn:pulumi:s::p::a:b:C::user-CANARY-pass","inputs":{"pw":` + shown(`"CANARY-pass"`) + `},"initErrors":["bad CANARY-pass"]}`),
			[]string{"secret-copy urn", "secret-copy initErrors[0]"},
		},
		"a copy as a number": {stateOf(resourceOf("a:b:C::r", `{"a":`+shown(`"471147114711"`)+`}`, `{"b":471147114711}`)), []string{"secret-copy outputs.b"}},
		"a provider's reply": {
			call("Create", `"request":{"properties":{"pw":S("CANARY-pass")S}},"response":{"properties":{"pw":"CANARY-pass","url":"a:CANARY-pass"}}`),
			[]string{"secret-copy [0].response.properties.url"},
		},
	} {
		assert.Equal(t, c.warnings, warningsOf(t, run(c.file, "check", "-", "-o", "json")), name)
		assert.Empty(t, canaryIn(run(c.file, "redact", "-").stdout), name)
	}
}

func TestAValueInASecretPlaceIsHiddenThereOnly(t *testing.T) {
	file := stateOf(
		resourceOf("a:b:C::r", `{"pin":`+shown(`1`)+`,"on":`+shown(`true`)+`}`, `{"pin":4711,"on":true}`),
		resourceOf("a:b:C::other", `{}`, `{"size":4711,"pin":5,"large":true}`),
	)
	assert.Equal(t, "\"[secret]\"\n", run(file, "get", "-", "-r", "r", "outputs.pin").stdout)
	assert.Equal(t, "\"[secret]\"\n", run(append(file, strings.Repeat(" ", 4<<20)...), "get", "-", "-r", "r", "outputs.pin").stdout)
	assert.JSONEq(t, `{"pin":"[secret]","on":"[secret]"}`, run(file, "get", "-", "-r", "r", "outputs").stdout)
	redacted := run(file, "redact", "-").stdout
	assert.Contains(t, redacted, `"outputs":{"pin":0,"on":false}`)
	assert.Contains(t, redacted, `"outputs":{"size":4711,"pin":5,"large":true}`)
}

func TestSecretsThatComeByADetourAreHidden(t *testing.T) {
	call := func(method, rest string) string { return `{"method":"/pulumirpc.` + method + `",` + rest + "}\n" }
	const urn = `"urn":"urn:pulumi:s::p::a:b:C::n"`
	registration := call("ResourceMonitor/RegisterResource",
		`"request":{"type":"a:b:C","name":"n","object":{"map":S({"CANARY1":1})S,"list":["x",S("CANARY2")S]},"additionalSecretOutputs":["made"]}`)
	for name, file := range map[string]string{
		"a pasted environment": `{"pwd":"/","env":["A=CANARY"]}`,
		"config in an environment": call("LanguageRuntime/RunPlugin", `"request":{"env":["PULUMI_CONFIG={\"p:a\":\"CANARY-config\"}","PULUMI_CONFIG_SECRET_KEYS=[\"p:a\"]"]}`) +
			call("Engine/Log", `"request":{"message":"CANARY-config"}`),
		"a key in a diff": call("ResourceProvider/Diff",
			`"request":{`+urn+`,"news":{"map":{"CANARY1":1}}},"response":{"diffs":["map.CANARY1"],"detailedDiff":{"map.CANARY1":{}}}`) + registration,
		"a reordered list, and no reply": registration +
			call("ResourceProvider/Create", `"request":{`+urn+`},"response":{"properties":{"list":["CANARY2","x"],"made":"CANARY3"}}`),
		"a secret in base64 without padding": `{"a":S("Q0FOQVJZLTEyMzQ")S,"b":"CANARY-1234"}`,
		"a secret that is escaped":           `{"a":S("CANARY%26pw")S,"b":"CANARY&pw"}`,
		"a short secret in a list that was reordered": call("ResourceProvider/Create",
			`"request":{`+urn+`,"properties":{"env":[{"v":"x"},{"v":S("CANARY")S}],"pins":[1,S(4711)S]}},"response":{"properties":{"env":[{"v":"CANARY"},{"v":"x"}],"pins":[4711,1]}}`),
		"a key in a failure":         call("ResourceProvider/Check", `"request":{`+urn+`,"news":{"map":{"CANARY1":1}}},"response":{"failures":[{"property":"map.CANARY1"}]}`) + registration,
		"a key in a provider's diff": call("ResourceProvider/DiffConfig", `"request":{"news":{"h":S({"CANARY":1})S}},"response":{"detailedDiff":{"h.CANARY":{}}}`),
		"a key in a step": `{"sequence":1,"timestamp":1,"resourcePreEvent":{"metadata":{` + urn +
			`,"new":{"inputs":{"map":{@secret,"ciphertext":"[secret]"}}},"detailedDiff":{"map.CANARY":{}}}}}`,
		"a key in a preview": `{"steps":[{"op":"update",` + urn + `,"newState":{"inputs":{"map":"[secret]"}},"detailedDiff":{"map.CANARY":{}}}]}`,
		"a provider's secret output": call("ResourceProvider/Configure", `"request":{"args":{"pin":"CANARY"}}`) +
			call("ResourceMonitor/RegisterResource", `"request":{"type":"pulumi:providers:a","name":"n","object":{"pin":"CANARY"},"additionalSecretOutputs":["pin"]}`),
		"one setting":         `{"value":"CANARY","secret":true}`,
		"a stack's history":   `[{"kind":"update","config":{"p:a":{"value":"CANARY1","secret":true},"aws:secretKey":{"value":"CANARY2","secret":false}}}]`,
		"a backend's history": `{"kind":"update","config":{"aws:secretKey":"/kCANARY/a","p:db":{"password":4711},"p:credentials":{"pass":"CANARY"}}}`,
		"a pasted request":    `{"variables":{"aws:config:secretKey":"CANARY"},"args":{"secretKey":"CANARY"}}`,
		"an import file":      `{"resources":[{"type":"a:b:C","name":"n"}],"providerInputs":{"p":{"secretKey":"CANARY"}}}`,
		"a pasted list of resources": `[{` + urn + `,"inputs":{"a":S("CANARY1")S},"outputs":{"a":"CANARY1","b":"CANARY2"},"additionalSecretOutputs":["b"]},` +
			resourceOf("pulumi:providers:aws::p", `{"token":"CANARY3"}`, `{}`) + `]`,
		"settings in YAML": "environment:\n  values:\n    a:\n      fn::secret: CANARY-esc\n    apiToken: CANARY\n" +
			"config:\n  p:url: db://CANARY-esc\n  p:password: 4711\n  # p:oldPassword: CANARY\n  p:db:\n    password: 4711\n",
	} {
		for _, line := range [][]string{{"redact", "-"}, {"redact", "-", "--all"}, {"show", "-", "--full"}} {
			got := run([]byte(wiretest.JSON(file)), line...)
			require.Equal(t, 0, got.status, got.stderr)
			assert.Empty(t, canaryIn(got.stdout+got.stderr), "%s: %s", name, line)
		}
	}
}

func TestRedactAllKeepsAURNOnlyWhereOneBelongs(t *testing.T) {
	const urn = "urn:pulumi:s::p::a:b:C::n"
	got := run(stateOf(`{"urn":"`+urn+`","initErrors":["`+urn+`: CANARY"],"propertyDependencies":{"a":["`+urn+`"]}}`), "redact", "-", "--all").stdout
	assert.Contains(t, got, `{"urn":"`+urn+`","initErrors":["text-1"],"propertyDependencies":{"a":["`+urn+`"]}}`)
	got = run([]byte(`{"method":"/pulumirpc.LanguageRuntime/Run","response":{"error":"`+urn+`: CANARY"}}`), "redact", "-", "--all").stdout
	assert.Contains(t, got, `{"error":"text-1"}`)
}

func TestARedactedReferenceKeepsWhatAnSDKFailsOn(t *testing.T) {
	for _, ref := range []string{`"urn":"urn:pulumi:s::p::my:CANARY::n"`, `"urn":"urn:pulumi:s::p::a:b:C::n","packageVersion":"CANARY"`} {
		file := stateOf(resourceOf("pulumi:pulumi:Stack::p-s", `{}`, `{"a":`+shown(wiretest.JSON(`{@ref,`+ref+`}`))+`}`))
		for _, line := range [][]string{{"redact", "-"}, {"redact", "-", "--all"}} {
			redacted := run(file, line...).stdout
			assert.Empty(t, canaryIn(redacted))
			assert.Equal(t, []string{"unreadable-output outputs.a"}, warningsOf(t, run([]byte(redacted), "check", "-", "-o", "json")), ref)
		}
	}
}

func TestAMissingKeyNamesNoKeysOfAMapInASecretPlace(t *testing.T) {
	got := run(stateOf(resourceOf("a:b:C::r", `{"m":`+shown(`{}`)+`}`, `{"m":{"CANARY":1}}`)), "get", "-", "-r", "r", "outputs.m.nope")
	assert.Equal(t, "pvwire: standard input: outputs.m.nope: there is no such key\n", got.stderr)
}

func TestAnOutputThatTheProducerHasMadeSecretIsHiddenInTheConsumerToo(t *testing.T) {
	producer := filepath.Join(t.TempDir(), "producer.json")
	require.NoError(t, os.WriteFile(producer, stateOf(resourceOf("pulumi:pulumi:Stack::p-s", `{}`, `{"pw":`+shown(`"new"`)+`}`)), 0o600))
	consumer := stateOf(resourceOf("pulumi:pulumi:StackReference::n", `{"name":"o/p/s"}`, `{"name":"o/p/s","outputs":{"pw":"CANARY"}}`))
	got := run(consumer, "stackref", "-", producer, "-o", "json")
	assert.Contains(t, got.stdout, `"producer": "stale"`)
	assert.Empty(t, canaryIn(got.stdout))
}

func TestCheckFindsOneFilesSecretInAnother(t *testing.T) {
	plain := saved(t, string(stateOf(resourceOf("a:b:C::r", `{"engine":"postgres"}`, `{"url":"db://u:CANARY-pass@h"}`))))
	marked := saved(t, string(stateOf(resourceOf("a:b:C::r", `{"pw":`+shown(`"CANARY-pass"`)+`,"user":`+shown(`"postgres"`)+`}`, `{}`))))
	other := saved(t, `{}`)
	// An ordinary word counts only if the user says that the secrets belong to the file.
	assert.Equal(t, []string{"secret-copy outputs.url"}, warningsOf(t, run(nil, "check", "-o", "json", plain, marked)))
	assert.Equal(t, []string{"secret-copy inputs.engine", "secret-copy outputs.url"},
		warningsOf(t, run(nil, "check", "-o", "json", plain, "--secrets-from", marked, "--secrets-from", other)))
}

func TestSecretsFromAFileThatCannotBeUsedAreNoAllClear(t *testing.T) {
	plain, settings := saved(t, `{"a":1}`), filepath.Join(wiretest.Root(t), "testdata", "state", "nested-secret-producer.json")
	absent := plain + ".absent"
	for from, said := range map[string]string{absent: "1 file not read", saved(t, `{"a":`): "1 file not read", settings: "secrets sealed"} {
		got := run(nil, "check", plain, "--secrets-from", from)
		assert.Zero(t, got.status)
		assert.Contains(t, got.stdout, said)
		assert.Contains(t, got.stderr, "warning: ")
		assert.Equal(t, 1, run(nil, "check", plain, "--secrets-from", from, "--fail-on", "info").status)
	}
	assert.Contains(t, run(nil, "redact", plain, "--secrets-from", absent).stderr, "warning: --secrets-from "+absent)
	t.Setenv("PULUMI_CONFIG_PASSPHRASE", "wrong")
	got := run(nil, "redact", plain, "--secrets-from", settings)
	assert.Equal(t, result{stderr: got.stderr, status: 2}, got)
	assert.Contains(t, got.stderr, "nested-secret-producer.json: the passphrase is wrong")
}

func TestTheSecretsOfARedactedCopyAreNotCalledEqual(t *testing.T) {
	log := []byte(wiretest.JSON(`{"method":"/pulumirpc.ResourceProvider/Diff","request":{"urn":"urn:pulumi:s::p::a:b:C::n",` +
		`"oldInputs":{"pw":S("one")S},"olds":{"pw":S("one")S},"news":{"pw":S("two")S}},"response":{"changes":"DIFF_SOME","diffs":["pw"]}}`))
	assert.Contains(t, run([]byte(run(log, "redact", "-", "--all").stdout), "trace", "-", "-r", "n").stdout, "the input changed")
	redacted := saved(t, run(log, "redact", "-").stdout)
	assert.Contains(t, run(nil, "trace", redacted, "-r", "n").stdout, "the secret cannot be compared")
	assert.Contains(t, run(nil, "diff", redacted, redacted).stdout, "which is a redacted copy")
}

func TestRedactedSettingsAreNotBlamedOnThePassphrase(t *testing.T) {
	t.Setenv("PULUMI_CONFIG_PASSPHRASE", wiretest.Passphrase)
	redacted := "encryptionsalt: " + passphrase.BlankSalt + "\nconfig:\n  p:a:\n    secure: " + passphrase.BlankCiphertext + "\n"
	got := run([]byte(redacted), "check", "-")
	assert.Equal(t, 0, got.status, got.stderr)
	assert.Contains(t, got.stdout, "this is a redacted copy")
}
