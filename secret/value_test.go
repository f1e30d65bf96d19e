package secret_test

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/leaktest"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/secret/passphrase"
)

func TestNothingPrintsTheContents(t *testing.T) {
	type login struct{ Password string }
	for name, printed := range map[string]string{
		"string":  leaktest.Print(t, secret.New("CANARY-a"), secret.New("CANARY-b")),
		"bytes":   leaktest.Print(t, secret.New([]byte("CANARY-a")), secret.New([]byte("CANARY-b"))),
		"map key": leaktest.Print(t, secret.New(map[string]int{"CANARY": 1}), secret.New(map[string]int{})),
		"pointer": leaktest.Print(t, secret.New(&login{"CANARY-a"}), secret.New(&login{"CANARY-b"})),
	} {
		assert.False(t, leaktest.Leaked(printed, "CANARY"), name)
		assert.Contains(t, printed, secret.Mask, name)
	}
	assert.True(t, leaktest.Leaked(leaktest.Print(t, login{"CANARY"}, login{}), "CANARY"), "the check can fail")
}

func TestEqual(t *testing.T) {
	type ring struct {
		Next  *ring
		Inner secret.Value[float64]
		When  time.Time
	}
	newRing := func(f float64, zone *time.Location) secret.Value[*ring] {
		r := &ring{Inner: secret.New(f), When: time.Unix(1, 0).In(zone)}
		r.Next = r
		return secret.New(r)
	}
	assert.Empty(t, cmp.Diff(newRing(math.NaN(), time.UTC), newRing(math.NaN(), time.FixedZone("", 60))))
	assert.False(t, newRing(1, time.UTC).Equal(newRing(2, time.UTC)))
	assert.True(t, secret.Value[string]{}.Equal(secret.New("")))
	assert.False(t, secret.New([]int{}).Equal(secret.New[[]int](nil)))
	assert.False(t, secret.New(map[string]any{"a": nil}).Equal(secret.New(map[string]any{"b": nil})))
	assert.False(t, secret.New[any](1).Equal(secret.New[any](1.0)))

	type key struct{ inner any }
	newKey := func(text string) secret.Value[key] { return secret.New(key{key{secret.New(text)}}) }
	assert.True(t, newKey("a").Equal(newKey("a")))
	assert.False(t, newKey("a").Equal(newKey("b")))
	unlock := func(fill byte) secret.Value[*passphrase.Key] {
		key, err := passphrase.FromDataKey(bytes.Repeat([]byte{fill}, 32))
		require.NoError(t, err)
		return secret.New(key)
	}
	assert.True(t, unlock(1).Equal(unlock(1)))
	assert.False(t, unlock(1).Equal(unlock(2)))
	function := secret.New(func() {})
	assert.Empty(t, cmp.Diff(function, function))

	assert.False(t, reflect.DeepEqual(secret.New("a"), secret.New("b")))
	assert.False(t, reflect.TypeFor[secret.Value[int]]().Comparable())
}

func ExampleValue() {
	password := secret.New("hunter2")
	fmt.Printf("%v %#v %x\n", password, password, password)
	fmt.Println(password.Reveal())
	// Output:
	// [secret] [secret] [secret]
	// hunter2
}
