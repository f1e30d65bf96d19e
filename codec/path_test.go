package codec_test

import (
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/sig"
)

func TestParsePath(t *testing.T) {
	for text, printed := range map[string]string{
		``: ``, `spec.ports[0]["a.b"]`: `spec.ports[0]["a.b"]`, `x-y.0a`: `["x-y"]["0a"]`, `a.["b"]`: `a.b`, `a.[0]`: `a[0]`,
		`.a`: `a`, `a..b`: `a.b`, `a[0]b`: `a[0].b`, `*.a[*]`: `[*].a[*]`, `["*"]`: `["*"]`, `[""]`: `[""]`,
		`["a\"b"]`: `["a\"b"]`, `["s\\"]`: `["s\\"]`, `["C:\dir"]`: `["C:\\dir"]`, `["\u001b"]`: `["\x1b"]`,
	} {
		assert.Equal(t, printed, wiretest.Path(t, text).String(), text)
	}
	for text, printed := range map[string]string{`["*"]`: `[*]`, `["a\nb\"c"]`: `["a\\nb\"c"]`} {
		path, err := codec.ParseLegacyPath(text)
		require.NoError(t, err)
		assert.Equal(t, printed, path.String())
	}
	for _, text := range []string{`CANARY.`, `a[`, `a[CANARY]`, `a['CANARY']`, `a["CANARY`, `a["b"c]`, `a[]`} {
		wiretest.Fails(t, errorOf(codec.ParsePath(text)), codec.ErrSyntax, "")
	}
}

func TestEveryPrintedPathFindsItsLeaf(t *testing.T) {
	v := wiretest.Value(t, `{"m":{"a.b/c":1,"x-y":2,"q\"r":3,"*":4,"0":5,"":6,"s\\":7,"[t]":8}}`)
	count := 0
	for path, part := range v.Walk() {
		found, err := v.Get(wiretest.Path(t, path.String()))
		require.NoError(t, err)
		assert.True(t, found.Equal(part), path)
		count++
	}
	assert.Equal(t, 10, count)
}

func TestGet(t *testing.T) {
	v := wiretest.Value(t, `{"s":S({"k":[7]})S,"l":[1],"u":@unknown}`)
	got, err := v.Get(wiretest.Path(t, "s.k[0]"))
	require.NoError(t, err)
	wiretest.Encodes(t, `S(7)S`, got)
	for path, at := range map[string]string{"x.y": "x", "l[1]": "l[1]", "l[-1]": "l[-1]", "l.a": "l", "l[*]": "l", "s.k.CANARY": "s"} {
		wiretest.Fails(t, errorOf(v.Get(wiretest.Path(t, path))), codec.ErrMissing, at)
	}
	wiretest.Fails(t, errorOf(v.Get(wiretest.Path(t, "u.a"))), codec.ErrUnknown, "u")
}

func TestSet(t *testing.T) {
	for _, c := range []struct{ before, path, after string }{
		{`{}`, `a[0].b`, `{"a":[{"b":S(9)S}]}`},
		{`[1]`, `[1]`, `[1,S(9)S]`},
		{`{"a":S({"b":1,"c":S(2)S})S,"z":S(S(1)S)S}`, `a.b`, `{"a":S({"b":9,"c":2})S,"z":S(S(1)S)S}`},
		{`{@output,"dependencies":["d"],"value":{"a":1}}`, `a`, `{@output,"dependencies":["d"],"value":{"a":S(9)S}}`},
		{`{"a":{@output,"dependencies":["d"]}}`, `a`, `{"a":{@output,"dependencies":["d"],"secret":true,"value":9}}`},
		{`[{"a":1},{}]`, `[*].a`, `[{"a":S(9)S},{"a":S(9)S}]`},
		{`{}`, `a[*]`, `{}`},
	} {
		before := wiretest.Value(t, c.before)
		got, err := before.Set(wiretest.Path(t, c.path), codec.Number(9).WithSecret())
		require.NoError(t, err)
		wiretest.Encodes(t, c.after, got)
		wiretest.Encodes(t, c.before, before)
	}
	v := wiretest.Value(t, `{"l":[],"n":1,"u":@unknown,"s":S({"CANARY":1})S}`)
	set := func(path string) error { return errorOf(v.Set(wiretest.Path(t, path), codec.Value{})) }
	wiretest.Fails(t, set("l[1]"), codec.ErrMissing, "l[1]")
	wiretest.Fails(t, set("n.a"), codec.ErrMissing, "n")
	wiretest.Fails(t, set("u.a"), codec.ErrUnknown, "u")
	wiretest.Fails(t, set("s.*.a"), codec.ErrMissing, "s")
	wiretest.Fails(t, set(sig.Key), codec.ErrMalformed, "")
}

func TestDelete(t *testing.T) {
	for _, c := range []struct{ before, path, after string }{
		{`{"a":[1,2]}`, `a[0]`, `{"a":[null,2]}`},
		{`{"a":S([{"b":1,"c":2},{"b":3}])S}`, `a[*].b`, `{"a":S([{"c":2},{}])S}`},
		{`{"a":S(S(1)S)S}`, `a.b`, `{"a":S(S(1)S)S}`},
	} {
		got, err := wiretest.Value(t, c.before).Delete(wiretest.Path(t, c.path))
		require.NoError(t, err)
		wiretest.Encodes(t, c.after, got)
	}
}

func TestWalkAndMatchStopAtSecrets(t *testing.T) {
	v := wiretest.Value(t, `{"a":[{"k":1}],"b":[S({"k":2})S],"s":S({"CANARY":[{"k":3}]})S}`)
	var walked, matched []string
	for path := range v.Walk() {
		walked = append(walked, path.String())
	}
	for path, part := range v.Match(wiretest.Path(t, "*.*.k")) {
		matched = append(matched, path.String()+"="+part.String())
	}
	assert.Equal(t, []string{"", "a", "a[0]", "a[0].k", "b", "b[0]", "s"}, walked)
	assert.Equal(t, []string{"a[0].k=1", "b[0].k=[secret]"}, matched)
	assert.True(t, wiretest.Path(t, "a[*]").Covers(wiretest.Path(t, "a[0].k")))
	assert.False(t, wiretest.Path(t, "a[*]").Covers(wiretest.Path(t, "a")))
	assert.False(t, wiretest.Path(t, "a[*]").Covers(wiretest.Path(t, "b[0]")))
}

func TestTransform(t *testing.T) {
	v := wiretest.Value(t, `{"keep":S([S("x")S])S,"l":[true,1],"s":S({"CANARY":S(2)S,"b":true})S}`)
	got, err := v.Transform(func(path codec.Path, part codec.Value) (codec.Value, error) {
		assert.NotContains(t, path.String()+part.String(), "CANARY")
		if n, ok := part.Reveal().AsNumber(); ok {
			return codec.Number(10 * n), nil
		}
		if part.Kind() == codec.KindBool {
			return part, codec.Omit
		}
		return part, nil
	})
	require.NoError(t, err)
	wiretest.Encodes(t, `{"keep":S([S("x")S])S,"l":[null,10],"s":S({"CANARY":20})S}`, got)

	failure := errors.New("no")
	fail := func(codec.Path, codec.Value) (codec.Value, error) { return codec.Value{}, failure }
	wiretest.Fails(t, errorOf(wiretest.Value(t, `[1]`).Transform(fail)), failure, "[0]")
	wiretest.Fails(t, errorOf(v.Transform(fail)), codec.ErrWithheld, "keep")
}

func TestMarksComeOffAndGoBack(t *testing.T) {
	const inputs = `{"a":{"pw":S("x")S,"n":1},"l":[1,S(2)S],"o":{@output,"value":1,"dependencies":["d"]},"s":S({"CANARY":S(1)S})S}`
	plain, marks := wiretest.Value(t, inputs).RevealMarks()
	wiretest.Encodes(t, `{"a":{"pw":"x","n":1},"l":[1,2],"o":1,"s":{"CANARY":1}}`, plain)
	assert.True(t, marks.Apply(plain).Equal(wiretest.Value(t, inputs)))
	assert.True(t, slices.EqualFunc(slices.Collect(marks.SecretPaths()), []string{"a.pw", "l[1]", "s"},
		func(p codec.Path, want string) bool { return p.String() == want }))
	wiretest.Encodes(t, `{"a":S("x:1")S,"l":S([2])S,"new":1}`, marks.Apply(wiretest.Value(t, `{"a":"x:1","l":[2],"new":1}`)))
}

func TestDiff(t *testing.T) {
	before := wiretest.Value(t, `{"gone":1,"l":[1,2],"token":"CANARY-a","same":"CANARY","in":S({"CANARY-k":1})S,"shape":"CANARY",
		"o":{@output,"value":{"a":1},"dependencies":["x"]}}`)
	after := wiretest.Value(t, `{"l":[1,3,4],"token":S("CANARY-b")S,"same":S("CANARY")S,"in":S({"CANARY-j":1})S,"shape":[S("CANARY")S],
		"o":{@output,"value":{"a":2},"dependencies":["y"]}}`)
	var got []string
	for _, c := range codec.Diff(before, after) {
		got = append(got, c.Path.String()+" "+c.What.String()+": "+c.Old.String()+" "+c.New.String())
	}
	assert.Equal(t, []string{
		"gone removed: 1 null",
		"in changed: [secret] [secret]",
		"l[1] changed: 2 3",
		"l[2] added: null 4",
		`o dependencies changed: {"a": 1} {"a": 2}`,
		"o.a changed: 1 2",
		"same secrecy changed: [secret] [secret]",
		"shape changed: [secret] [secret]",
		"token changed, secrecy changed: [secret] [secret]",
	}, got)
}

func TestAPathIsTextInJSON(t *testing.T) {
	paths := map[string]codec.Path{"p": codec.Path{}.Key("a.b").Index(2).Wildcard()}
	text, err := json.Marshal(paths)
	require.NoError(t, err)
	assert.Equal(t, `{"p":"[\"a.b\"][2][*]"}`, string(text))

	var back map[string]codec.Path
	require.NoError(t, json.Unmarshal(text, &back))
	assert.True(t, paths["p"].Equal(back["p"]))

	kept := back["p"]
	require.ErrorIs(t, kept.UnmarshalText([]byte("a[")), codec.ErrSyntax)
	assert.True(t, kept.Equal(back["p"]))
}
