package direct_test

import (
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/direct"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

// script is a type whose route runs it. Its adapter gives another result, so that tests can tell
// which of the two was used.
type script func(*direct.Builder)

var scripts = direct.Option(
	[]codec.Option{codec.Adapt(func(script) (any, error) { return "declined", nil }, nil)},
	direct.For(func(b *direct.Builder, s script) { s(b) }, nil),
)

func run(t *testing.T, s script, opts ...codec.Option) codec.Value {
	t.Helper()
	v, err := codec.ValueOf(s, append([]codec.Option{scripts}, opts...)...)
	require.NoError(t, err)
	return v
}

func TestABuilderWritesEveryKind(t *testing.T) {
	wiretest.Encodes(t, `{"a":S([null,@unknown,true,{@output,"dependencies":["u","v"],"value":1}])S,
		"b":{@bytes,"value":"/w=="},"c":{@asset,"text":"x"},"d":{@ref,"urn":"u"},"e":{}}`,
		run(t, func(b *direct.Builder) {
			b.Map(func() {
				b.Key("e")
				b.Map(func() {})
				b.Key("a")
				b.Marked(true, nil, func() {
					b.List(func() {
						b.Null()
						b.Unknown()
						b.Bool(true)
						b.Marked(true, []resourceref.URN{"v", "u", "v"}, func() { b.Number(1) })
					})
				})
				b.Key("b")
				b.Text("\xff")
				b.Key("c")
				b.Member(asset.FromText("x"))
				b.Key("d")
				b.Ref(resourceref.Ref{URN: "u"})
			})
		}))
}

func TestWhatBreaksARuleOrALimitGoesToTheAdapter(t *testing.T) {
	withKeys := func(keys ...string) script {
		return func(b *direct.Builder) {
			b.Map(func() {
				for _, key := range keys {
					b.Key(key)
					b.Null()
				}
			})
		}
	}
	var endlessLists, endlessSecrets script
	endlessLists = func(b *direct.Builder) { b.List(func() { endlessLists(b); endlessLists(b) }) }
	endlessSecrets = func(b *direct.Builder) { b.Marked(true, nil, func() { endlessSecrets(b) }) }
	var doubling func(b *direct.Builder, levels int)
	doubling = func(b *direct.Builder, levels int) {
		b.List(func() {
			for range min(levels, 1) * 2 {
				doubling(b, levels-1)
			}
		})
	}
	for name, s := range map[string]script{
		"declining":            func(b *direct.Builder) { b.List(func() { b.List(b.Decline); b.Map(func() {}) }) },
		"no value":             func(*direct.Builder) {},
		"two values":           func(b *direct.Builder) { b.Null(); b.Null() },
		"an empty secret":      func(b *direct.Builder) { b.List(func() { b.Marked(true, nil, func() {}) }) },
		"a repeated key":       withKeys("a", "a"),
		"the signature key":    withKeys(sig.Key),
		"a key of bytes":       withKeys("\xff"),
		"a nil asset":          func(b *direct.Builder) { b.Member(nil) },
		"a bad reference":      func(b *direct.Builder) { b.Ref(resourceref.Ref{ID: "a", IDUnknown: true}) },
		"a cycle of lists":     endlessLists,
		"a cycle of secrets":   endlessSecrets,
		"a list shared 2^60 ×": func(b *direct.Builder) { doubling(b, 60) },
	} {
		assert.Equal(t, `"declined"`, run(t, s).String(), name)
	}

	nested := func(b *direct.Builder) { b.List(func() { b.Marked(true, nil, b.Null) }) }
	assert.Equal(t, codec.KindList, run(t, nested, codec.MaxDepth(2)).Kind())
	assert.Equal(t, `"declined"`, run(t, nested, codec.MaxDepth(1)).String())
	long := func(b *direct.Builder) { b.Text(strings.Repeat("a", 20)) }
	assert.NotEqual(t, `"declined"`, run(t, long, codec.MaxSize(22)).String())
	assert.Equal(t, `"declined"`, run(t, long, codec.MaxSize(21)).String())
}

func TestADeclinedValueLeavesNothingBehind(t *testing.T) {
	var kept *direct.Builder
	half := script(func(b *direct.Builder) { kept = b; b.Map(func() { b.Key("half"); b.List(b.Decline) }) })
	v, err := codec.ValueOf(map[string]any{"a": 1, "b": half, "c": 2}, scripts)
	require.NoError(t, err)
	wiretest.Encodes(t, `{"a":1,"b":"declined","c":2}`, v)
	assert.Panics(t, kept.Null, "a Builder that is kept must not reach a later call's values")
}

func TestARouteNeverPassesAnAdapterBy(t *testing.T) {
	routed := script(func(b *direct.Builder) { b.Text("routed") })
	for _, c := range []struct {
		other codec.Option
		want  string
	}{
		{scripts, `"routed"`},
		{codec.Adapt[time.Duration](nil, nil), `"routed"`},
		{codec.Adapt[[]*big.Int](nil, nil), `"routed"`},
		{codec.Adapt[string](nil, nil), `"declined"`},
		{codec.Adapt[map[string]any](nil, nil), `"declined"`},
		{codec.Adapt[*asset.Asset](nil, nil), `"declined"`},
		{codec.Adapt[setting](nil, nil), `"declined"`},
	} {
		for _, opts := range [][]codec.Option{{scripts, c.other}, {c.other, scripts}} {
			v, err := codec.ValueOf(routed, opts...)
			require.NoError(t, err)
			assert.Equal(t, c.want, v.String())
		}
	}
	v, err := codec.ValueOf([]any{routed, time.Second}, scripts, codec.Adapt(func(d time.Duration) (any, error) { return d.String(), nil }, nil))
	require.NoError(t, err)
	wiretest.Encodes(t, `["routed","1s"]`, v)
}

type words []codec.Value

func TestReadingIsLeftToTheCodecWhereMarksComeOff(t *testing.T) {
	option := direct.Option(nil, direct.Route{}, direct.For(nil, func(v codec.Value) (words, bool) {
		length, _ := v.Len()
		return words{codec.String("routed")}, length == 1
	}))
	isRouted := func(w words) bool { return len(w) == 1 && w[0].Equal(codec.String("routed")) }
	read := func(short string, opts ...codec.Option) (w words) {
		require.NoError(t, wiretest.Value(t, short).Into(&w, append(opts, option)...))
		return w
	}
	const dependent = `[{@output,"dependencies":["u"],"value":1}]`
	assert.True(t, isRouted(read(`[S(1)S]`)))
	assert.True(t, isRouted(read(dependent, codec.RevealSecrets())))
	assert.False(t, isRouted(read(`[1,2]`)))
	assert.False(t, isRouted(read(`[S(1)S]`, codec.RevealSecrets())))
	assert.False(t, isRouted(read(dependent, codec.DropDependencies())))

	var hidden secret.Value[words]
	require.NoError(t, wiretest.Value(t, `[S(1)S]`).Into(&hidden, option))
	assert.False(t, isRouted(hidden.Reveal()))
	wiretest.Fails(t, wiretest.Value(t, `S([1])S`).Into(new(words), option), codec.ErrSecret, "")

	v, err := codec.ValueOf(words{codec.Bool(true)}, option)
	require.NoError(t, err)
	wiretest.Encodes(t, `[true]`, v)
}
