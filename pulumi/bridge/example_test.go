package bridge_test

import (
	"fmt"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/bridge"
)

type userArgs struct {
	Name     codec.Output[string] `pulumi:"name,required"`
	Password codec.Output[string] `pulumi:"password"`
}

type userState struct {
	userArgs
	Home codec.Output[string] `pulumi:"home"`
}

// create keeps the signature that the rest of a provider calls it by.
func create(inputs resource.PropertyMap) (outputs resource.PropertyMap, err error) {
	bag, err := codec.ValueOf(inputs, bridge.Types())
	if err != nil {
		return nil, err
	}
	var args userArgs
	if err := bag.Into(&args); err != nil {
		return nil, err
	}
	// The home is secret or unknown if the name is.
	home := codec.Apply(args.Name, func(name string) string { return "/home/" + name })
	if bag, err = codec.ValueOf(userState{args, home}); err != nil {
		return nil, err
	}
	err = bag.Into(&outputs, bridge.Types())
	return outputs, err
}

func ExampleTypes() {
	name := resource.NewProperty("ann")
	for _, name := range []resource.PropertyValue{name, resource.MakeSecret(name), resource.MakeComputed(name)} {
		outputs, err := create(resource.PropertyMap{"name": name})
		if err != nil {
			log.Fatal(err)
		}
		home := outputs["home"]
		fmt.Println(home.IsString(), home.IsSecret(), home.IsComputed())
	}
	// Output:
	// true false false
	// false true false
	// false false true
}
