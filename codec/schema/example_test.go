package schema_test

import (
	"fmt"
	"log"
	"os"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/schema"
)

func printFaults(text []byte, outputs codec.Value) error {
	farm, err := schema.Parse(text)
	if err != nil {
		return err
	}
	set, err := schema.NewSet(farm)
	if err != nil {
		return err
	}
	shape, covered := set.Outputs("farm:index:Pump")
	if !covered {
		return fmt.Errorf("the schema of %s has no such resource", farm.Name())
	}
	report, err := shape.Check(outputs, schema.Stored)
	for _, fault := range report.Faults {
		fmt.Println(fault)
	}
	return err
}

// An older version of the provider stored these outputs.
func ExampleShape_Check() {
	text, err := os.ReadFile("testdata/farm.json")
	if err != nil {
		log.Fatal(err)
	}
	outputs, err := codec.ValueOf(map[string]any{
		"capacity": "300",
		"logging":  []any{map[string]any{"level": "info"}},
		"token":    "hunter2",
	})
	if err == nil {
		err = printFaults(text, outputs)
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// capacity: expected an integer, found a string
	// logging: expected an object (farm:index:Logging), found a list
	// token: expected a secret, found a plain value
}
