package trace_test

import (
	"fmt"
	"log"

	"github.com/pvwire/pvwire/tool/pvfile"
	"github.com/pvwire/pvwire/tool/trace"
)

func ExampleSummarize() {
	file, err := pvfile.Open("../../testdata/logs/perpetual-diff.grpc.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	overview, err := trace.Summarize(file)
	if err != nil {
		log.Fatal(err)
	}
	for _, resource := range overview.Resources {
		fmt.Println(resource.Name, resource.Verdict, resource.Properties)
	}
	// Output: vm update [region]
}
