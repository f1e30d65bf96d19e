package consumers

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/internal/test/payloads"
)

var (
	python   = flag.String("python", "", "draw new payloads, and record them with this Python, which can import pulumi")
	recorded = flag.Int("payloads", 400, "the number of payloads to draw for -python")
)

const recordFile = "testdata/python.jsonl"

// recording is a line of the record, after the first.
type recording struct {
	Payload json.RawMessage `json:"payload"`
	Names   []string        `json:"names"`
	Update  answer          `json:"update"`
	Preview answer          `json:"preview"`
}

func TestPythonReceivesWhatIsPredicted(t *testing.T) {
	if *python != "" {
		record(t)
	}
	text, err := os.ReadFile(recordFile)
	require.NoError(t, err)
	lines := json.NewDecoder(bytes.NewReader(text))
	var header struct{ SDK string }
	require.NoError(t, lines.Decode(&header))
	page, err := os.ReadFile("../../docs/stack-references.md")
	require.NoError(t, err)
	assert.True(t, bytes.Contains(page, []byte("| Python | "+header.SDK+" |")), "the docs name another version than %s", header.SDK)

	seen, distinct := census{}, map[string]bool{}
	for lines.More() {
		var r recording
		require.NoError(t, lines.Decode(&r))
		payload := decode(t, string(r.Payload))
		seen.judge(t, stackref.Python, payload, false, r.Update)
		seen.judge(t, stackref.Python, payload, true, r.Preview)
		distinct[string(r.Payload)] = true
	}
	assert.GreaterOrEqual(t, len(distinct), len(payloads.EachLeaf())+300)
	seen.expect(t, "plain", "secret", "unknown", "loses an unknown", "fails on a byte string", "fails on an empty asset",
		"fails on an archive with no source", "fails on a reference with an invalid URN", "fails on a reference with an invalid package version")
}

func record(t *testing.T) {
	all := payloads.EachLeaf()
	for seed, wanted := 0, len(all)+*recorded; len(all) < wanted; seed++ {
		if text := payloads.Generated().Example(seed); !slices.Contains(all, text) {
			all = append(all, text)
		}
	}
	file := bytes.NewBufferString("{}\n")
	for _, text := range all {
		require.NoError(t, json.NewEncoder(file).Encode(recording{Payload: []byte(text), Names: namesToRead(decode(t, text))}))
	}
	require.NoError(t, os.WriteFile(recordFile, file.Bytes(), 0o600))
	printed, err := exec.CommandContext(t.Context(), *python, "record.py", recordFile).CombinedOutput()
	require.NoError(t, err, "%s", printed)
}
