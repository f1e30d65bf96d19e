package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// The interop module does this for every Struct in Pulumi's protos.
func TestEveryPlaceForAValueIsChecked(t *testing.T) {
	call := func(method, rest string) string { return `{"method":"/pulumirpc.` + method + `",` + rest + `}` }
	for path, file := range map[string]string{
		"[0].policyRemediationEvent.before":       `{"sequence":1,"timestamp":1,"policyRemediationEvent":{"before":BAG}}`,
		"[0].policyRemediationEvent.after":        `{"sequence":1,"timestamp":1,"policyRemediationEvent":{"after":BAG}}`,
		"[0].request.provider.properties":         call("Analyzer/Analyze", `"request":{"provider":{"properties":BAG}}`),
		"[0].request.resources[0].properties":     call("Analyzer/AnalyzeStack", `"request":{"resources":[{"properties":BAG}]}`),
		"[0].response.remediations[0].properties": call("Analyzer/Remediate", `"response":{"remediations":[{"properties":BAG}]}`),
		"[0].response.resources[0].inputs":        call("Converter/ConvertState", `"response":{"resources":[{"inputs":BAG}]}`),
		"[0].request.oldViews[0].inputs":          call("ResourceProvider/Update", `"request":{"oldViews":[{"inputs":BAG}]}`),
		"[0].request.steps[0].new.outputs":        call("ResourceStatus/PublishViewSteps", `"request":{"steps":[{"new":{"outputs":BAG}}]}`),
		"resourcePlans.u.goal.outputDiff.adds":    `{"resourcePlans":{"u":{"goal":{"outputDiff":{"adds":BAG}},"state":{"x":1}}}}`,
		"resourcePlans.u.state":                   `{"resourcePlans":{"u":{"goal":{"outputDiff":{"adds":BAG}},"state":BAG}}}`,
		"steps[0].oldState.outputs":               `{"steps":[{"op":"same","urn":"u","oldState":{"outputs":BAG}}]}`,
		"defaults":                                `{"version":1,"deployment":{"resources":[{"urn":"u","defaults":BAG}]}}`,
		"inputs":                                  `{"version":3,"deployment":{"pending_operations":[{"type":"creating","resource":{"urn":"u","inputs":BAG}}]}}`,
		"[1]":                                     call("Engine/Log", `"request":{}`) + "\nBAG",
	} {
		got := run([]byte(wiretest.JSON(strings.ReplaceAll(file, "BAG", `{"p":{@unfamiliar}}`))), "check", "-")
		assert.Contains(t, got.stdout, "error malformed at "+path+".p\n", got.stderr)
		assert.Contains(t, got.stdout, "1 error and 0 warnings")
	}
}
