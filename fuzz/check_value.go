package fuzz

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/secret"
)

// CheckValue checks the laws on a well-formed value with no sealed secret. It must
// survive protobuf, both JSON forms and encryption, with no loss that goes
// unreported. Made a secret, nothing of it may reach a printer, a walk or an error.
func CheckValue(t rapid.TB, v codec.Value) {
	t.Helper()
	message, err := codec.EncodeValue(v)
	must(t, err)
	checkRPCJSON(t, v, message)
	checkStateJSON(t, v)
	checkSecrecy(t, v)
	after, err := codec.EncodeValue(v)
	must(t, err)
	sameMessage(t, "using the value", message, after)
}

func checkRPCJSON(t rapid.TB, v codec.Value, message *structpb.Value) {
	t.Helper()
	text, err := pvjson.Encode(v, pvjson.RPC, codec.RevealSecrets())
	if _, theirErr := protojson.Marshal(message); theirErr != nil && errors.Is(err, codec.ErrNumber) {
		return
	}
	must(t, err)
	var theirs structpb.Value
	must(t, protojson.Unmarshal(text, &theirs))
	sameMessage(t, "RPC JSON, read by protojson,", message, &theirs)
	back, err := pvjson.Decode(text, pvjson.RPC)
	must(t, err)
	ours, err := codec.EncodeValue(back)
	must(t, err)
	sameMessage(t, "RPC JSON", message, ours)
}

func checkStateJSON(t rapid.TB, v codec.Value) {
	t.Helper()
	lost := false
	opts := []codec.Option{codec.RevealSecrets(), pvjson.OnLoss(func(*codec.Error) { lost = true })}
	text, err := pvjson.Encode(v, pvjson.State, opts...)
	must(t, err)
	back, err := pvjson.Decode(text, pvjson.State)
	must(t, err)
	if back.Equal(v) == lost {
		t.Fatalf("state JSON reported a loss: %t, but gave %s for %v", lost, text, v.Reveal())
	}
	for _, change := range codec.Diff(v, back) {
		if change.What != codec.DependenciesChanged && change.Old.Kind() != codec.KindRef && !change.Old.IsSecret() {
			t.Fatalf("state JSON lost more than it may: %+v", change)
		}
	}
	sealed, err := pvjson.Seal(v, base64Key{}, opts...)
	must(t, err)
	stored, err := pvjson.Encode(sealed, pvjson.State)
	must(t, err)
	sealed, err = pvjson.Decode(stored, pvjson.State)
	must(t, err)
	opened, err := pvjson.Unseal(sealed, base64Key{})
	must(t, err)
	for _, again := range []codec.Value{back, opened} {
		second, err := pvjson.Encode(again, pvjson.State, codec.RevealSecrets())
		must(t, err)
		if !bytes.Equal(text, second) {
			t.Fatalf("state JSON changed on the second trip:\n%s\n%s", text, second)
		}
	}
}

// checkSecrecy hides v beside a canary, and compares all that can be seen of that
// with what can be seen of another secret.
func checkSecrecy(t rapid.TB, v codec.Value) {
	t.Helper()
	const canary = "CANARY"
	hidden, err := codec.ValueOf(map[string]any{"s": secret.New(map[string]any{canary: []any{canary, v}})})
	must(t, err)
	other, err := codec.ValueOf(map[string]any{"s": secret.New(map[string]any{})})
	must(t, err)
	if seen := observe(t, hidden); seen != observe(t, other) {
		t.Fatalf("a secret shows: %s", seen)
	}
	child, err := hidden.Get(codec.Path{}.Key("s").Key(canary).Index(1))
	must(t, err)
	if !child.IsSecret() || !child.Reveal().Equal(v.Reveal()) {
		t.Fatalf("a child of a secret is not that child as a secret: %v", child)
	}
	told := fmt.Sprint(
		hidden.Into(new(map[string]map[string]any)), hidden.Into(new(map[string]secret.Value[map[string][]int])),
		hidden.Into(new(map[string]codec.Output[map[int]any])), codec.Diff(hidden, other),
	)
	if strings.Contains(told, canary) {
		t.Fatalf("an error or a diff tells a secret: %s", told)
	}
}

func observe(t rapid.TB, v codec.Value) string {
	t.Helper()
	var out bytes.Buffer
	for path, part := range v.Walk() {
		length, _ := part.Len()
		fmt.Fprintf(&out, "%v %v %#v %x %d %v", path, part, part, part, length, slog.AnyValue(part).Resolve())
		must(t, json.NewEncoder(&out).Encode(part))
	}
	return out.String()
}
