// Command pvwire shows, checks and compares the property values in Pulumi's files,
// and explains what a stack reference delivers. It prints no secret unless asked.
// Run pvwire --help for its commands.
package main

import (
	"os"
	"runtime/debug"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/cli"
)

// softMemoryLimit makes the collector work harder near the limits on input, where it would
// otherwise let garbage double the memory in use. GOMEMLIMIT overrides it.
const softMemoryLimit = 1 << 30

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
