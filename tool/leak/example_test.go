package leak_test

import (
	"fmt"
	"log"

	"github.com/pvwire/pvwire/tool/leak"
	"github.com/pvwire/pvwire/tool/pvfile"
)

func ExampleSet_Mask() {
	export, err := pvfile.Open("../../testdata/state/every-kind.json", pvfile.Passphrases("correct-horse-shared"))
	if err != nil {
		log.Fatal(err)
	}
	known, err := leak.Learn(export)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(known.Mask("login failed for admin:fake-hunter2 (Basic YWRtaW46ZmFrZS1odW50ZXIy)"))
	fmt.Println(len(known.Gaps()), "gaps")
	// Output:
	// login failed for admin:[secret] (Basic [secret])
	// 0 gaps
}
