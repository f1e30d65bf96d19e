package fuzz_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/fuzz"
)

func rules(v codec.Value) (found []lint.Rule) {
	for _, finding := range lint.Check(v) {
		found = append(found, finding.Rule)
	}
	return found
}

func TestPathsFindWhatAWalkYields(t *testing.T) {
	check(t, func(t *rapid.T) {
		v := fuzz.Value().Draw(t, "value")
		for path, part := range v.Walk() {
			parsed, err := codec.ParsePath(path.String())
			require.NoError(t, err)
			found, err := v.Get(parsed)
			require.NoError(t, err)
			require.True(t, found.Equal(part), path)
			same, err := v.Set(path, part)
			require.NoError(t, err)
			require.Empty(t, codec.Diff(v, same), path)
		}
		path := fuzz.Path().Draw(t, "path")
		parsed, err := codec.ParsePath(path.String())
		require.NoError(t, err)
		require.True(t, parsed.Equal(path))
	})
}

func TestMarksOnlyAccumulate(t *testing.T) {
	check(t, func(t *rapid.T) {
		v := fuzz.Value().Draw(t, "value")
		plain, marks := v.RevealMarks()
		require.False(t, plain.ContainsSecret())
		require.Empty(t, plain.AllDependencies())
		require.Empty(t, codec.Diff(v, marks.Apply(plain)))

		stripped, err := v.Transform(func(_ codec.Path, part codec.Value) (codec.Value, error) {
			if kind := part.Kind(); kind != codec.KindList && kind != codec.KindMap {
				part, _ = part.RevealMarks()
			}
			return part, nil
		})
		require.NoError(t, err)
		require.Empty(t, codec.Diff(v, stripped))
		require.Empty(t, codec.Diff(v, sdk.UpgradeToOutputs(v)))
		require.Equal(t, v.AllDependencies(), v.WithSecret().AllDependencies())
		if !v.IsSecret() {
			require.NotContains(t, rules(v.WithSecret()), lint.NestedSecret)
		}
	})
}

func TestDowngradeKeepsSecretsAndIndexes(t *testing.T) {
	check(t, func(t *rapid.T) {
		v := fuzz.Value().Draw(t, "value")
		down, err := sdk.Downgrade(v, sdk.Features{}.With(sdk.Secrets, sdk.ByteStrings), sdk.DropUnknowns())
		require.NoError(t, err)
		require.False(t, down.ContainsUnknown())
		require.Empty(t, down.AllDependencies())
		for path, part := range down.Walk() {
			original, err := v.Get(path)
			require.NoError(t, err)
			require.NotEqual(t, codec.KindRef, part.Kind())
			require.True(t, part.Kind() == codec.KindNull || part.IsSecret() == original.IsSecret(), path)
			if length, ok := original.Len(); ok && original.Kind() == codec.KindList {
				got, _ := part.Len()
				require.Equal(t, length, got)
			}
		}
	})
}

func TestPortableKeepsTheMeaningAndPassesLint(t *testing.T) {
	check(t, func(t *rapid.T) {
		v := fuzz.Value().Draw(t, "value")
		portable, err := sdk.Portable(v)
		if err != nil {
			require.ErrorIs(t, err, codec.ErrMalformed)
			return
		}
		for _, change := range codec.Diff(v, portable) {
			require.Equal(t, codec.SecrecyChanged, change.What)
			widened, err := portable.Get(change.Path)
			require.NoError(t, err)
			require.True(t, widened.IsSecret())
		}
		require.Subset(t, []lint.Rule{lint.UnsafeInteger, lint.SecretCopy, lint.NullSecrets, lint.AbsolutePath}, rules(portable))
	})
}

// A debugger meets anything, and nothing that it then does may panic.
func TestOperationsAreTotalOnLenientValues(t *testing.T) {
	check(t, exerciseNearMiss)
}

func exerciseNearMiss(t *rapid.T) {
	s := fuzz.NearMissStruct().Draw(t, "struct")
	fuzz.CheckStruct(t, s)
	v, err := codec.Decode[codec.Value](s, codec.Lenient())
	require.NoError(t, err)
	exercise(t, v)
}

func exercise(t require.TestingT, v codec.Value) {
	ours := func(_ any, err error) {
		require.True(t, err == nil || len(codec.Errors(err)) > 0, "%v", err)
	}
	require.True(t, v.Equal(v.Clone()))
	require.Empty(t, codec.Diff(v, v.Clone()))
	require.NotEmpty(t, fmt.Sprint(v, v.Reveal(), v.WithSecret(), sdk.SkipNulls(v), sdk.UpgradeToOutputs(v), lint.Check(v)))
	ours(sdk.Portable(v))
	ours(sdk.LiftSecrets(v))
	ours(sdk.Downgrade(v, sdk.Features{}, codec.RevealSecrets(), sdk.DropUnknowns()))
	ours(sdk.ResourceInputs(v, sdk.Features{}.With(sdk.Secrets, sdk.Unknowns)))
	ours(pvjson.Encode(v, pvjson.State, codec.RevealSecrets(), codec.DropDependencies()))
	ours(pvjson.Encode(v, pvjson.RPC))
	ours(pvjson.Seal(v, nil))
	ours(pvjson.Unseal(v, nil))
	ours(codec.EncodeValue(v))
	ours(v.Delete(codec.Path{}.Wildcard().Wildcard()))
	ours(nil, v.Into(new(any), codec.RevealSecrets()))
	ours(nil, v.Into(new(map[string]codec.Output[[]string])))
}
