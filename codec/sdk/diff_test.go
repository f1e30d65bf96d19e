package sdk_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/inputtypes"
	"github.com/pvwire/pvwire/resourceref"
)

// diffCase has the entries of two bags in shorthand, and the detailed diff as fmt prints it.
type diffCase struct {
	olds, news, want string
	ignore           []string
}

func assertDiffs[T any](t *testing.T, cases []diffCase, opts ...codec.Option) {
	t.Helper()
	for _, c := range cases {
		got, err := sdk.Diff[T](bag(t, "{"+c.olds+"}"), bag(t, "{"+c.news+"}"), c.ignore, opts...)
		require.NoError(t, err)
		assert.Equal(t, "map["+c.want+"]", fmt.Sprint(got.Detailed), "%s to %s", c.olds, c.news)
	}
}

func TestAbsentIsTheZeroValueUnlessTheTypeCanTell(t *testing.T) {
	type args struct {
		Zone    string               `pulumi:"zone,optional"   provider:"replaceOnChanges"`
		Public  bool                 `pulumi:"public,omitzero" provider:"replaceOnChanges"`
		Token   string               `pulumi:"token,optional"  provider:"secret,replaceOnChanges"`
		Size    *int                 `pulumi:"size"            provider:"replaceOnChanges"`
		Rule    rule                 `pulumi:"rule,optional"   provider:"replaceOnChanges"`
		Main    *rule                `pulumi:"main"            provider:"replaceOnChanges"`
		Names   []string             `pulumi:"names"           provider:"replaceOnChanges"`
		Tags    map[string]any       `pulumi:"tags"            provider:"replaceOnChanges"`
		Data    []byte               `pulumi:"data"            provider:"replaceOnChanges"`
		Comment codec.Output[string] `pulumi:"comment"         provider:"replaceOnChanges"`
	}
	assertDiffs[args](t, []diffCase{
		{olds: `"zone":"","token":S("")S,"rule":{"port":0,"proto":""}`, news: `"public":false`},
		{olds: `"zone":""`, news: `"zone":"a"`, want: `zone:update-replace`},
		{olds: `"public":true`, news: ``, want: `public:delete-replace`},
		{olds: `"public":false`, news: `"public":S(false)S`, want: `public:update`},
		{olds: `"size":0`, news: ``, want: `size:delete-replace`},
		{olds: `"comment":""`, news: ``, want: `comment:delete-replace`},
		{olds: `"rule":{"port":0,"proto":""}`, news: `"rule":{"port":1}`, want: `rule.port:update-replace`},
		{olds: `"names":[],"main":{"proto":""}`, news: `"tags":{},"comment":null`, want: `comment:add main:delete names:delete tags:add`},
		{olds: `"tags":{"a":null,"b":[]}`, news: `"tags":{}`, want: `tags.a:delete tags.b:delete`},
		{olds: ``, news: `"data":[]`, want: `data:add`},
		{olds: `"data":""`, news: ``, want: `data:delete`},
		{olds: `"data":""`, news: `"data":[0]`, want: `data:update-replace`},
		{olds: ``, news: `"names":[""],"tags":{"a":""}`, want: `names:add-replace tags:add-replace`},
	})
}

// redacted has a marshaler that loses what it holds.
type redacted string

func (redacted) MarshalProperty() (any, error) { return "hidden", nil }

// level has a zero value that is written as a name, which reads back as another value.
type level int

func (l level) MarshalText() ([]byte, error) { return []byte([]string{"low", "low", "high"}[l]), nil }

func (l *level) UnmarshalText(text []byte) error {
	*l = map[string]level{"low": 1, "high": 2}[string(text)]
	return nil
}

func TestSpellingsOfOneValueAreTheSame(t *testing.T) {
	type args struct {
		At       time.Time        `pulumi:"at,optional"    provider:"replaceOnChanges"`
		Name     inputtypes.Lower `pulumi:"name,optional"  provider:"replaceOnChanges"`
		Level    level            `pulumi:"level,optional" provider:"replaceOnChanges"`
		Data     []byte           `pulumi:"data"           provider:"replaceOnChanges"`
		Redacted *redacted        `pulumi:"redacted"       provider:"replaceOnChanges"`
	}
	assertDiffs[args](t, []diffCase{
		{olds: `"at":"2020-01-01T00:00:00Z","name":"db","data":"AQI="`, news: `"at":"2020-01-01T02:00:00.0+02:00","name":"DB","data":[1,2]`},
		{olds: `"at":"0001-01-01T00:00:00Z","name":"","level":"low"`, news: ``},
		{olds: `"at":"2020-01-01T00:00:00Z","name":"a"`, news: `"at":"2020-01-01T00:00:00+02:00","name":"b"`, want: `at:update-replace name:update-replace`},
		{olds: `"name":"a"`, news: `"name":S("A")S`, want: `name:update`},
		{olds: `"at":"old state that does not parse"`, news: `"at":"2020-01-01T00:00:00Z"`, want: `at:update-replace`},
		{olds: `"redacted":"a"`, news: `"redacted":"b"`, want: `redacted:update`},
	})
}

func TestOldStateOfAnotherShape(t *testing.T) {
	assertDiffs[server](t, []diffCase{
		{olds: `"main":[{"port":1}],"tags":"a=b"`, news: `"main":{"port":1},"tags":{"a":"b"}`, want: `main:update-replace tags:update`},
	})
}

func TestReferencesAndUnknownsChange(t *testing.T) {
	type args struct {
		Network resourceref.Ref `pulumi:"network,optional" provider:"replaceOnChanges"`
		Size    int             `pulumi:"size,optional"`
		Any     any             `pulumi:"any"`
	}
	const ref = `"network":{@ref,"urn":"u","id":`
	assertDiffs[args](t, []diffCase{
		{olds: ref + `"a"}`, news: ref + `"a"}`},
		{olds: ref + `"a"}`, news: ref + `"b"}`, want: `network:update-replace`},
		{olds: ref + `""}`, news: ref + `""}`, want: `network:update-replace`},
		{olds: `"size":@unknown,"any":[@unknown]`, news: `"size":@unknown,"any":[@unknown]`, want: `any[0]:update size:update`},
	})
}

func TestSets(t *testing.T) {
	type args struct {
		Zones []string    `pulumi:"zones" provider:"set,replaceOnChanges"`
		Rules []rule      `pulumi:"rules" provider:"set"`
		Times []time.Time `pulumi:"times" provider:"set"`
	}
	const a1, a2, b1 = `{"port":1,"proto":"a"}`, `{"port":2,"proto":"a"}`, `{"port":1,"proto":"b"}`
	assertDiffs[args](t, []diffCase{
		{olds: `"zones":["a","b","b"],"rules":[{"port":1},` + a1 + `]`, news: `"zones":["b","a","b"],"rules":[` + a1 + `,{"port":1,"proto":""}]`},
		{olds: `"times":["2020-01-01T00:00:00Z","2021-01-01T00:00:00Z"]`, news: `"times":["2021-01-01T01:00:00+01:00","2020-01-01T00:00:00Z"]`},
		{olds: `"zones":S(["b","a"])S`, news: `"zones":[S("a")S,"b"]`},
		{olds: `"zones":["a","b","c"]`, news: `"zones":["c","b","x"]`, want: `zones[0]:delete-replace zones[2]:add-replace`},
		{olds: `"zones":["a","b"]`, news: `"zones":["x","a","b"]`, want: `zones[0]:add-replace`},
		{olds: `"zones":["a","b"]`, news: `"zones":["x","b"]`, want: `zones[0]:update-replace`},
		{olds: `"zones":["a","a"]`, news: `"zones":["a"]`, want: `zones[1]:delete-replace`},
		{olds: `"zones":["a","b"]`, news: `"zones":["b",S("a")S]`, want: `zones[0]:delete zones[1]:add`},
		{olds: `"zones":["a","b"]`, news: `"zones":["b",@unknown]`, want: `zones[0]:delete-replace zones[1]:add-replace`},
		{olds: `"zones":S(["a"])S`, news: `"zones":S(["b","a"])S`, want: `zones:update-replace`},
		{olds: `"rules":[` + a1 + `,` + b1 + `]`, news: `"rules":[` + a2 + `,` + b1 + `]`, want: `rules[0].port:update`},
		{olds: `"rules":[` + a1 + `,` + b1 + `]`, news: `"rules":[` + b1 + `,` + a2 + `]`, want: `rules[0]:delete rules[1]:add`},
		{olds: `"rules":[` + a1 + `]`, news: `"rules":[` + b1 + `]`, want: `rules[0].proto:update-replace`},
		{olds: `"rules":[` + a1 + `,` + b1 + `]`, news: `"rules":[` + b1 + `,` + a2 + `]`, ignore: []string{"rules[*].port"}},
	})
}

func TestLargeAndDeepSetsAreQuick(t *testing.T) {
	type node struct {
		Name     string `pulumi:"name,optional" provider:"replaceOnChanges"`
		Children []node `pulumi:"children"      provider:"set"`
	}
	var forwards, backwards []string
	for i := range 10000 {
		forwards, backwards = append(forwards, fmt.Sprintf(`{"name":"%d"}`, i)), append(backwards, fmt.Sprintf(`{"name":"%d"}`, 9999-i))
	}
	nested := func(name string) string {
		return strings.Repeat(`"children":[{`, 60) + `"name":` + name + strings.Repeat(`}]`, 60)
	}
	assertDiffs[node](t, []diffCase{
		{olds: `"children":[` + strings.Join(forwards, ",") + `]`, news: `"children":[` + strings.Join(backwards, ",") + `]`},
		{olds: nested(`"a"`), news: nested(`S("a")S`), want: strings.Repeat("children[0].", 60) + "name:update"},
	})
}

func TestPathsAreInTheEnginesDialect(t *testing.T) {
	assertDiffs[server](t, []diffCase{
		{olds: `"tags":{"C:\\data\\":"a","b":"a"}`, news: `"tags":{"C:\\data\\":"b","b":"b"}`, want: `tags:update`},
		{olds: `"tags":{"C:\\data\\":"a"}`, news: `"tags":{"C:\\data\\":"a","a\\b":"b"}`, want: `tags["a\b"]:add`},
		{olds: `"tags":{"a\nb":"a","\\\"":"a"}`, news: `"tags":{}`, want: `tags["\\""]:delete tags["a` + "\n" + `b"]:delete`},
		{olds: `"tags":{"a\\b":"a"}`, news: `"tags":{"a\\b":"b"}`, ignore: []string{`tags["a\b"]`}},
		{olds: `"size":1,"name":"a"`, news: `"size":2,"name":"b"`, ignore: []string{"tags[Name]", ".size", "a[", "name"}, want: `size:update`},
	})
	assertDiffs[map[string]int](t, []diffCase{{olds: ``, news: `"a\\":1,"a.b\\":1`, want: `["a.b\ "]:add a\:add`}})
}
