package monitortest

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/sig"
)

func (s server) ReadResource(ctx context.Context, request *pulumirpc.ReadResourceRequest) (*pulumirpc.ReadResourceResponse, error) {
	r, err := s.resourceToRead(request)
	switch {
	case err != nil:
	case request.GetId() == sig.Unknown, slices.ContainsFunc(r.Options.DependsOn, s.isPlanned):
		r.ID, r.IDUnknown = "", true
	case s.isUnconfigured(r.provider):
	case r.Type == resourceref.StackReferenceType:
		r.Outputs, err = s.stackReference(r.Resource)
	default:
		err = s.askProvider(ctx, r)
	}
	if err == nil {
		err = s.save(r)
	}
	if err != nil {
		return nil, err
	}
	response := &pulumirpc.ReadResourceResponse{Urn: string(r.URN), Id: r.ID, Unknown: r.IDUnknown}
	response.Properties, err = sdk.Encode(r.Outputs, sdk.FromMessages(request), codec.RevealSecrets())
	return response, err
}

// resourceToRead gives a read nothing of its parent's, and no transforms or hooks, as the engine does.
func (m *Monitor) resourceToRead(request *pulumirpc.ReadResourceRequest) (*record, error) {
	r, err := m.newRecord(monitor.Custom, request.GetParent(), request.GetType(), request.GetName())
	if err != nil {
		return nil, err
	}
	r.External, r.ID = true, request.GetId()
	if r.Inputs, err = received(request.GetProperties()); err == nil {
		r.Inputs, err = withoutDependencies(r.Inputs)
	}
	if err != nil {
		return nil, err
	}
	options := convert.Message(&pulumirpc.TransformResourceOptions{DependsOn: request.GetDependencies(), PluginDownloadUrl: request.GetPluginDownloadURL()}, request)
	if err := m.applyOptions(r, options, request.GetPackageRef()); err != nil {
		return nil, err
	}
	return r, m.checkPlace(r)
}

func (m *Monitor) stackReference(r Resource) (codec.Value, error) {
	var inputs struct {
		Name string `pulumi:"name"`
	}
	if err := r.Inputs.Into(&inputs, codec.RefuseExtraKeys()); err != nil {
		return codec.Value{}, fmt.Errorf("the inputs of the stack reference %q: %w", r.Name, err)
	}
	given, found := m.mocks.Stacks[inputs.Name]
	if !found {
		return codec.Value{}, fmt.Errorf("the mocks have no stack %q; they have %q", inputs.Name, slices.Sorted(maps.Keys(m.mocks.Stacks)))
	}
	outputs, err := bagOf(given)
	if err != nil {
		return codec.Value{}, fmt.Errorf("the outputs of the stack %q: %w", inputs.Name, err)
	}
	secretNames := []string{}
	for name, output := range outputs.Entries() {
		if output.ContainsSecret() {
			secretNames = append(secretNames, name)
		}
	}
	return withInputs(r.Inputs, map[string]any{"outputs": outputs, "secretOutputNames": secretNames})
}

// ReadExport returns a stack's outputs, for [Mocks.Stacks], from a file that pulumi stack export
// wrote, or from a checkpoint. The passphrase is used only if the outputs hold encrypted secrets.
// A stack under Pulumi Cloud or a KMS has no passphrase: export it with --show-secrets.
func ReadExport(t testing.TB, path, stackPassphrase string) codec.Value {
	t.Helper()
	outputs, err := readExport(path, stackPassphrase)
	if err != nil {
		t.Fatalf("reading the outputs in %s: %v", path, err)
	}
	return outputs
}

func readExport(path, stackPassphrase string) (codec.Value, error) {
	file, err := os.Open(path)
	if err != nil {
		return codec.Value{}, err
	}
	defer file.Close()
	// PowerShell saves what it redirects as UTF-16, or with a byte order mark.
	outputs, header, err := state.ReadOutputs(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil || !outputs.Reveal().ContainsSecret() {
		return outputs, err
	}
	key, err := passphrase.Unlock(stackPassphrase, header.SecretsProvider.Salt)
	if err != nil {
		return codec.Value{}, fmt.Errorf("they hold encrypted secrets: %w", err)
	}
	return pvjson.Unseal(outputs, key)
}
