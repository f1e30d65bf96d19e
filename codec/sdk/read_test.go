package sdk_test

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/inputtypes"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

type readRequest struct{ inputs, properties *structpb.Struct }

func (r readRequest) GetInputs() *structpb.Struct     { return r.inputs }
func (r readRequest) GetProperties() *structpb.Struct { return r.properties }

// refreshOf is the request for a resource that has those inputs, and an output.
func refreshOf(inputs *structpb.Struct) readRequest {
	return readRequest{inputs, &structpb.Struct{Fields: map[string]*structpb.Value{"host": structpb.NewStringValue("h")}}}
}

type mount struct {
	Path   string `pulumi:"path"`
	Mode   string `pulumi:"mode,optional"`
	Shared *bool  `pulumi:"shared"        provider:"replaceOnChanges"`
}

type queue struct {
	Public  *bool              `pulumi:"public"        provider:"replaceOnChanges"`
	Size    int                `pulumi:"size,omitzero"`
	Key     string             `pulumi:"key,omitzero"  provider:"secret"`
	Readers []string           `pulumi:"readers"       provider:"set"`
	Steps   []string           `pulumi:"steps"`
	Mounts  []mount            `pulumi:"mounts"        provider:"set"`
	Main    *mount             `pulumi:"main"`
	Tags    map[string]any     `pulumi:"tags"`
	Expires *time.Time         `pulumi:"expires"`
	Reviews []time.Time        `pulumi:"reviews"       provider:"set"`
	Source  *inputtypes.Source `pulumi:"source"`
}

func assertReads(t *testing.T, req readRequest, live, want string, opts ...codec.Option) {
	t.Helper()
	args, err := codec.Decode[queue](bag(t, "{"+live+"}"))
	require.NoError(t, err)
	inputs, err := sdk.ReadInputs(req, args, everything, opts...)
	require.NoError(t, err)
	assertBag(t, "{"+want+"}", inputs)
}

func TestReadKeepsTheOldSpellingOfTheSameMeaning(t *testing.T) {
	for _, c := range []struct{ olds, live string }{
		{``, `"public":false,"readers":[],"tags":{},"main":{"path":"","shared":false}`},
		{`"public":false,"size":0,"readers":[],"tags":null`, ``},
		{`"readers":["b",S("c")S,"a","b"],"__defaulted":["size"]`, `"readers":["a","b","b","c"]`},
		{`"mounts":[{"path":"b"},{"path":"a","shared":false}]`, `"mounts":[{"path":"a"},{"path":"b","shared":false}]`},
		{`"expires":"2020-01-01T01:00:00+01:00"`, `"expires":"2020-01-01T00:00:00Z"`},
		{`"reviews":["2020-01-01T01:00:00+01:00","2021-01-01T01:00:00+01:00"]`, `"reviews":["2021-01-01T00:00:00Z","2020-01-01T00:00:00Z"]`},
		{`"source":{"git":{"url":"u","branch":"MAIN"}}`, `"source":{"git":{"url":"u","branch":"main","paths":[]}}`},
	} {
		assertReads(t, refreshOf(bag(t, "{"+c.olds+"}")), c.live, c.olds)
		// Drift beside it changes nothing else.
		assertReads(t, refreshOf(bag(t, "{"+c.olds+"}")), strings.TrimPrefix(c.live+`,"steps":["s"]`, ","), strings.TrimPrefix(c.olds+`,"steps":["s"]`, ","))
	}
}

func TestReadReportsDrift(t *testing.T) {
	for _, c := range []struct{ olds, live, want string }{
		{`"size":1`, `"public":true`, `"public":true`},
		{`"public":true`, `"public":false`, `"public":false`},
		{`"steps":["a","b"]`, `"steps":["b","a"]`, `"steps":["b","a"]`},
		{`"tags":{"a":"","b":null,"c":0}`, `"tags":{"b":false,"c":false,"d":""}`, `"tags":{"b":false,"c":false,"d":""}`},
		{`"tags":{"a":1}`, `"tags":{"a":null}`, `"tags":{"a":null}`},
		{`"readers":["c",S("b")S,"a"]`, `"readers":["a","a","b","c"]`, `"readers":S(["c","b","a","a"])S`},
		{`"readers":["c",S("b")S]`, `"readers":["b"]`, `"readers":S(["b"])S`},
		{`"mounts":[{"path":"b"},{"path":"a","shared":false}]`, `"mounts":[{"path":"a","mode":"r"},{"path":"b","mode":"w","shared":false}]`,
			`"mounts":[{"path":"b","mode":"w"},{"path":"a","mode":"r","shared":false}]`},
		{`"main":S({"path":"a"})S`, `"main":{"path":"b","shared":false}`, `"main":S({"path":"b"})S`},
		{`"tags":{"Token":S("x")S}`, `"tags":{"token":"x"}`, `"tags":S({"token":"x"})S`},
		{`"key":"older than its tag"`, `"key":"older than its tag"`, `"key":S("older than its tag")S`},
		{`"source":{"git":{"url":""}}`, `"source":{"image":{"tag":""}}`, `"source":{"image":{"tag":""}}`},
	} {
		assertReads(t, refreshOf(bag(t, "{"+c.olds+"}")), c.live, c.want)
	}
}

// countedName counts how often it is compared.
type countedName struct{ text string }

var comparisons atomic.Int64

func (n countedName) MarshalText() ([]byte, error) { return []byte(n.text), nil }

func (n *countedName) UnmarshalText(text []byte) error {
	n.text = string(text)
	return nil
}

func (n countedName) Equal(other countedName) bool {
	comparisons.Add(1)
	return n == other
}

func TestReadDoesNotCompareAllItemsOfALargeSet(t *testing.T) {
	type member struct {
		Name  countedName `pulumi:"name"`
		Role  string      `pulumi:"role"`
		Admin *bool       `pulumi:"admin"`
	}
	type team struct {
		Members []member `pulumi:"members" provider:"set"`
	}
	const count = 1000
	for _, role := range []string{"reader", "drifted"} {
		var old, live, want team
		for i := range count {
			name := countedName{strconv.Itoa(i)}
			var spelled *bool
			if i%3 == 0 {
				spelled = new(false)
			}
			old.Members = append(old.Members, member{name, "reader", spelled})
			live.Members = append(live.Members, member{name, role, new(false)})
			want.Members = append(want.Members, member{name, role, spelled})
		}
		slices.Reverse(live.Members)
		olds, err := codec.Encode(old)
		require.NoError(t, err)
		comparisons.Store(0)
		read, err := sdk.ReadInputs(refreshOf(olds), live, everything)
		require.NoError(t, err)
		require.Less(t, comparisons.Load(), int64(100*count), role)
		got, err := codec.Decode[team](read)
		require.NoError(t, err)
		require.Equal(t, want, got, role)
	}
}

func TestReadWithTheServicesDefaults(t *testing.T) {
	const olds = `"mounts":[{"path":"a"}]`
	req, opts := refreshOf(bag(t, "{"+olds+"}")), []codec.Option{sdk.Defaults(queue{Public: new(true)}), sdk.Defaults(mount{Mode: "rw"})}
	assertReads(t, req, `"public":true,"mounts":[{"path":"a","mode":"rw"}]`, olds, opts...)
	assertReads(t, req, `"public":false,"mounts":[{"path":"a","mode":"ro"}]`, `"public":false,"mounts":[{"path":"a","mode":"ro"}]`, opts...)
}

func TestReadWithoutOldInputs(t *testing.T) {
	assertReads(t, readRequest{}, `"public":false,"readers":[],"key":"k"`, `"public":false,"readers":[],"key":S("k")S`)
	assertReads(t, readRequest{properties: bag(t, `{"steps":S(["s"])S}`)}, `"steps":["s"]`, `"steps":S(["s"])S`)
	assertReads(t, refreshOf(bag(t, `{"size":@unknown}`)), `"size":1`, `"size":@unknown`)
}

func TestReadReturnsTheOldInputsIfNothingDrifted(t *testing.T) {
	forManyTypes(t, []string{"", "replaceOnChanges", "secret", "set"}, func(t *rapid.T, typ inputtypes.Type) bool {
		sent, ok := accept(t, typ.Go, typ.Input(t, true))
		if ok {
			read, err := sdk.ReadInputs(refreshOf(sent.checked), sent.decoded, everything)
			require.NoError(t, err)
			require.Equal(t, sent.String(), shown(read), typ.Go)
		}
		return ok
	})
}

// dataIn counts the strings and numbers of a Go value that are not zero, in whatever order they stand.
func dataIn(t *rapid.T, typ reflect.Type, inputs *structpb.Struct) map[string]int {
	v, err := codec.ValueOf(revealed(t, typ, accepted{checked: inputs}))
	require.NoError(t, err)
	counts := map[string]int{}
	for _, part := range v.Reveal().Walk() {
		// The tag option string writes a zero as "0", and a time has several spellings.
		if text, _ := part.AsString(); text != "" && text != "0" && !strings.Contains(text, "T0") {
			counts[text]++
		} else if number, _ := part.AsNumber(); number != 0 {
			counts[part.String()]++
		}
	}
	return counts
}

func TestReadNeverHidesDrift(t *testing.T) {
	forManyTypes(t, []string{"", "secret", "set"}, func(t *rapid.T, typ inputtypes.Type) bool {
		old, oldOK := accept(t, typ.Go, typ.Input(t, true))
		live, liveOK := accept(t, typ.Go, typ.Input(t, false))
		if !oldOK || !liveOK {
			return false
		}
		// The zero value of a union is written as something that it cannot read.
		if _, readable := accept(t, typ.Go, live.decoded); !readable {
			return false
		}
		read, err := sdk.ReadInputs(refreshOf(old.checked), live.decoded, everything)
		require.NoError(t, err)
		require.Equal(t, dataIn(t, typ.Go, live.checked), dataIn(t, typ.Go, read), "%v\nold %v\nlive %v\nread %v", typ.Go, old, live, shown(read))
		return true
	})
}

func TestASecretWhosePlaceIsGone(t *testing.T) {
	for _, c := range []struct{ inputs, outputs, want string }{
		{`"a":{"Token":S("x")S,"b":1}`, `"a":{"token":"X","b":1}`, `"a":S({"token":"X","b":1})S`},
		{`"a":{"Token":S("x")S,"token":"y"}`, `"a":{"token":"x"}`, `"a":S({"token":"x"})S`},
		{`"a":{"Token":S("x")S}`, `"a":{"Token":"","token":"x"}`, `"a":S({"Token":"","token":"x"})S`},
		{`"a":{"B":{"c":S("x")S}}`, `"a":{"b":{"c":"x"}}`, `"a":S({"b":{"c":"x"}})S`},
		{`"a":{"b":{"C":S("x")S},"d":1}`, `"a":{"b":{"c":"x"},"d":2}`, `"a":{"b":S({"c":"x"})S,"d":2}`},
		{`"a":{"b":{"c":S("x")S},"d":{}}`, `"a":{"b":{},"d":{"c":"x"}}`, `"a":S({"b":{},"d":{"c":"x"}})S`},
		{`"a":{"b":[S("x")S]}`, `"a":{"b":[],"c":["x"]}`, `"a":S({"b":[],"c":["x"]})S`},
		{`"Token":S("x")S`, `"token":"x","host":"h"`, `"token":S("x")S,"host":"h"`},
		{`"a":{"b":[S("x")S]}`, `"a":{"b":["y"],"c":"x"}`, `"a":S({"b":["y"],"c":"x"})S`},
		// A secret that is still in its list has not left it.
		{`"a":{"b":[S("x")S,S("y")S]}`, `"a":{"b":["y","x"],"c":1}`, `"a":{"b":S(["y","x"])S,"c":1}`},
		{`"Token":S("x")S`, `"headers":{"a":["x"]}`, `"headers":S({"a":["x"]})S`},
		// With nothing new, the secret was only left out.
		{`"a":{"b":S("x")S,"c":1}`, `"a":{"c":1,"d":""},"host":"h"`, `"a":{"c":1,"d":""},"host":"h"`},
		{`"a":{"b":S("x")S}`, `"a":{"b":"y","c":1}`, `"a":{"b":S("y")S,"c":1}`},
	} {
		_, marks, err := sdk.DecodePlain[map[string]any](bag(t, "{"+c.inputs+"}"))
		require.NoError(t, err)
		outputs, err := marks.Encode(wiretest.Value(t, "{"+c.outputs+"}"), everything)
		require.NoError(t, err)
		assertBag(t, "{"+c.want+"}", outputs)
	}
}

func TestAZeroValueIsNoCopyOfASecret(t *testing.T) {
	type limits struct {
		Low  int `pulumi:"low,omitzero,string"`
		High int `pulumi:"high,optional,string"`
	}
	for secret, c := range map[string]struct {
		live limits
		want string
	}{"0": {limits{}, `{"high":"0"}`}, "7": {limits{High: 7}, `{"high":S("7")S}`}} {
		_, marks, err := sdk.DecodePlain[limits](bag(t, `{"low":S("`+secret+`")S}`))
		require.NoError(t, err)
		read, err := marks.Encode(c.live, everything)
		require.NoError(t, err)
		assertBag(t, c.want, read)
	}
}

func TestASecretThatReadHasWidenedIsNoChange(t *testing.T) {
	type files struct {
		Contents map[string][][]byte `pulumi:"contents"`
	}
	sent := bag(t, `{"contents":{"plain":[[1]],"hidden":[S([2])S]}}`)
	args, marks, err := sdk.DecodePlain[files](sent)
	require.NoError(t, err)
	read, err := marks.Encode(args, everything)
	require.NoError(t, err)
	const widened = `"contents":S({"plain":["AQ=="],"hidden":["Ag=="]})S`
	assertBag(t, "{"+widened+"}", read)
	assertDiffs[files](t, []diffCase{
		{olds: widened, news: `"contents":{"plain":[[1]],"hidden":[S([2])S]}`},
		{olds: widened, news: `"contents":{"plain":[[1]],"hidden":[S([3])S]}`, want: `contents:update`},
		{olds: widened, news: `"contents":{"plain":[[1]],"hidden":[[2]]}`, want: `contents:update`},
		// With the same spelling, it is the program that has narrowed the secret.
		{olds: widened, news: `"contents":{"plain":["AQ=="],"hidden":[S("Ag==")S]}`, want: `contents:update`},
	})
}

func TestTheMarksOfOneField(t *testing.T) {
	_, marks, err := sdk.DecodePlain[server](bag(t, `{"name":"n","main":@unknown,"tags":S({"a":@unknown,"b":"1"})S}`))
	require.NoError(t, err)
	require.False(t, marks.Field("name").HasUnknown() || marks.Field("size").HasUnknown() || marks.Field("tags").Field("b").HasUnknown())
	require.True(t, marks.Field("main").Field("port").HasUnknown() && marks.Field("tags").HasUnknown() && marks.Field("tags").Field("a").HasUnknown())
}
