package consumers

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/fuzz"
	"github.com/pvwire/pvwire/internal/test/payloads"
)

const asProgram = "RUN_AS_PROGRAM"

func TestMain(m *testing.M) {
	// The default of 100 misses rare shapes. The command line still overrides this.
	err := flag.Set("rapid.checks", "500")
	switch {
	case err != nil:
	case os.Getenv(asProgram) != "":
		err = runProgram()
	default:
		m.Run()
	}
	if err != nil {
		log.Fatal(err)
	}
}

func TestGoReceivesWhatIsPredicted(t *testing.T) {
	p, seen := &program{}, census{}
	t.Cleanup(p.stop)
	judge := func(t require.TestingT, payload codec.Value) {
		for _, preview := range []bool{false, true} {
			seen.judge(t, stackref.Go, payload, preview, p.ask(t, payload, preview))
		}
	}
	for _, text := range payloads.EachLeaf() {
		judge(t, decode(t, text))
	}
	rapid.Check(t, func(t *rapid.T) { judge(t, decode(t, payloads.Generated().Draw(t, "payload"))) })
	rapid.Check(t, func(t *rapid.T) { judge(t, drawAnySpelling(t)) })
	seen.expect(t, "plain", "secret", "unknown", "loses an unknown", "loses an empty asset", "loses an archive with no source",
		"loses a reference with an invalid package version", "fails on a malformed envelope",
		"fails on a reference whose type has only two parts", "fails on outputs that are secret as a whole")
}

// drawAnySpelling draws outputs as state holds them, so with no output values.
func drawAnySpelling(t *rapid.T) codec.Value {
	outputs, err := codec.Decode[codec.Value](fuzz.Struct().Draw(t, "outputs"))
	require.NoError(t, err)
	outputs, err = sdk.Downgrade(outputs, sdk.Features{}.With(sdk.Secrets, sdk.References, sdk.ByteStrings, sdk.Unknowns))
	require.NoError(t, err)
	return inspect.NewMap(map[string]inspect.Node{"name": inspect.Of(codec.String("producer")), "outputs": inspect.Of(outputs)}).Value()
}

// program is the process of runProgram. It is started again after each panic.
type program struct {
	cmd     *exec.Cmd
	stdin   io.WriteCloser
	answers *json.Decoder
	stderr  bytes.Buffer
}

func (p *program) start(t require.TestingT) {
	self, err := os.Executable()
	require.NoError(t, err)
	p.cmd = exec.Command(self)
	p.stderr.Reset()
	// No PULUMI_ variable may point the SDK at an engine.
	p.cmd.Env, p.cmd.Stderr = []string{asProgram + "=true"}, &p.stderr
	p.stdin, err = p.cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := p.cmd.StdoutPipe()
	require.NoError(t, err)
	p.answers = json.NewDecoder(stdout)
	require.NoError(t, p.cmd.Start())
}

func (p *program) stop() {
	if p.cmd != nil {
		p.stdin.Close()
		_ = p.cmd.Wait() // Its standard error says why it ended.
		p.cmd = nil
	}
}

func (p *program) ask(t require.TestingT, payload codec.Value, preview bool) (a answer) {
	if p.cmd == nil {
		p.start(t)
	}
	wire, err := codec.EncodeBytes(payload, codec.Lenient())
	require.NoError(t, err)
	require.NoError(t, json.NewEncoder(p.stdin).Encode(question{wire, namesToRead(payload), preview}))
	if p.answers.Decode(&a) != nil {
		p.stop()
		require.Contains(t, p.stderr.String(), "panic: ")
		a.Error, _, _ = strings.Cut(p.stderr.String(), "\n")
		a.Panicked = true
	}
	return a
}
