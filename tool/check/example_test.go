package check_test

import (
	"fmt"
	"log"

	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/tool/check"
	"github.com/pvwire/pvwire/tool/pvfile"
)

func ExamplePaths() {
	report, err := check.Paths(pvfile.NewGroup(), []string{"../../testdata/state/nested-secret-producer.shown.json"})
	if err != nil {
		log.Fatal(err)
	}
	for finding := range report.Findings() {
		fmt.Println(finding.Severity, finding.Rule, finding.Path)
	}
	fmt.Println(report.Fails(lint.Error))
	// Output:
	// error nested-secret outputs.secretList
	// true
}
