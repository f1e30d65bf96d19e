package trace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/tool/pvfile"
	"github.com/pvwire/pvwire/tool/trace"
)

func TestTheVerdictOfCallsWithNoDiff(t *testing.T) {
	const urn = `"urn":"urn:pulumi:dev::p::a:index:Vm::vm"`
	calls := map[string]struct{ method, request, response string }{
		"check":    {"ResourceProvider/Check", urn, ""},
		"checkOld": {"ResourceProvider/Check", urn + `,"olds":{"size":1}`, ""},
		"create1":  {"ResourceProvider/Create", urn, `"id":"1"`},
		"create2":  {"ResourceProvider/Create", urn, `"id":"2"`},
		"delete1":  {"ResourceProvider/Delete", urn + `,"id":"1"`, ""},
		"stop":     {"ResourceProvider/Cancel", "", ""},
		"start":    {"LanguageRuntime/GetPluginInfo", "", ""},
	}
	for sequence, want := range map[string]string{
		"check create1":                    "create",
		"delete1":                          "delete",
		"check create2 delete1":            "replace",
		"start check create1 delete1 stop": "replace",
		"checkOld create2":                 "replace",
		"check delete1 create1":            "replace",
		"check create2 stop start delete1": "replace",
		"check create1 stop delete1":       "delete",
		"check create1 start delete1":      "delete",
		"delete1 stop start check create1": "create",
	} {
		var log []byte
		for name := range strings.FieldsSeq(sequence) {
			c := calls[name]
			log = fmt.Appendf(log, `{"method":"/pulumirpc.%s","request":{%s},"response":{%s}}`+"\n", c.method, c.request, c.response)
		}
		file, err := pvfile.NewGroup().OpenBytes("grpc.jsonl", log)
		require.NoError(t, err)
		overview, err := trace.Summarize(file)
		require.NoError(t, err)
		require.Len(t, overview.Resources, 1, sequence)
		assert.Equal(t, want, overview.Resources[0].Verdict, sequence)
		assert.Equal(t, want == "replace", len(overview.Resources[0].Notes) > 0, sequence)
	}
}
