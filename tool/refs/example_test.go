package refs_test

import (
	"fmt"
	"log"

	"github.com/pvwire/pvwire/tool/pvfile"
	"github.com/pvwire/pvwire/tool/refs"
)

func ExampleExplain() {
	consumer, err := pvfile.Open("../../testdata/state/nested-secret-consumer.shown.json")
	if err != nil {
		log.Fatal(err)
	}
	result, err := refs.Explain(consumer, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, output := range result.Reports[0].Outputs {
		if output.Node.Status != "ok" {
			fmt.Println(output.Name, output.Sent, output.Node.Status)
		}
	}
	// Output: secretList secret(list[secret(string) ×2]) raw-envelope
}
