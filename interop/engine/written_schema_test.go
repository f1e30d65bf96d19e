package engine

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	pulumischema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	pvschema "github.com/pvwire/pvwire/codec/schema"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/inputtypes"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

// Each @ts-expect-error fails the compilation if the line after it is accepted.
const userOfTheSDKs = `import * as pulumi from "@pulumi/pulumi";
import * as demo from "./demo";
import * as zoo from "./zoo";

// The generator is newer than the last SDK for Node 20, which lacks this one function.
declare module "@pulumi/pulumi/runtime" {
    export function existsResource(type: string, ...rest: unknown[]): pulumi.Output<boolean>;
}

const main = new demo.Database("main", { password: "p", tier: demo.Tier.Paid, schema: new pulumi.asset.StringAsset("") });
const port: pulumi.Output<number> = main.port;
new demo.Database("copy", { password: "p", port, primary: main, clients: ["web"] }, { provider: new demo.Provider("p", { retries: 3 }) });
const login = new demo.Cluster("cluster", { password: "p" }).login({ user: "ann" }).login;
const digest: Promise<demo.DigestResult> = demo.digest({ text: "t" });
// @ts-expect-error
new demo.Database("no password", {});
// @ts-expect-error
new demo.Database("no such tier", { password: "p", tier: "gold" });

new zoo.Pen("pen", { animal: { kind: "bird", wings: 2 }, keepers: zoo.Keepers.Pair, pens: [{ pens: [] }], size: "large", source: { git: { url: "u" } } });
// @ts-expect-error
new zoo.Pen("no such size", { size: true });
`

func TestPulumiAcceptsWrittenSchemas(t *testing.T) {
	s := newEmptySandbox(t)
	s.build(t, "pulumi-resource-demo", filepath.Join(wiretest.Root(t), "interop", "examples", "provider"))
	demo := s.pulumi(t, "", "package", "get-schema", s.path("bin", "pulumi-resource-demo"))
	for _, want := range []string{`"default": 5432`, `"description": "The TCP port to listen on."`, `"willReplaceOnChanges": true`} {
		assert.Contains(t, string(demo), want)
	}
	for name, text := range map[string][]byte{"demo": demo, "zoo": zooSchema(t)} {
		require.NoError(t, os.WriteFile(s.path(name+".json"), text, 0o600))
		printed, err := s.engineCommand(t, "", "schema", "check", name+".json").CombinedOutput()
		require.NoError(t, err, "%s", printed)
		assert.Empty(t, string(printed), "it has warnings")
		writeTypeScriptSDK(t, s.path("sdks", name), text)
	}
	modules := filepath.Join(wiretest.Root(t), "interop", "node", "node_modules")
	require.DirExists(t, filepath.Join(modules, "typescript"), "TypeScript is missing: run interop/setup")
	require.NoError(t, os.Symlink(modules, s.path("sdks", "node_modules")))
	require.NoError(t, os.WriteFile(s.path("sdks", "user.ts"), []byte(userOfTheSDKs), 0o600))
	compile := exec.CommandContext(t.Context(), "node", filepath.Join(modules, "typescript", "bin", "tsc"),
		"--strict", "--noEmit", "--skipLibCheck", "--target", "es2022", "--module", "node16", "user.ts")
	compile.Dir = s.path("sdks")
	succeed(t, compile)
}

func writeTypeScriptSDK(t *testing.T, dir string, text []byte) {
	t.Helper()
	var spec pulumischema.PackageSpec
	require.NoError(t, json.Unmarshal(text, &spec))
	pkg, diagnostics, err := pulumischema.BindSpec(spec, pulumischema.NewNullLoader(), pulumischema.ValidationOptions{})
	require.NoError(t, err)
	require.Empty(t, diagnostics)
	files, err := nodejs.GeneratePackage("test", pkg, nil, nil, false, nil)
	require.NoError(t, err)
	for name, contents := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), contents, 0o600))
	}
}

type (
	animal interface{ feed() }
	bird   struct {
		Kind  string `pulumi:"kind"`
		Wings int    `pulumi:"wings"`
	}
	fish struct {
		Kind  string `pulumi:"kind"`
		Salty bool   `pulumi:"salty" deprecated:"All are."`
	}
	keepers int
	penSize struct{ text string }
	subPen  struct {
		Pens []subPen `pulumi:"pens"`
	}
)

func (keepers) EnumValues() []keepers { return []keepers{1, 2} }

func (keepers) SchemaType() pvschema.Type {
	return pvschema.Type{Values: map[any]pvschema.EnumValue{keepers(2): {Name: "Pair", Description: "Two keepers."}}}
}

func (s penSize) MarshalProperty() (any, error) { return s.text, nil }
func (penSize) SchemaType() pvschema.Type       { return pvschema.Type{Becomes: []any{0, ""}} }

// zooSchema has the kinds of type that the example provider lacks.
func zooSchema(t *testing.T) []byte {
	t.Helper()
	type gate struct {
		Pen *resourceref.Ref `pulumi:"pen" provider:"type=index:Pen"`
	}
	type pen struct {
		Animal    animal                             `pulumi:"animal"`
		Keepers   keepers                            `pulumi:"keepers"`
		Pens      []subPen                           `pulumi:"pens"`
		Size      *penSize                           `pulumi:"size"`
		Source    *inputtypes.Source                 `pulumi:"source"`
		Opened    time.Time                          `pulumi:"opened,omitzero"`
		Plans     *asset.Archive                     `pulumi:"plans"`
		Neighbors map[string][]resourceref.Ref       `pulumi:"neighbors" provider:"type=index:Pen"`
		Next      []resourceref.Ref                  `pulumi:"next" provider:"type=index:Pen"`
		Exit      *resourceref.Ref                   `pulumi:"exit" provider:"type=index:Gate"`
		Codes     codec.Output[[]secret.Value[int8]] `pulumi:"codes"`
	}
	text, err := pvschema.Write(pvschema.Provider{
		Name: "zoo", Version: "0.1.0", Metadata: map[string]any{"license": "MIT"},
		Resources: map[string]pvschema.Resource{
			"zoo:index:Pen":  {Inputs: pen{Keepers: 1}, Outputs: pen{}, Methods: map[string]pvschema.Function{"clean": {}}},
			"zoo:index:Gate": {Inputs: gate{}, Outputs: gate{}},
		},
		Types: map[reflect.Type]pvschema.Type{
			reflect.TypeFor[animal]():            {Becomes: []any{bird{Kind: "bird"}, fish{Kind: "fish"}}, Discriminator: "kind"},
			reflect.TypeFor[inputtypes.Source](): {Becomes: []any{inputtypes.OneOf{}}},
		},
	}, sdk.Defaults(fish{}, "salty"))
	require.NoError(t, err)
	return text
}
