package compare_test

import (
	"fmt"
	"log"

	"github.com/pvwire/pvwire/tool/compare"
	"github.com/pvwire/pvwire/tool/pvfile"
)

func ExampleFiles() {
	group := pvfile.NewGroup()
	before, err := group.OpenBytes("before", []byte(`{"size": 20, "zones": ["a", "c"]}`))
	if err != nil {
		log.Fatal(err)
	}
	after, err := group.OpenBytes("after", []byte(`{"size": 40, "zones": ["a", "b", "c"]}`))
	if err != nil {
		log.Fatal(err)
	}
	comparison, err := compare.Files(before, after)
	if err != nil {
		log.Fatal(err)
	}
	for change, err := range comparison.Changes() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(change.Path, change.What, change.New)
	}
	// Output:
	// size changed 40
	// zones[1] added "b"
}
