//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/sig"
)

// writeBackend writes stacks that each read the three before them. Each has as many outputs
// and other resources as size says. With a passphrase, each has its own salt and a secret output.
func writeBackend(tb testing.TB, stacks, size int, phrase string) (folder string, salts []string) {
	tb.Helper()
	folder = tb.TempDir()
	for i := range stacks {
		var key *passphrase.Key
		deployment := object{}
		if phrase != "" {
			var salt string
			var err error
			key, salt, err = passphrase.New(phrase)
			require.NoError(tb, err)
			deployment["secrets_providers"], salts = object{"type": "passphrase", "state": object{"salt": salt}}, append(salts, salt)
		}
		outputsOf := func(stack int) object {
			outputs := object{}
			for j := range size {
				outputs[fmt.Sprint("subnet", j)] = object{"id": fmt.Sprintf("subnet-%08x%08x", stack, j), "zones": []string{"north", "south"}}
			}
			if key != nil {
				ciphertext, err := key.Encrypt(fmt.Appendf(nil, `"password-of-%d"`, stack))
				require.NoError(tb, err)
				outputs["password"] = object{sig.Key: sig.Secret, "ciphertext": ciphertext}
			}
			return outputs
		}
		var resources []exportedResource
		add := func(typ, name string, outputs object) {
			resources = append(resources, exportedResource{URN: fmt.Sprintf("urn:pulumi:prod::p%d::%s::%s", i, typ, name), Type: typ, Outputs: outputs})
		}
		add("pulumi:pulumi:Stack", "root", outputsOf(i))
		for producer := max(i-3, 0); producer < i; producer++ {
			name := fmt.Sprintf("organization/p%d/prod", producer)
			add("pulumi:pulumi:StackReference", name, object{"name": name, "outputs": outputsOf(producer)})
		}
		for j := range size {
			add("aws:s3/bucket:Bucket", fmt.Sprint("bucket", j), object{"arn": fmt.Sprintf("arn:aws:s3:::bucket-%d-%d", i, j), "tags": object{"team": "payments"}})
		}
		deployment["resources"] = resources
		text, err := json.MarshalIndent(object{"version": 3, "checkpoint": object{"latest": deployment}}, "", "    ")
		require.NoError(tb, err)
		project := filepath.Join(folder, ".pulumi", "stacks", fmt.Sprint("p", i))
		require.NoError(tb, os.MkdirAll(project, 0o700))
		require.NoError(tb, os.WriteFile(filepath.Join(project, "prod.json"), text, 0o600))
	}
	return folder, salts
}

// writeHistory writes a stack of 500 outputs and 500 resources, with updates that each change another resource.
func writeHistory(tb testing.TB, updates int) (folder string) {
	tb.Helper()
	folder, _ = writeBackend(tb, 1, 500, "")
	checkpoint, err := os.ReadFile(filepath.Join(folder, ".pulumi", "stacks", "p0", "prod.json"))
	require.NoError(tb, err)
	history := filepath.Join(folder, ".pulumi", "history", "p0", "prod")
	require.NoError(tb, os.MkdirAll(history, 0o700))
	for i := range updates {
		checkpoint = bytes.Replace(checkpoint, fmt.Appendf(nil, `-0-%d"`, i%500), fmt.Appendf(nil, `-%d-0-%d"`, i, i%500), 1)
		name := filepath.Join(history, fmt.Sprint("prod-", i))
		require.NoError(tb, os.WriteFile(name+".checkpoint.json", checkpoint, 0o600))
		require.NoError(tb, os.WriteFile(name+".history.json", []byte(`{"kind":"update","result":"succeeded"}`), 0o600))
	}
	return folder
}

func TestABackendNeedsFewOpenFiles(t *testing.T) {
	folder, _ := writeBackend(t, 100, 1, "")
	printed, err := exec.Command("sh", "-c", `ulimit -n 32 && exec pvwire stackref "$0"`, folder).CombinedOutput()
	require.NoError(t, err, "%s", printed)
	assert.Equal(t, "294 references in 100 stacks: 294 up to date.\n", string(printed))
}

func ownCPUTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkBackend runs the built command on a thousand plain stacks, on a thousand updates of
// one stack, and on forty encrypted stacks in turns with deriving their keys.
func BenchmarkBackend(b *testing.B) {
	pvwire := filepath.Join(b.TempDir(), "pvwire")
	require.NoError(b, exec.Command("go", "build", "-o", pvwire, ".").Run())
	b.Run("Plain", func(b *testing.B) {
		folder, _ := writeBackend(b, 1000, 50, "")
		for b.Loop() {
			took := measure(b, `^2994 references in 1000 stacks: 2994 up to date`, nil, "sh", "-c", `ulimit -n 128 && exec "$0" stackref "$1"`, pvwire, folder)
			b.ReportMetric(took.megabytes, "MB")
			b.ReportMetric(took.cpuSeconds, "cpu-s")
		}
	})
	b.Run("History", func(b *testing.B) {
		short, long := writeHistory(b, 2), writeHistory(b, 1000)
		for b.Loop() {
			two, thousand := measure(b, `#2 `, nil, pvwire, "history", short, "prod"), measure(b, `#1000 `, nil, pvwire, "history", long, "prod")
			b.ReportMetric(two.megabytes, "MB-for-2")
			b.ReportMetric(thousand.megabytes, "MB-for-1000")
			b.ReportMetric(thousand.cpuSeconds, "cpu-s")
		}
	})
	b.Run("Encrypted", func(b *testing.B) {
		folder, salts := writeBackend(b, 40, 50, scalePassphrase)
		for b.Loop() {
			before := ownCPUTime(b)
			for _, salt := range salts {
				_, err := passphrase.Unlock(scalePassphrase, salt)
				require.NoError(b, err)
			}
			deriving := ownCPUTime(b) - before
			took := measure(b, `: 114 up to date`, []string{"PULUMI_CONFIG_PASSPHRASE=" + scalePassphrase}, pvwire, "stackref", folder)
			b.ReportMetric(took.cpuSeconds/deriving.Seconds(), "times-deriving")
			b.ReportMetric(took.cpuSeconds/took.seconds, "cores")
		}
	})
}
