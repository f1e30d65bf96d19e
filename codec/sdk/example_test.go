package sdk_test

import (
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

func ExampleDowngrade() {
	v, _ := codec.ValueOf(map[string]any{"token": secret.New("hunter2"), "ports": []any{codec.Unknown(), 443}})
	peer := sdk.Features{}.With(sdk.Secrets)

	_, err := sdk.Downgrade(v, peer)
	fmt.Println(err)
	fmt.Println(sdk.Downgrade(v, peer, sdk.DropUnknowns()))
	// Output:
	// ports[0]: the peer accepts no unknown value or ID; the option DropUnknowns drops it
	// {"ports": [null, 443], "token": [secret]} <nil>
}

func ExampleEncode() {
	state := map[string]any{"token": secret.New("hunter2")}
	_, err := sdk.Encode(state, sdk.Features{})
	fmt.Println(err)
	// Output: token: the peer does not accept secrets; the option RevealSecrets sends them as plain values
}

func ExampleResourceInputs() {
	args := struct {
		Host codec.Output[string] `pulumi:"host"`
	}{codec.UnknownOutput[string]().WithDependencies("urn:pulumi:dev::shop::db:index:Server::main")}

	engine := sdk.FromDeploymentInfo([]sdk.Feature{sdk.Secrets, sdk.References})
	inputs, err := sdk.ResourceInputs(args, engine.Without(sdk.OutputValues))
	fmt.Println(inputs.Properties, inputs.PropertyDependencies, err)
	// Output: {"host": [unknown]} map[host:[urn:pulumi:dev::shop::db:index:Server::main]] <nil>
}

func ExampleRegistration_Resolve() {
	returned, _ := codec.ValueOf(map[string]any{"name": "main"})
	resolved, err := sdk.Registration{URN: "urn:pulumi:dev::shop::db:index:Server::main", Outputs: returned, Preview: true}.Resolve("name", "host")
	if err != nil {
		log.Fatal(err)
	}
	var server struct {
		Name codec.Output[string] `pulumi:"name"`
		Host codec.Output[string] `pulumi:"host"`
	}
	err = resolved.Into(&server)
	fmt.Println(server.Name, server.Host, server.Host.Dependencies(), err)
	// Output: main [unknown] [urn:pulumi:dev::shop::db:index:Server::main] <nil>
}

func ExampleRepair() {
	leaked := map[string]any{"keys": map[string]any{sig.Key: sig.Secret, "value": []any{"a", "b"}}}
	fmt.Println(sdk.Repair(leaked))
	// Output: {"keys": [secret]} <nil>
}

// Drop the bookkeeping keys at the top of a bag, and keep users' keys below.
func Example_skipInternalKeys() {
	bag, _ := codec.ValueOf(map[string]any{"__defaults": []string{}, "meta": map[string]string{"__kind": "a"}})
	fmt.Println(bag.Transform(func(path codec.Path, v codec.Value) (codec.Value, error) {
		if path.Len() == 1 && strings.HasPrefix(path.Steps()[0].Key, "__") {
			return v, codec.Omit
		}
		return v, nil
	}))
	// Output: {"meta": {"__kind": "a"}} <nil>
}

func Example_rejectAssets() {
	bag, _ := codec.ValueOf(map[string]any{"files": []any{asset.FromText("hi")}})
	_, err := bag.Transform(func(_ codec.Path, v codec.Value) (codec.Value, error) {
		if v.Kind() == codec.KindAsset || v.Kind() == codec.KindArchive {
			return v, errors.New("this provider takes no assets")
		}
		return v, nil
	})
	fmt.Println(err)
	// Output: files[0]: this provider takes no assets
}
