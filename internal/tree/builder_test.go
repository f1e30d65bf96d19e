package tree

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMapsSortAndKeepTheLastOfEqualKeys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{0, 1, 5, 24, 25, 300, 70_000} {
		b, want := NewBuilder(0), map[string]float64{}
		for i := range size {
			key := strings.Repeat("prefix", random.IntN(12))
			for range random.IntN(6) {
				key += []string{"\x00", "a", "b", "é"}[random.IntN(4)]
			}
			want[key] = float64(i)
			b.PushEntry(key, NewNumber(float64(i)))
		}
		n, repeated := b.Map(0)
		b.Release()
		require.Equal(t, len(want) < size, repeated)
		require.Equal(t, len(want), n.Len())
		for i, key := range slices.Sorted(maps.Keys(want)) {
			require.True(t, Identical(NewMap(NewEntry(key, NewNumber(want[key]))), NewMap(n.Entries()[i])), "entry %d of %d", i, size)
		}
	}
}

func TestABadByteIsFoundAtEveryPlace(t *testing.T) {
	for length := 1; length < 100; length++ {
		for at := range length {
			text := strings.Repeat("a", at) + "\xff" + strings.Repeat("a", length-at-1)
			require.False(t, ValidUTF8(text))
			require.Equal(t, at, ASCIIPrefix(text))
			text = strings.ToValidUTF8(text, "é")
			require.Equal(t, utf8.ValidString(text), ValidUTF8(text))
		}
	}
}

func TestAReleasedBuilderKeepsNothing(t *testing.T) {
	for _, size := range []int{3, 100, 1000, 1000, maxScratch / 2} {
		b := NewScratchBuilder()
		for i := range size {
			b.Push(NewNumber(7))
			b.PushEntry(strconv.Itoa(size-i), b.List(b.Mark()-1))
		}
		b.Map(0)
		b.Release()
		for _, n := range slices.Concat(b.stack[:cap(b.stack)], b.scratch, b.chunk) {
			require.True(t, n.Same(Node{}))
		}
		assert.LessOrEqual(t, len(b.scratch), maxScratch)
		assert.Zero(t, slices.Max(append(b.few[:], b.sorter.words...)))
	}
}
