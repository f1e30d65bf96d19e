package codec_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

type span struct{ from, to int }

func (s *span) MarshalProperty() (any, error) { return [2]int{s.from, s.to}, nil }

func (s *span) UnmarshalProperty(v codec.Value) error {
	var pair [2]int
	err := v.Into(&pair)
	*s = span{pair[0], pair[1]}
	return err
}

var errPicky = errors.New("picky")

// picky quotes whatever it is given.
type picky string

func (p picky) MarshalProperty() (any, error) { return nil, fmt.Errorf("%w: %s", errPicky, string(p)) }

func (*picky) UnmarshalProperty(v codec.Value) error {
	return fmt.Errorf("%w: %s", errPicky, v.Reveal())
}

type endless struct{}

func (endless) MarshalProperty() (any, error) { return endless{}, nil }

func TestMarshalers(t *testing.T) {
	bothWays(t, `{"a":[1,2]}`, map[string]span{"a": {1, 2}})
	bothWays(t, `S([1,2])S`, secret.New(span{1, 2}))
	refuses[one[span]](t, `{"v":[1,"x"]}`, codec.ErrType, "v[1]")
	refuses[one[span]](t, `{"v":[1,S(2)S]}`, codec.ErrSecret, "v[1]")
	refuses[one[picky]](t, `{"v":"x"}`, errPicky, "v")
	wiretest.Fails(t, errorOf(codec.Encode(one[picky]{"x"})), errPicky, "v")
	wiretest.Fails(t, errorOf(codec.Encode(one[endless]{})), codec.ErrCycle, "v")
}

func TestAMarshalersErrorIsReplacedUnderASecret(t *testing.T) {
	type tagged struct {
		V picky `pulumi:"v,secret"`
	}
	hidden := wiretest.Value(t, `{"v":S("CANARY")S}`)
	for _, err := range []error{
		hidden.Into(&one[picky]{}), hidden.Into(&one[secret.Value[picky]]{}), hidden.Into(&one[codec.Output[picky]]{}),
		hidden.Into(&tagged{}), hidden.Into(&one[secret.Value[time.Time]]{}), hidden.Into(&one[time.Time]{}, codec.RevealSecrets()),
		wiretest.Value(t, `{"v":[S("CANARY")S]}`).Into(&one[picky]{}),
		errorOf(codec.Encode(tagged{"CANARY"})), errorOf(codec.Encode(one[any]{secret.New(picky("CANARY"))})),
	} {
		wiretest.Fails(t, err, codec.ErrWithheld, "v")
		require.NotErrorIs(t, err, errPicky)
	}
}

type bucket struct{ Name, ID string }

func (b *bucket) String() string { return b.Name }

func TestTheRegistryRebuildsReferences(t *testing.T) {
	var registry resourceref.Registry
	require.NoError(t, registry.RegisterModule("aws", "s3", "", func(ref resourceref.Ref) (any, error) {
		if ref.IsComponent() {
			return nil, fmt.Errorf("%w: %s", errPicky, ref.URN)
		}
		return &bucket{ref.Name, ref.ID}, nil
	}))
	use := codec.UseRegistry(&registry)
	const logs, other = `{@ref,"urn":"urn:pulumi:s::p::aws:s3:Bucket::logs","id":"b-1"}`, `{@ref,"urn":"u"`
	want := &bucket{"logs", "b-1"}

	assert.Equal(t, want, decode[*bucket](t, logs, use))
	assert.Equal(t, *want, decode[bucket](t, logs, use))
	assert.Equal(t, want, decode[fmt.Stringer](t, logs, use))
	assert.Equal(t, want, decode[secret.Value[*bucket]](t, `S(`+logs+`)S`, use).Reveal())
	assert.Equal(t, "b-1", decode[*resourceref.Ref](t, logs, use).ID)
	assert.Equal(t, []any{want, "u", "i", codec.Unknown()},
		decode[[]any](t, `[`+logs+`,`+other+`},`+other+`,"id":"i"},`+other+`,"id":""}]`, use))
	assert.True(t, decode[codec.Output[string]](t, other+`,"id":""}`, use).IsUnknown())

	refuses[*bucket](t, other+`}`, codec.ErrType, "", use)
	refuses[*bucket](t, `S(`+logs+`)S`, codec.ErrSecret, "", use)
	refuses[secret.Value[any]](t, `S({@ref,"urn":"urn:pulumi:s::p::aws:s3:Bucket::CANARY"})S`, codec.ErrWithheld, "", use)
}
