package changes

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
)

func listOf(numbers []int, item func(int) inspect.Node) codec.Value {
	items := make([]inspect.Node, len(numbers))
	for i, n := range numbers {
		items[i] = item(n)
	}
	return inspect.NewList(items...).Value()
}

func number(n int) inspect.Node { return inspect.Of(codec.Number(float64(n))) }

func TestANewOrderIsOneChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.SliceOfN(rapid.IntRange(0, 5), 0, 12).Draw(t, "items")
		after := rapid.Permutation(before).Draw(t, "new order")
		all := drawChanges(t, View{}, listOf(before, number), listOf(after, number))
		if slices.Equal(before, after) {
			require.Empty(t, all)
			return
		}
		require.Len(t, all, 1)
		require.Equal(t, []string{"the same items in another order"}, all[0].Words)
	})
}

func TestAnItemThatCameOrWentIsNoNewOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		longer := rapid.SliceOfN(rapid.IntRange(0, 3), 1, 12).Draw(t, "items")
		shorter := slices.DeleteFunc(slices.Clone(longer), func(int) bool { return rapid.Bool().Draw(t, "removed") })
		a, b := listOf(longer, number), listOf(shorter, number)
		for _, c := range slices.Concat(drawChanges(t, View{}, a, b), drawChanges(t, View{}, b, a)) {
			require.False(t, c.Reordered)
		}
	})
}

func TestAnEditedItemStandsByItselfInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := []int{0, 1, 2, 3, 4, 5}[:rapid.IntRange(2, 6).Draw(t, "length")]
		after, edited := rapid.Permutation(before).Draw(t, "new order"), rapid.SampledFrom(before).Draw(t, "edited")
		rule := func(edited int) func(int) inspect.Node {
			return func(n int) inspect.Node {
				return inspect.NewMap(map[string]inspect.Node{"port": number(n), "open": inspect.Of(codec.Bool(n == edited))})
			}
		}
		all := drawChanges(t, View{}, listOf(before, rule(absent)), listOf(after, rule(edited)))
		if !slices.Equal(before, after) {
			require.Equal(t, []string{"items in another order"}, all[0].Words)
			all = all[1:]
		}
		require.Len(t, all, 1)
		require.Equal(t, codec.Path{}.Index(slices.Index(after, edited)).Key("open").String(), all[0].Path.String())
	})
}
