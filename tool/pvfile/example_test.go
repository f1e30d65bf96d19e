package pvfile_test

import (
	"fmt"
	"log"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/tool/pvfile"
)

func ExampleFile_Calls() {
	file, err := pvfile.Open("../../testdata/logs/perpetual-diff.grpc.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	for call, err := range file.Calls() {
		if err != nil {
			log.Fatal(err)
		}
		if call.Method == "Diff" {
			changes, _ := call.Response.Field("changes")
			fmt.Println(call.URN.Name(), changes)
		}
	}
	// Output: vm "DIFF_SOME"
}

func ExampleFile_Get() {
	file, err := pvfile.Open("../../testdata/state/every-kind.json", pvfile.Passphrases("correct-horse-shared"))
	if err != nil {
		log.Fatal(err)
	}
	part, err := file.Get("db", codec.Path{}.Key("inputs").Key("password"))
	if err != nil {
		log.Fatal(err)
	}
	password, err := part.Unseal()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(password, password.Reveal())
	// Output: [secret] "fake-hunter2"
}
