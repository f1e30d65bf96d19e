// Command ci is a gate for a pull request. It fails on a leaked secret or a planned replacement,
// and writes a copy of the run's log that is safe to post.
//
//	ci PLAN GRPC_LOG > redacted.jsonl
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/tool/check"
	"github.com/pvwire/pvwire/tool/leak"
	"github.com/pvwire/pvwire/tool/pvfile"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: ci PLAN GRPC_LOG > redacted.jsonl")
	}
	if err := gate(os.Stdout, os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

var leaks = []lint.Rule{lint.SecretCopy, check.PlainOutput, check.PlainCredential, check.PrivateKey}

// gate returns all that is wrong. Nothing in that error is secret.
func gate(redacted io.Writer, planName, logName string) error {
	// In one group, the secrets that the log has are also hidden in what is said of the plan.
	group := pvfile.NewGroup(pvfile.KeysFromEnvironment())
	plan, planErr := group.Open(planName)
	calls, logErr := group.Open(logName)
	if err := cmp.Or(planErr, logErr); err != nil {
		return err
	}

	report, err := check.Files([]*pvfile.File{plan, calls})
	if err != nil {
		return err
	}
	faults := report.Unread
	for f := range report.Findings() {
		if slices.Contains(leaks, f.Rule) {
			faults = append(faults, fmt.Errorf("%s: %s: %s", f.File, f.Path, f.Message))
		}
	}

	resources, err := plan.List()
	if err != nil {
		return err
	}
	for _, r := range resources {
		if slices.Contains(r.Steps, "replace") {
			faults = append(faults, fmt.Errorf("%s would be replaced", r.URN))
		}
	}

	known, err := leak.Learn(calls)
	if err != nil {
		return err
	}
	result, err := known.Redact(redacted, calls)
	for _, gap := range result.Gaps {
		log.Print("warning: ", gap.Reason)
	}
	return errors.Join(append(faults, err)...)
}
