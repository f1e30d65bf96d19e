package pvfile_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/tool/pvfile"
)

func open(t *testing.T, shorthand string, opts ...pvfile.Option) *pvfile.File {
	t.Helper()
	file, err := pvfile.NewGroup(opts...).OpenBytes("f", []byte(wiretest.JSON(shorthand)))
	require.NoError(t, err)
	return file
}

func sample(t *testing.T, name string) string {
	return filepath.Join(wiretest.Root(t), "testdata", name)
}

func calls(t *testing.T, file *pvfile.File) (all []pvfile.Call) {
	t.Helper()
	for call, err := range file.Calls() {
		require.NoError(t, err)
		all = append(all, call)
	}
	return all
}

const (
	check    = `{"method":"/pulumirpc.ResourceProvider/Check","request":{"urn":"urn:pulumi:s::p::a:b:C::n","news":{"url":"db://CANARY-pass"}},`
	started  = `"progress":"request_started"}` + "\n"
	twoCalls = check + started +
		`{"method":"/pulumirpc.ResourceProvider/Create","request":{"properties":{"pw":S("CANARY-pass")S}},` + started +
		check + `"progress":"response_completed","response":{"inputs":{}},"errors":["bad CANARY-pass"],"duration":9223372036854775807}`
)

func TestACallHasItsRequestResponseAndErrorsMasked(t *testing.T) {
	all := calls(t, open(t, twoCalls))
	require.Len(t, all, 2)
	assert.Equal(t, `{ResourceProvider Create   2 {"properties": {"pw": [secret]}} null [] false}`, fmt.Sprint(all[0]))
	assert.Equal(t, `{ResourceProvider Check  urn:pulumi:s::p::a:b:C::n 3 {"news": {"url": "db://[secret]"}, "urn": "urn:pulumi:s::p::a:b:C::n"} {"inputs": {}} [bad [secret]] true}`,
		fmt.Sprint(all[1]))
	assert.Equal(t, []string{"bad CANARY-pass"}, calls(t, open(t, twoCalls, pvfile.ShowSecrets()))[1].Errors)
}

func TestNoResultOrErrorPrintsASecret(t *testing.T) {
	file := open(t, `{"version":3,"deployment":{"resources":[{"urn":"urn:pulumi:s::p::a:b:C::CANARY-pass","id":"CANARY-pass",
		"inputs":{"pw":{@secret,"plaintext":"\"CANARY-pass\""},"CANARY-pass":1},"outputs":{"pw":"CANARY"}}]}}`)
	listed, err := file.List()
	require.NoError(t, err)
	results := []any{file, file.Group(), listed}
	for _, resources := range []iter.Seq2[pvfile.Resource, error]{file.Resources(), file.SortedResources()} {
		for r, err := range resources {
			require.NoError(t, err)
			results = append(results, r)
		}
	}
	_, noResource := file.Get("nobody", codec.Path{})
	require.ErrorContains(t, noResource, "there are [secret]")
	_, noKey := file.Get("CANARY-pass", wiretest.Path(t, "inputs.nowhere"))
	require.ErrorIs(t, noKey, codec.ErrMissing)
	for _, result := range append(results, noResource, noKey, errors.Unwrap(noResource)) {
		assert.NotContains(t, fmt.Sprintf("%v %+v %#v", result, result, result), "CANARY")
	}
}

func TestTheLoopRunsOnTheCallersGoroutine(t *testing.T) {
	file := open(t, strings.Repeat(check+`"response":{}}`, 5000))
	// A panic on any other goroutine would end the whole test binary.
	for _, at := range []int{0, 300, 600, 4999} {
		assert.PanicsWithValue(t, at, func() {
			count := 0
			for _, err := range file.Calls() {
				require.NoError(t, err)
				if count++; count > at {
					panic(at)
				}
			}
		})
	}
}

func TestAContextEndsTheReading(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	const total = 20_000
	count, last := 0, error(nil)
	for _, last = range open(t, strings.Repeat(check+`"response":{}}`, total), pvfile.Context(ctx)).Calls() {
		count++
		cancel()
	}
	require.ErrorIs(t, last, context.Canceled)
	assert.Less(t, count, total/2)
}

func TestTheEnvironmentIsReadOnlyIfThatIsAskedFor(t *testing.T) {
	t.Setenv("PULUMI_CONFIG_PASSPHRASE", wiretest.Passphrase)
	for _, isAsked := range []bool{false, true} {
		var opts []pvfile.Option
		if isAsked {
			opts = append(opts, pvfile.KeysFromEnvironment())
		}
		file, err := pvfile.Open(sample(t, "state/nested-secret-producer.json"), opts...)
		require.NoError(t, err)
		part, err := file.Get("", codec.Path{})
		require.NoError(t, err)
		_, err = part.Unseal()
		_, hasNoKey := errors.AsType[pvfile.NoKeyError](err)
		assert.Equal(t, !isAsked, hasNoKey)
		if gaps := file.Group().Gaps(); isAsked {
			assert.Empty(t, gaps)
		} else if assert.Len(t, gaps, 1) {
			assert.Equal(t, 4, gaps[0].Sealed)
		}
	}
}

func TestAPlanInMemoryOpensWithTheKeyOfItsStack(t *testing.T) {
	group := pvfile.NewGroup(pvfile.Passphrases("wrong", wiretest.Passphrase))
	plan, err := group.OpenBytes("plan", wiretest.Sample(t, "plans/encrypted.plan.json"))
	require.NoError(t, err)
	export, err := group.OpenBytes("export", wiretest.Sample(t, "state/every-kind.checkpoint.json.gz"))
	require.NoError(t, err)
	plan.UseKeyOf(export)
	_, err = plan.List()
	require.NoError(t, err)
	assert.Empty(t, group.Gaps())
}
