package main

import (
	"bytes"
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

const cliLogName, cliLogPassword = "organization+replsecret+dev-20261229T025347.log", "hunter2-long-password"

// cliHome returns a folder with the sample log and its stack's settings.
func cliHome(t *testing.T, log []byte) (folder, logName string) {
	t.Helper()
	t.Setenv("PULUMI_CONFIG_PASSPHRASE", "pp")
	folder = t.TempDir()
	logName = filepath.Join(folder, cliLogName)
	require.NoError(t, os.WriteFile(logName, log, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "Pulumi.dev.yaml"), wiretest.Sample(t, "cli/Pulumi.dev.yaml"), 0o600))
	return folder, logName
}

func TestAnEncryptedLogOpensWithItsStacksKey(t *testing.T) {
	folder, log := cliHome(t, wiretest.Sample(t, "cli/"+cliLogName))
	settings := filepath.Join(folder, "Pulumi.dev.yaml")
	assert.Regexp(t, "the log is encrypted; name its stack's .* with --secrets-from", run(nil, "show", log).stderr)
	assert.Equal(t, cliLogPassword+"\n", run(nil, "get", log, "-r", "a", "inputs.password", "--raw", "--show-secrets", "--secrets-from", settings).stdout)
	assert.Regexp(t, `secret  \[\d+\]\["pulumi.log.arg2"\].password`, run(nil, "find", folder, "--text", cliLogPassword).stdout)

	// The copy is a log that needs no key, and has the same decisions.
	for _, all := range []string{"--all=false", "--all"} {
		redacted := run(nil, "redact", log, "--secrets-from", settings, all)
		require.Zero(t, redacted.status, redacted.stderr)
		assert.Contains(t, run([]byte(redacted.stdout), "find", "-", "--text", cliLogPassword).stdout, "0 plain and 0 secret in 1 file\n")
		assert.Regexp(t, `(?m)^a +demo:index:Database +update, 3 inputs$`, run([]byte(redacted.stdout), "ls", "-").stdout)
		assert.Contains(t, run([]byte(redacted.stdout), "show", "-", "-r", "a").stdout, "secret(map{string})")
	}

	// A file of any name in the folder may have the key.
	require.NoError(t, os.Rename(settings, filepath.Join(folder, "saved.yaml")))
	assert.Contains(t, run(nil, "redact", folder, "--out", t.TempDir()).stderr, cliLogName+": redacted")

	t.Setenv("PULUMI_CONFIG_PASSPHRASE", "wrong")
	assert.Equal(t, 2, run(nil, "redact", folder, "--out", t.TempDir()).status)
	assert.Regexp(t, `"reason": ".*the log is encrypted; the passphrase is wrong`, run(nil, "find", folder, "--text", "x", "-o", "json").stdout)
}

func TestTraceGivesThePlannersDecisions(t *testing.T) {
	folder, log := cliHome(t, wiretest.Sample(t, "cli/"+cliLogName))
	trace := func(args ...string) string {
		return run(nil, append([]string{"trace", log, "--secrets-from", filepath.Join(folder, "Pulumi.dev.yaml")}, args...)...).stdout
	}
	assert.Regexp(t, `(?m)^default +demo +→ no changes\na +Database +→ update: settings$`, trace())
	assert.Regexp(t, `state → planner +Plan\n(.*\n)* +port +5432\n(.*\n)*planner → engine +Plan: update\n +~ settings +changed`, trace("-r", "a"))
	assert.NotContains(t, trace("-r", "a", "-o", "json"), cliLogPassword)
	assert.Contains(t, trace("-r", "a", "--show-secrets"), cliLogPassword)

	decision := func(step, arguments string) string {
		return `{"level":"INFO","msg":"Planner decided ` + step + ` 'urn:pulumi:s::p::a:b:C::n'` + arguments + `","v":7}` + "\n"
	}
	inputs := func(old, news string) string {
		return " (oldprops=" + loggedValue(t, old) + " inputs=" + loggedValue(t, news)
	}
	replaced := decision("to replace", inputs(`{"zone":"a","size":1}`, `{"zone":"b","size":2}`)+" replaceKeys=[zone])")
	starts := func(isPreview string) string {
		return `{"level":"INFO","msg":"*** Starting Update(preview=%v) ***","pulumi.log.arg0":` + isPreview + "}\n"
	}
	text := []byte(starts("true") + replaced + starts("false") + replaced + decision("to delete", " due to replacement"))
	assert.Equal(t, "n  C  → replace: zone\n", run(text, "trace", "-").stdout)
	assert.Regexp(t, `^urn.*\nstate.*\n.*size +1\n.*zone +"a"\nplanner.*: replace\n +replaced because of zone\n.*size.*1 → 2\n.*zone.*\nplanner.*: delete\n +due to replacement\n$`,
		run(text, "trace", "-", "-r", "n").stdout)
	assert.Contains(t, run([]byte(decision("to update", inputs(`{"a":1}`, `{"a":S(1)S}`)+")")), "trace", "-").stdout, "no input changed")
	assert.Contains(t, run([]byte(starts("true")+replaced), "trace", "-", "-r", "n").stdout, "Plan (preview): replace")
	assert.Equal(t, "n  C  → replace\n    asked for, as by --replace or pulumi state taint\n",
		run([]byte(decision("to replace", inputs(`{}`, `{}`)+" replaceKeys=[id])")), "trace", "-").stdout)
	assert.Equal(t, "n  C  → replace\n", run([]byte(decision("to replace", " (replaceKeys=%v)")), "trace", "-").stdout)
	failed := []byte(decision("to create", " (inputs="+loggedValue(t, `{"pw":S("CANARY-pass")S}`)+")") +
		`{"level":"INFO","msg":"StepExecutor worker(4): step create on urn:pulumi:s::p::a:b:C::n failed with an error: bad CANARY-pass"}` + "\n")
	assert.Equal(t, "n  C  → failed in create: bad [secret]\n", run(failed, "trace", "-").stdout)
	assert.Contains(t, run(failed, "trace", "-", "-r", "n").stdout, "error  bad [secret]\n")
	assert.Contains(t, run(wiretest.Sample(t, "cli/verbose.jsonl"), "trace", "-", "-r", "a").stdout, "port:{5432}")
	assert.Contains(t, run([]byte(`{"level":"INFO","msg":"Hello"}`+"\n"), "trace", "-").stderr, "none of the planner's decisions")
}

func TestADamagedLogIsNoAllClear(t *testing.T) {
	whole := wiretest.Sample(t, "cli/"+cliLogName)
	flipped := bytes.Clone(whole)
	flipped[len(flipped)-1] ^= 1
	for want, log := range map[string][]byte{"breaks off": whole[:len(whole)-5], "the encrypted log is damaged": flipped} {
		folder, name := cliHome(t, log)
		got := run(nil, "check", name, "--secrets-from", filepath.Join(folder, "Pulumi.dev.yaml"), "--fail-on", "info")
		assert.Contains(t, got.stderr, want)
		assert.NotZero(t, got.status)
	}
}

func loggedValue(t *testing.T, shorthand string) string {
	return base64.StdEncoding.EncodeToString(append([]byte("pulumiPv"), wiretest.Deterministic(t, wiretest.Proto(t, shorthand))...))
}

func TestADecryptedLogKeepsItsValuesAndConsoleOutput(t *testing.T) {
	line := func(pin, password string) string {
		return `{"level":"INFO","msg":"Planner decided to create 'urn:pulumi:s::p::a:b:C::n' (inputs=` +
			loggedValue(t, `{"pin":S(`+pin+`)S,"pw":S("`+password+`")S,"size":1}`) + `)","v":7}` + "\nerror: bad " + password + "\n  at main\n"
	}
	log := []byte(line("4711", "CANARY-pass"))
	assert.Equal(t, "1\n", run(log, "get", "-", "-r", "n", "size").stdout)
	assert.Equal(t, line("0", "[secret]"), run(log, "redact", "-").stdout)
	assert.Equal(t, []string{"secret-copy [1]"}, warningsOf(t, run(log, "check", "-", "-o", "json")))

	// A log that is still being written is gzip with no end.
	var unfinished bytes.Buffer
	packer := gzip.NewWriter(&unfinished)
	_, _ = packer.Write(log)
	require.NoError(t, packer.Flush())
	got := run(unfinished.Bytes(), "get", "-", "-r", "n", "size")
	assert.Equal(t, "1\n", got.stdout)
	assert.Contains(t, got.stderr, "the log breaks off")
}
