// Command bench measures pvwire beside Pulumi's own codecs, in turns and in one
// process, after checking that both sides give the same result.
//
//	go run ./bench [-seed 1] [-rounds 9] [-schema FILE] [codec] [bridge] [schema] [depth] [growth] [grpc]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/pvwire/pvwire/internal/test/workload"
)

func main() {
	// Importing Pulumi's packages makes the standard logger discard its output.
	log.SetOutput(os.Stderr)
	seed := flag.Uint64("seed", 1, "the seed of the workloads")
	rounds := flag.Int("rounds", 9, "how many samples to take of each side")
	schemaFile := flag.String("schema", "", "a package schema for the section schema, in place of a generated one")
	flag.Parse()
	if os.Getenv(peerVariable) != "" {
		log.Fatal(servePeer())
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	r := report{out, *rounds, workload.All(*seed), wallClock}
	for _, section := range []struct {
		name string
		run  func() error
	}{
		{"codec", r.codec}, {"bridge", r.bridge}, {"schema", func() error { return r.schema(*schemaFile) }},
		{"depth", r.depth}, {"growth", r.growth}, {"grpc", r.grpc},
	} {
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), section.name) {
			continue
		}
		if err := section.run(); err != nil {
			log.Fatalf("%s: %v", section.name, err)
		}
		fmt.Fprintln(out)
		if err := out.Flush(); err != nil {
			log.Fatal(err)
		}
	}
}

// report prints one table for each section.
type report struct {
	out       *tabwriter.Writer
	rounds    int
	workloads []workload.Workload
	clock     func() time.Duration
}
