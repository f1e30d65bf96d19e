package reference

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/mapper"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

type field[T any] struct {
	P T `pulumi:"p"`
}

func mapperReads[T any](t *testing.T, short string) (T, error) {
	var target field[T]
	if err := mapper.Map(message(t, short).AsMap(), &target); err != nil {
		return target.P, err
	}
	return target.P, nil
}

func weRead[T any](t *testing.T, short string) (T, error) {
	target, err := codec.Decode[field[T]](message(t, short))
	return target.P, err
}

func mapperWrites(t *testing.T, x any) map[string]any {
	plain, err := mapper.Unmap(x)
	require.NoError(t, err)
	return plain
}

func TestMapperDifferences(t *testing.T) {
	t.Run("numbers", func(t *testing.T) {
		for input, want := range map[string]int8{`{"p":1.9}`: 1, `{"p":300}`: 44} {
			got, err := mapperReads[int8](t, input)
			require.NoError(t, err)
			assert.Equal(t, want, got)
			_, err = weRead[int8](t, input)
			require.ErrorIs(t, err, codec.ErrNumber)
		}
		large := field[int64]{1<<53 + 1}
		assert.Equal(t, map[string]any{"p": float64(1 << 53)}, mapperWrites(t, large))
		_, err := codec.Encode(large)
		assert.ErrorIs(t, err, codec.ErrNumber)
	})
	t.Run("bytes", func(t *testing.T) {
		data := field[[]byte]{[]byte{255}}
		assert.Equal(t, map[string]any{"p": []any{255.0}}, mapperWrites(t, data))
		wiretest.Encodes(t, `{"p":"/w=="}`, data)
		got, err := weRead[[]byte](t, `{"p":[255]}`)
		require.NoError(t, err)
		assert.Equal(t, data.P, got)
	})
	t.Run("null_item", func(t *testing.T) {
		assert.Panics(t, func() { _, _ = mapperReads[[]string](t, `{"p":[null]}`) })
		_, err := weRead[[]string](t, `{"p":[null]}`)
		assert.ErrorIs(t, err, codec.ErrType)
	})
	t.Run("empty_list", func(t *testing.T) {
		theirs, err := mapperReads[[]string](t, `{"p":[]}`)
		require.NoError(t, err)
		assert.Nil(t, theirs)
		ours, err := weRead[[]string](t, `{"p":[]}`)
		require.NoError(t, err)
		assert.Equal(t, []string{}, ours)
	})
	t.Run("extra_key", func(t *testing.T) {
		_, err := mapperReads[int](t, `{"p":1,"q":2}`)
		require.Error(t, err)
		_, err = weRead[int](t, `{"p":1,"q":2}`)
		assert.NoError(t, err)
	})
	t.Run("absent_pointer", func(t *testing.T) {
		_, err := mapperReads[*int](t, `{}`)
		require.Error(t, err)
		_, err = weRead[*int](t, `{}`)
		assert.NoError(t, err)
	})
	t.Run("two_tags", func(t *testing.T) {
		both := struct {
			P bool `pulumi:"p" json:"j"`
		}{}
		assert.Equal(t, map[string]any{"p": false, "j": false}, mapperWrites(t, both))
		wiretest.Encodes(t, `{"p":false}`, both)
	})
	t.Run("bad_tags", func(t *testing.T) {
		misspelt := struct {
			P bool `pulumi:"p,maybe"`
		}{}
		assert.Panics(t, func() { mapperWrites(t, misspelt) })
		_, err := codec.Encode(misspelt)
		require.ErrorIs(t, err, codec.ErrUnsupported)

		untagged := struct{ P bool }{}
		assert.Empty(t, mapperWrites(t, untagged))
		_, err = codec.Encode(untagged)
		assert.ErrorIs(t, err, codec.ErrUnsupported)
	})
}
