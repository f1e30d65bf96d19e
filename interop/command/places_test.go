package command

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/pulumi/pulumi/sdk/v3/proto/go" // Registers the descriptors.
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// plant returns, for each field under a message that holds a Struct or a Value, its path and
// the message's JSON with a broken envelope there.
func plant(message protoreflect.MessageDescriptor, around []protoreflect.FullName) map[string]string {
	switch name := message.FullName(); {
	case name == "google.protobuf.Struct" || name == "google.protobuf.Value":
		return map[string]string{".p": wiretest.JSON(`{"p":{@unfamiliar}}`)}
	case name == "google.protobuf.ListValue":
		return map[string]string{"[0]": wiretest.JSON(`[{@unfamiliar}]`)}
	case slices.Contains(around, name):
		return nil
	}
	planted := map[string]string{}
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		inner, step, container := field.Message(), "", "%s"
		switch {
		case field.IsMap():
			inner, step, container = field.MapValue().Message(), ".k", `{"k":%s}`
		case field.IsList():
			step, container = "[0]", "[%s]"
		}
		if inner == nil {
			continue
		}
		for path, text := range plant(inner, append(around, message.FullName())) {
			planted["."+field.JSONName()+step+path] = fmt.Sprintf(`{%q:`+container+`}`, field.JSONName(), text)
		}
	}
	return planted
}

// A field that a new version of Pulumi adds fails this test until the command visits it.
func TestCheckVisitsEveryStructOfEveryCall(t *testing.T) {
	var log bytes.Buffer
	want := map[string]protoreflect.FullName{}
	addCalls := func(method protoreflect.MethodDescriptor) {
		for key, message := range map[string]protoreflect.MessageDescriptor{"request": method.Input(), "response": method.Output()} {
			for path, text := range plant(message, nil) {
				fmt.Fprintf(&log, `{"method":"/%s/%s",%q:%s,"progress":"response_completed"}`+"\n", method.Parent().FullName(), method.Name(), key, text)
				want[fmt.Sprintf("[%d].%s%s", len(want), key, path)] = method.FullName()
			}
		}
	}
	protoregistry.GlobalFiles.RangeFiles(func(file protoreflect.FileDescriptor) bool {
		for i := 0; strings.HasPrefix(file.Path(), "pulumi/") && i < file.Services().Len(); i++ {
			methods := file.Services().Get(i).Methods()
			for j := range methods.Len() {
				addCalls(methods.Get(j))
			}
		}
		return true
	})
	require.Greater(t, len(want), 70)

	pvwire := filepath.Join(t.TempDir(), "pvwire.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", pvwire, "./cmd/pvwire")
	build.Dir = wiretest.Root(t)
	require.NoError(t, build.Run())
	check := exec.CommandContext(t.Context(), pvwire, "check", "-", "--output", "json")
	check.Stdin = &log
	printed, err := check.Output()
	require.EqualError(t, err, "exit status 1")

	var report struct{ Findings []struct{ Rule, Path string } }
	require.NoError(t, json.Unmarshal(printed, &report))
	missed := maps.Clone(want)
	for _, finding := range report.Findings {
		assert.Equal(t, "malformed", finding.Rule)
		delete(missed, finding.Path)
	}
	assert.Empty(t, missed)
	assert.Len(t, report.Findings, len(want))
}
