// Command outputs is the README's example. It reads a stack reference's payload, as the engine
// sent it, into a struct, and encodes that again.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/secret"
)

func main() {
	wire, err := os.ReadFile("testdata/structs/stackref-nested-secret.pb")
	if err != nil {
		log.Fatal(err)
	}
	type Network struct {
		Port int                    `pulumi:"port"`
		Host codec.Output[string]   `pulumi:"dbHost"` // may be unknown or secret
		Keys secret.Value[[]string] `pulumi:"secretList"`
	}
	type Reference struct {
		Outputs Network `pulumi:"outputs"`
	}
	ref, err := codec.DecodeBytes[Reference](wire) // Decode takes a *structpb.Struct
	if err != nil {
		log.Fatal(err)
	}
	message, err := codec.Encode(ref.Outputs) // a *structpb.Struct, with the keys still secret
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ref.Outputs, len(ref.Outputs.Keys.Reveal()), len(message.GetFields()))
}
