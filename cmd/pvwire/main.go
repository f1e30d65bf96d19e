// Command pvwire shows, checks and compares the property values in Pulumi's files,
// and explains what a stack reference delivers. It prints no secret unless asked.
// Run pvwire --help for its commands.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/cli"
)

// softMemoryLimit makes the collector work harder near the limits on input, where it would
// otherwise let garbage double the memory in use. GOMEMLIMIT overrides it.
const softMemoryLimit = 1 << 30

// ballastSize is memory that is never touched, so it takes none. It makes the collector wait
// for that much more garbage. Most jobs keep so little that it would run all the time.
const ballastSize = 24 << 20

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	ballast := make([]byte, ballastSize)
	status := cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(status)
}
