package pvjson_test

import (
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
)

func TestAPieceKnowsItsPlace(t *testing.T) {
	s := pvjson.NewScanner(iotest.OneByteReader(strings.NewReader("[1]\n\n  {\"a\":1,\"a\":2} \"cut")))
	require.NoError(t, s.Skip())
	piece, err := s.Next()
	require.NoError(t, err)
	assert.Equal(t, pvjson.Piece{Text: []byte(`{"a":1,"a":2}`), Offset: 7, Line: 3, Column: 3}, piece)
	_, err = piece.Decode(pvjson.Either)
	require.ErrorContains(t, err, "at line 3, column 16")

	assert.False(t, s.Truncated())
	_, err = s.Next()
	require.ErrorIs(t, err, codec.ErrSyntax)
	assert.True(t, s.Truncated())
}

func TestNothingIsWrittenInEitherForm(t *testing.T) {
	_, err := pvjson.Encode(1, pvjson.Either)
	require.ErrorIs(t, err, codec.ErrType)
}

func TestNextMembersShowsTheTopLevelOfAnObject(t *testing.T) {
	s := pvjson.NewScanner(strings.NewReader(`{"\u0061": {"b": 1}, "c": "\n"} [2]`))
	var members []string
	for _, want := range []string{`{"\u0061": {"b": 1}, "c": "\n"}`, `[2]`} {
		piece, err := s.NextMembers(func(key, value []byte) { members = append(members, string(key), string(value)) })
		require.NoError(t, err)
		assert.Equal(t, want, string(piece.Text))
	}
	assert.Equal(t, []string{"a", `{"b": 1}`, "c", `"\n"`}, members)
}
