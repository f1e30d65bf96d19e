package reference

import (
	"flag"
	"log"
	"os"
	"testing"

	_ "github.com/pvwire/pvwire/internal/test/wiretest" // Fixes rapid's seed.
)

// TestMain raises the default number of cases: rapid's hundred would miss most
// pairs of a shape and an option. -rapid.checks still overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.checks", "1000"); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}
