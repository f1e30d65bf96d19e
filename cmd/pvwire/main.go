// Command pvwire shows, checks and compares the property values in Pulumi's files,
// and explains what a stack reference delivers. It prints no secret unless asked.
// Run pvwire --help for its commands.
package main

import (
	"os"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
