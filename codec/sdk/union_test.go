package sdk_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/inputtypes"
	"github.com/pvwire/pvwire/secret"
)

type sourced[T any] struct {
	Source T `pulumi:"source,optional"`
}

// member is a union in an interface, as in the example of codec.Adapt.
type member any

func readMember(v codec.Value) (member, error) {
	var members inputtypes.OneOf
	switch err := v.Into(&members); {
	case err != nil:
		return nil, err
	case (members.Git == nil) == (members.Image == nil):
		return nil, errors.New("give either git or image")
	case members.Git != nil:
		return *members.Git, nil
	}
	return *members.Image, nil
}

func writeMember(m member) (any, error) {
	if git, isGit := m.(inputtypes.Git); isGit {
		return inputtypes.OneOf{Git: &git}, nil
	}
	return inputtypes.OneOf{Image: new(m.(inputtypes.Image))}, nil
}

// assertChecks asserts what Check makes of the entries of a bag: the same entries if want is empty.
func assertChecks[T any](t *testing.T, defaults T, news, want string, opts ...codec.Option) []sdk.Failure {
	t.Helper()
	checked, failures, err := sdk.Check(bag(t, "{"+news+"}"), defaults, opts...)
	require.NoError(t, err)
	if want == "" {
		want = news
	}
	assertBag(t, "{"+want+"}", checked)
	return failures
}

func assertTagsHold[T any](t *testing.T, opts ...codec.Option) {
	t.Helper()
	opts = append(opts, codec.RefuseExtraKeys())
	git := func(entries string) string { return `"source":{"git":{` + entries + `}}` }
	for _, url := range []string{`"url":"u"`, `"url":@unknown`} {
		assert.Empty(t, assertChecks(t, sourced[T]{}, git(url+`,"token":"t","key":"k"`), git(url+`,"token":S("t")S,"key":S("k")S`), opts...))
		assert.Equal(t, []sdk.Failure{{"source.git.brnach", "there is no such property; the properties are branch, key, paths, token, url"}},
			assertChecks(t, sourced[T]{}, git(url+`,"brnach":"b"`), "", opts...))
	}
	assert.Empty(t, assertChecks(t, sourced[T]{}, `"source":{"git":@unknown}`, "", opts...))
	assert.Equal(t, []sdk.Failure{{"source.gti", "there is no such property; the properties are git, image"}},
		assertChecks(t, sourced[T]{}, `"source":{"image":{"tag":"t"},"gti":1}`, "", opts...))
	assert.Equal(t, []sdk.Failure{{"source", "there is no such property; the properties are tag, tier"}},
		assertChecks(t, sourced[T]{}, `"source":S({"image":{"tag":"t","CANARY":1}})S`, "", opts...))
	assert.Equal(t, []sdk.Failure{{"source.image.tier", `expected one of "free", "paid"`}},
		assertChecks(t, sourced[T]{}, `"source":{"image":{"tag":@unknown,"tier":"gold"}}`, "", opts...))
	assert.Equal(t, []sdk.Failure{{"source.git.url", "a value is required"}}, assertChecks(t, sourced[T]{}, git(`"token":"t"`), git(`"token":S("t")S`), opts...))
	assert.Empty(t, assertChecks(t, sourced[T]{}, git(`"branch":"b"`), git(`"branch":"b","url":"home"`), append(opts, sdk.Defaults(inputtypes.Git{URL: "home"}))...))

	assertDiffs[sourced[T]](t, []diffCase{
		{olds: git(`"url":"u","branch":"main","token":S("")S,"paths":["a","b"]`), news: git(`"url":"u","branch":"Main","paths":["b","a"]`)},
		{olds: git(`"url":"u"`), news: git(`"url":"v","branch":"b"`), want: `source.git.branch:add source.git.url:update-replace`},
		{olds: git(`"url":"u"`), news: git(`"url":"u","branch":@unknown`), want: `source.git.branch:add`},
		{olds: git(`"url":"u"`), news: git(`"url":@unknown`), want: `source.git.url:update-replace`},
		{olds: git(`"url":"u"`), news: git(`"url":S("u")S`), want: `source.git.url:update`},
		{olds: git(`"url":"u"`), news: `"source":{"image":{"tag":"t"}}`, want: `source.git:delete-replace source.image:add`},
		{olds: git(`"url":"u"`), news: `"source":@unknown`, want: `source:update-replace`},
		{olds: ``, news: `"source":@unknown`, want: `source:add-replace`},
		{olds: `"source":{"image":{"tag":"t"}}`, news: `"source":{"image":@unknown}`, want: `source.image:update`},
	}, opts...)
}

func TestTagsHoldInsideAMarshaler(t *testing.T) { assertTagsHold[inputtypes.Source](t) }

func TestTagsHoldInsideAnAdaptedUnion(t *testing.T) {
	assertTagsHold[member](t, codec.Adapt(writeMember, readMember))
}

// auth is a union with a discriminator, whose unmarshaler also validates and takes an old name.
type auth struct{ user, password, token string }

type (
	basicAuth struct {
		Kind     string `pulumi:"kind"`
		User     string `pulumi:"user"     provider:"replaceOnChanges"`
		Password string `pulumi:"password" provider:"secret"`
	}
	tokenAuth struct {
		Token secret.Value[string] `pulumi:"token,optional"`
		Old   secret.Value[string] `pulumi:"bearer,optional"`
	}
)

func (a auth) MarshalProperty() (any, error) {
	if a.token != "" {
		return map[string]any{"kind": "token", "token": secret.New(a.token)}, nil
	}
	return basicAuth{"basic", a.user, a.password}, nil
}

func (a *auth) UnmarshalProperty(v codec.Value) error {
	var head struct {
		Kind string `pulumi:"kind"`
	}
	var basic basicAuth
	var token tokenAuth
	switch err := v.Into(&head); {
	case err != nil:
		return err
	case head.Kind == "basic" && v.Into(&basic) == nil:
		*a = auth{user: basic.User, password: basic.Password}
	case head.Kind == "token" && v.Into(&token) == nil:
		*a = auth{token: token.Token.Reveal() + token.Old.Reveal()}
	default:
		return errors.New("no such kind")
	}
	return nil
}

func TestAUnionWithADiscriminator(t *testing.T) {
	for news, want := range map[string]string{
		`{"kind":"basic","user":@unknown,"password":"p"}`: `{"kind":"basic","user":@unknown,"password":S("p")S}`,
		`{"kind":"token","token":"t"}`:                    `{"kind":"token","token":S("t")S}`,
		// The tags cannot be seen, or do not name the key that was given.
		`{"kind":@unknown,"user":"u","password":"p"}`: `S({"kind":@unknown,"user":"u","password":"p"})S`,
		`{"kind":"token","bearer":"t"}`:               `S({"kind":"token","bearer":"t"})S`,
	} {
		assert.Empty(t, assertChecks(t, sourced[*auth]{}, `"source":`+news, `"source":`+want, codec.RefuseExtraKeys()), news)
	}
	assert.Equal(t, []sdk.Failure{{"source.user", "there is no such property; the properties are kind, token"}},
		assertChecks(t, sourced[*auth]{}, `"source":{"kind":"token","token":S("t")S,"user":"u"}`, "", codec.RefuseExtraKeys()))

	assert.Empty(t, assertChecks(t, sourced[*auth]{}, `"source":{"kind":"basic","user":"u","password":"","pin":S(1)S}`,
		`"source":S({"kind":"basic","user":"u","password":"","pin":1})S`), "the secret may be written under another key")

	const basic = `"source":{"kind":"basic","user":"u","password":`
	assertDiffs[sourced[*auth]](t, []diffCase{
		{olds: basic + `S("p")S}`, news: basic + `S(@unknown)S}`, want: `source.password:update`},
		{olds: basic + `S("p")S}`, news: `"source":S({"kind":@unknown})S`, want: `source:update-replace`},
		{olds: `"source":S({"kind":"token","token":"t"})S`, news: `"source":S({"kind":"token","bearer":"t"})S`},
	})
}

// password and account have marshalers only, and are read by their own layout.
type (
	password string
	account  struct {
		Name string `pulumi:"name" provider:"replaceOnChanges"`
		PIN  int    `pulumi:"pin"`
	}
)

func (p password) MarshalProperty() (any, error) { return secret.New(string(p)), nil }

func (a account) MarshalProperty() (any, error) {
	return map[string]any{"name": a.Name, "pin": secret.New(a.PIN)}, nil
}

func TestAMarshalerAloneCanAskForASecret(t *testing.T) {
	assert.Empty(t, assertChecks(t, sourced[[]password]{}, `"source":["p"]`, `"source":[S("p")S]`))
	assert.Empty(t, assertChecks(t, sourced[*account]{}, `"source":{"name":"n","pin":1}`, `"source":{"name":"n","pin":S(1)S}`))
	assertDiffs[sourced[*account]](t, []diffCase{{olds: `"source":{"name":"a","pin":1}`, news: `"source":{"name":"b","pin":1}`, want: `source.name:update-replace`}})
}

func TestInputsThatAreAUnionAsAWhole(t *testing.T) {
	assert.Empty(t, assertChecks(t, auth{}, `"kind":"token","bearer":"t"`, `"kind":S("token")S,"bearer":S("t")S`))
	assertDiffs[auth](t, []diffCase{
		{olds: `"kind":"basic","user":"a","password":"p"`, news: `"kind":"basic","user":"b","password":"p"`, want: `user:update-replace`},
		{olds: `"kind":"token","bearer":"a"`, news: `"kind":"token","bearer":"b"`, want: `bearer:update`},
	})
}

func TestUnionsThatAreReadInUnusualWays(t *testing.T) {
	git := func(entries string) string { return `"source":{"git":{` + entries + `}}` }
	t.Run("with no encoder", func(t *testing.T) {
		type opaque struct{ m member }
		reader := codec.Adapt(nil, func(v codec.Value) (opaque, error) {
			m, err := readMember(v)
			return opaque{m}, err
		})
		assert.Len(t, assertChecks(t, sourced[*opaque]{}, git(`"url":"u","token":"t","x":1`), git(`"url":"u","token":S("t")S,"x":1`), reader, codec.RefuseExtraKeys()), 1)
		assertDiffs[sourced[*opaque]](t, []diffCase{
			{olds: git(`"url":"u","branch":"a"`), news: git(`"url":"u","branch":"A"`)},
			{olds: git(`"url":"u"`), news: git(`"url":"v"`), want: `source.git.url:update-replace`},
		}, reader)
	})
	t.Run("dropping a member", func(t *testing.T) {
		prefersImages := codec.Adapt(writeMember, func(v codec.Value) (member, error) {
			var members inputtypes.OneOf
			err := v.Into(&members)
			return *members.Image, err
		})
		const both = `"source":{"image":{"tag":"t"},"git":{"url":"u","token":`
		assert.Empty(t, assertChecks(t, sourced[member]{}, both+`"t"}}`, both+`S("t")S}}`, prefersImages))
		// The decoder panics when it is tried on an unknown.
		assertDiffs[sourced[member]](t, []diffCase{
			{olds: both + `"t"}}`, news: `"source":{"image":{"tag":"t"}}`},
			{olds: both + `"t"}}`, news: `"source":@unknown`, want: `source:update-replace`},
		}, prefersImages)
	})
	t.Run("through another unmarshaler", func(t *testing.T) {
		wrapper := codec.Adapt(func(m member) (any, error) { return m, nil }, func(v codec.Value) (member, error) {
			var sources []inputtypes.Source
			err := v.Into(&sources)
			return sources, err
		})
		assert.Equal(t, []sdk.Failure{{"source[1].x", "there is no such property; the properties are git, image"}},
			assertChecks(t, sourced[member]{}, `"source":[@unknown,{"git":{"url":"u","key":"k"},"x":1}]`,
				`"source":[@unknown,{"git":{"url":"u","key":S("k")S},"x":1}]`, wrapper, codec.RefuseExtraKeys()))
		assertDiffs[sourced[member]](t, []diffCase{{olds: ``, news: `"source":@unknown`, want: `source:add-replace`}}, wrapper)
	})
	t.Run("into another shape", func(t *testing.T) {
		joined := codec.Adapt(nil, func(v codec.Value) (inputtypes.Lower, error) {
			var parts []string
			err := v.Into(&parts)
			return inputtypes.Lower(strings.Join(parts, "")), err
		})
		assertDiffs[sourced[inputtypes.Lower]](t, []diffCase{
			{olds: `"source":"ab"`, news: `"source":["a","b"]`},
			{olds: `"source":["a"]`, news: `"source":["a",@unknown]`, want: `source:update`},
		}, joined)
	})
}
