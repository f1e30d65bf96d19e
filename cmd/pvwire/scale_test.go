//go:build linux

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/sig"
)

var resourceCount = flag.Int("resources", 30_000, "the number of resources in BenchmarkScale's export")

const scalePassphrase = "scale"

// exportWriter writes an encrypted export, indented as the engine indents it.
type exportWriter struct {
	*testing.B
	key    *passphrase.Key
	random *rand.Rand
}

type object = map[string]any

func (w exportWriter) hex(digits int) string { return fmt.Sprintf("%016x", w.random.Uint64())[:digits] }

func (w exportWriter) secret() object {
	ciphertext, err := w.key.Encrypt([]byte(`"` + w.hex(16) + w.hex(16) + `"`))
	require.NoError(w, err)
	return object{sig.Key: sig.Secret, "ciphertext": ciphertext}
}

type exportedResource struct {
	URN          string   `json:"urn"`
	Custom       bool     `json:"custom"`
	ID           string   `json:"id,omitempty"`
	Type         string   `json:"type"`
	Inputs       object   `json:"inputs,omitempty"`
	Outputs      object   `json:"outputs"`
	Parent       string   `json:"parent,omitempty"`
	Dependencies []string `json:"dependencies,omitempty"`
	Provider     string   `json:"provider,omitempty"`
	Created      string   `json:"created"`
}

func (w exportWriter) resource(i int) exportedResource {
	const prefix, typ, created = "urn:pulumi:prod::platform::", "aws:rds/instance:Instance", "2026-01-02T03:04:05.678901234Z"
	const stack = prefix + "pulumi:pulumi:Stack::platform-prod"
	if i == 0 {
		return exportedResource{URN: stack, Type: "pulumi:pulumi:Stack", Outputs: object{"region": "us-west-2", "token": w.secret()}, Created: created}
	}
	name := "database-" + strconv.Itoa(i)
	properties := func() object {
		return object{
			"name": name, "engine": "postgres", "size": w.random.IntN(1000), "multiAz": true, "password": w.secret(),
			"subnets": []string{"subnet-" + w.hex(16), "subnet-" + w.hex(16)},
			"tags":    object{"Name": name, "Environment": "production", "Team": "payments"},
		}
	}
	outputs := properties()
	outputs["arn"], outputs["endpoint"] = "arn:aws:rds:us-west-2:123456789012:db:"+name, name+"."+w.hex(12)+".rds.example.com:5432"
	outputs["parameters"] = []object{{"name": "max_connections", "value": "400"}, {"name": "log_statement", "value": "ddl"}}
	outputs["backup"] = object{"retentionDays": 14, "window": "03:00-04:00"}
	return exportedResource{
		prefix + typ + "::" + name, true, "db-" + w.hex(16), typ, properties(), outputs, stack,
		[]string{prefix + typ + "::database-" + strconv.Itoa(i-1)}, prefix + "pulumi:providers:aws::default::" + w.hex(16), created,
	}
}

func writeExport(b *testing.B, name string) {
	key, salt, err := passphrase.New(scalePassphrase)
	require.NoError(b, err)
	file, err := os.Create(name)
	require.NoError(b, err)
	out, w := bufio.NewWriter(file), exportWriter{b, key, rand.New(rand.NewPCG(1, 2))}
	fmt.Fprintf(out, `{"version": 3, "deployment": {"manifest": {"magic": ""},
		"secrets_providers": {"type": "passphrase", "state": {"salt": %q}}, "resources": [`, salt)
	indent := strings.Repeat(" ", 12)
	for i := range *resourceCount {
		text, err := json.MarshalIndent(w.resource(i), indent, "    ")
		require.NoError(b, err)
		fmt.Fprintf(out, "%s\n%s%s", strings.Repeat(",", min(i, 1)), indent, text)
	}
	fmt.Fprint(out, "]}}\n")
	require.NoError(b, out.Flush())
	require.NoError(b, file.Close())
}

// writeLog repeats the calls of a real run, each time with other resources and other secrets.
func writeLog(b *testing.B, name string) {
	calls := string(wiretest.Sample(b, "logs/secret-config.grpc.jsonl"))
	var log bytes.Buffer
	for run := 0; log.Len() < 100_000_000; run++ {
		n := strconv.Itoa(run)
		_, err := strings.NewReplacer("fake-", "fake-"+n+"-", ":Thing", ":Thing"+n, "id-", "id-"+n, "gen-", "gen-"+n).WriteString(&log, calls)
		require.NoError(b, err)
	}
	require.NoError(b, os.WriteFile(name, log.Bytes(), 0o600))
}

// cost is what one run of a command took.
type cost struct{ seconds, cpuSeconds, megabytes float64 }

// measure runs a command. The peak memory comes from GNU time, because a child of this
// process would start with this one's.
func measure(b *testing.B, want string, env []string, command ...string) cost {
	report := filepath.Join(b.TempDir(), "peak")
	cmd := exec.Command("time", append([]string{"--quiet", "-f", "%M", "-o", report}, command...)...)
	cmd.Env = append(os.Environ(), env...)
	start := time.Now()
	output, err := cmd.Output()
	seconds := time.Since(start).Seconds()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		err = nil // A check has found something.
	}
	require.NoError(b, err, "this benchmark needs jq and GNU time")
	require.Regexp(b, want, string(output))
	peak, err := os.ReadFile(report)
	require.NoError(b, err)
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(peak)), 64)
	require.NoError(b, err)
	return cost{seconds, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), kilobytes / 1024}
}

// BenchmarkScale runs the built command on a large export and a large log, in turns with jq.
func BenchmarkScale(b *testing.B) {
	pvwire, export, log := filepath.Join(b.TempDir(), "pvwire"), filepath.Join(b.TempDir(), "export.json"), filepath.Join(b.TempDir(), "grpc.jsonl")
	require.NoError(b, exec.Command("go", "build", "-o", pvwire, ".").Run())
	writeExport(b, export)
	writeLog(b, log)
	type peer struct{ filter, want string }
	oneOutput, methods, whole := peer{".deployment.resources[0].outputs.region", `^"us-west-2"`}, peer{".method", `^"/pulumirpc`}, peer{".", `^{"`}
	withKey := []string{"PULUMI_CONFIG_PASSPHRASE=" + scalePassphrase}
	for _, c := range []struct {
		name, want string
		jq         peer
		env, args  []string
	}{
		{"GetWithoutKey", `^"us-west-2"`, oneOutput, nil, []string{"get", export, "region"}},
		{"GetPlain", `^"us-west-2"`, oneOutput, withKey, []string{"get", export, "region"}},
		{"GetSecret", `^"[0-9a-f]{32}"`, oneOutput, withKey, []string{"get", export, "token", "--show-secrets"}},
		{"CheckWithoutKey", `info sealed`, oneOutput, nil, []string{"check", export}},
		{"CheckWithKey", `^0 errors and 0 warnings`, oneOutput, withKey, []string{"check", export}},
		{"Redact", `^{"version": 3`, whole, withKey, []string{"redact", export}},
		{"RedactAll", `^{"version": 3`, whole, withKey, []string{"redact", export, "--all"}},
		{"Diff", `^0 differences`, oneOutput, withKey, []string{"diff", export, export}},
		{"LogCheck", `in 1 file`, methods, nil, []string{"check", log}},
		{"LogShow", `^list`, whole, nil, []string{"show", log}},
		{"LogRedact", `^{"method"`, whole, nil, []string{"redact", log}},
	} {
		b.Run(c.name, func(b *testing.B) {
			file := c.args[1]
			samples := map[string][]float64{}
			for b.Loop() {
				jq := measure(b, c.jq.want, nil, "jq", "-c", c.jq.filter, file)
				own := measure(b, c.want, c.env, append([]string{pvwire}, c.args...)...)
				for unit, value := range map[string]float64{
					"s": own.seconds, "cpu-s": own.cpuSeconds, "MB": own.megabytes, "jq-s": jq.seconds, "jq-cpu-s": jq.cpuSeconds, "jq-MB": jq.megabytes,
					"times-faster": jq.seconds / own.seconds, "times-less-cpu": jq.cpuSeconds / own.cpuSeconds,
				} {
					samples[unit] = append(samples[unit], value)
				}
			}
			for unit, values := range samples {
				b.ReportMetric(slices.Sorted(slices.Values(values))[len(values)/2], unit)
			}
			info, err := os.Stat(file)
			require.NoError(b, err)
			b.ReportMetric(float64(info.Size())/1e6, "file-MB")
			b.ReportMetric(0, "ns/op")
		})
	}
}
