package bridge_test

import (
	"fmt"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/bridge"
)

type userArgs struct {
	Name     string `pulumi:"name"`
	Password string `pulumi:"password"`
}

type userState struct {
	userArgs
	Home string `pulumi:"home"`
}

// create keeps the signature that the rest of a provider calls it by.
func create(inputs resource.PropertyMap) (resource.PropertyMap, error) {
	message, err := codec.Encode(inputs, bridge.Types())
	if err != nil {
		return nil, err
	}
	args, marks, err := sdk.DecodePlain[userArgs](message)
	if err != nil {
		return nil, err
	}
	message, err = marks.Encode(userState{args, "/home/" + args.Name}, sdk.AllFeatures())
	if err != nil {
		return nil, err
	}
	return codec.Decode[resource.PropertyMap](message, bridge.Types())
}

func ExampleTypes() {
	outputs, err := create(resource.PropertyMap{
		"name":     resource.NewProperty("ann"),
		"password": resource.MakeSecret(resource.NewProperty("hunter2")),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(outputs["home"].StringValue(), outputs["password"].IsSecret())
	// Output: /home/ann true
}
