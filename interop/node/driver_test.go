package node

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
)

// request is one line to driver.js. Each operation reads only some of the fields.
type request struct {
	Op              string           `json:"op"`
	URN             resourceref.URN  `json:"urn"`
	Inputs          picture          `json:"inputs"`
	Bag             []byte           `json:"bag,omitempty"`
	Names           []string         `json:"names,omitempty"`
	Options         serializeOptions `json:"options"`
	Preview         bool             `json:"preview"`
	KeepUnknowns    bool             `json:"keepUnknowns"`
	Modules         []module         `json:"modules,omitempty"`
	ShowConstructor bool             `json:"showConstructor"`
}

type serializeOptions struct {
	KeepOutputValues  bool `json:"keepOutputValues"`
	ExcludeReferences bool `json:"excludeResourceReferencesFromDependencies"`
}

// module is registered both as a resource module and as a provider's package.
type module struct {
	Package string `json:"pkg"`
	Module  string `json:"module"`
	Version string `json:"version,omitempty"`
}

type reply struct {
	Error        string
	Bag          []byte
	Values       object
	Dependencies map[string][]resourceref.URN
}

var (
	toNode   *json.Encoder
	fromNode *json.Decoder
)

func TestMain(m *testing.M) {
	// The default of 100 misses rare shapes. The command line still overrides this.
	if err := flag.Set("rapid.checks", "500"); err != nil {
		log.Fatal(err)
	}
	if err := withNode(func() { m.Run() }); err != nil {
		log.Fatalf("%v; these tests need Node 20 and its SDK: run interop/setup", err)
	}
}

// withNode keeps one process for all tests, since the SDK is slow to load.
func withNode(run func()) error {
	if _, err := os.Stat("node_modules/@pulumi/pulumi"); err != nil {
		return err
	}
	cmd := exec.Command("node", "driver.js")
	// No PULUMI_ variable may point the SDK at an engine.
	cmd.Env, cmd.Stderr = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}, os.Stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	toNode, fromNode = json.NewEncoder(stdin), json.NewDecoder(stdout)
	run()
	if err := stdin.Close(); err != nil {
		return err
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("driver.js: %w", err)
	}
	return nil
}

// try returns Node's reply, which may be an error.
func try(t require.TestingT, req request) (r reply) {
	require.NoError(t, toNode.Encode(req))
	require.NoError(t, fromNode.Decode(&r))
	return r
}

// ask is try for a request that must succeed.
func ask(t require.TestingT, req request) reply {
	r := try(t, req)
	require.Empty(t, r.Error)
	return r
}

func encode(t require.TestingT, bag codec.Value) []byte {
	b, err := codec.EncodeBytes(bag)
	require.NoError(t, err)
	return b
}

func decode(t require.TestingT, bag []byte) codec.Value {
	v, err := codec.DecodeBytes[codec.Value](bag)
	require.NoError(t, err)
	return v
}
