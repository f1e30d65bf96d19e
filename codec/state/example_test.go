package state_test

import (
	"fmt"
	"log"
	"os"

	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/secret/passphrase"
)

// Read a stack's outputs from an encrypted export into a struct.
func ExampleReadOutputs() {
	file, err := os.Open("../../testdata/state/every-kind.json")
	if err != nil {
		log.Fatal(err)
	}
	outputs, header, err := state.ReadOutputs(file)
	if err != nil {
		log.Fatal(err)
	}
	key, err := passphrase.Unlock("correct-horse-shared", header.SecretsProvider.Salt)
	if err != nil {
		log.Fatal(err)
	}
	if outputs, err = pvjson.Unseal(outputs, key); err != nil {
		log.Fatal(err)
	}
	var network struct {
		Subnets  []string             `pulumi:"subnets"`
		Password secret.Value[string] `pulumi:"dbPassword"`
	}
	if err := outputs.Into(&network); err != nil {
		log.Fatal(err)
	}
	fmt.Println(network, network.Password.Reveal())
	// Output: {[10.0.1.0/24 10.0.2.0/24] [secret]} fake-hunter2
}

func ExampleReader_Resources() {
	file, err := os.Open("../../testdata/state/nested-secret-consumer.json")
	if err != nil {
		log.Fatal(err)
	}
	for resource, err := range state.NewReader(file).Resources(nil) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(resource.Type, resource.Inputs)
	}
	// Output:
	// pulumi:pulumi:Stack {}
	// pulumi:providers:pulumi {}
	// pulumi:pulumi:StackReference {"name": "organization/keys/dev"}
}
