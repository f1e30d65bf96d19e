package copies

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/secret"
)

func TestFiltersGrowWithTheSetAndForgetNothing(t *testing.T) {
	const count = 3 * leastFilterWords * hashesPerWord
	random := rand.New(rand.NewPCG(1, 2))
	var set Set
	var texts, tokens []string
	for i := range count {
		texts = append(texts, fmt.Sprintf("%08d words", i))
		tokens = append(tokens, fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64()))
		set.Learner(0, i)(Part{Text: texts[i]})
		set.Learner(0, i)(Part{Text: tokens[i], Random: tokens[i]})
	}
	for i := range count {
		require.Equal(t, secret.Mask, set.Mask(texts[i]))
		require.Equal(t, secret.Mask, set.Mask(tokens[i][3:29]))
	}
	for _, f := range []filter{set.texts.filter, set.pieces.filter} {
		passed := 0
		for range count {
			if f.mayHave(random.Uint64()) {
				passed++
			}
		}
		require.Less(t, passed, count/50)
	}
}
