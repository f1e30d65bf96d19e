package sdk_test

import (
	"errors"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/secret"
)

type (
	disk struct {
		Kind     string `pulumi:"kind,optional"`
		Zone     string `pulumi:"zone"              provider:"replaceOnChanges"`
		Size     int    `pulumi:"size"`
		Password string `pulumi:"password,optional" provider:"secret"`
	}
	// volume is read by adapters, and only so can be written.
	volume struct{ disk disk }
)

func writeVolume(v volume) (any, error) { return v.disk, nil }

// readDisk validates and normalises.
func readDisk(v codec.Value) (volume, error) {
	var d disk
	if err := v.Into(&d); err != nil {
		return volume{}, err
	}
	if d.Zone = strings.ToLower(d.Zone); d.Size <= 0 {
		return volume{}, errors.New("size must be positive")
	}
	return volume{d}, nil
}

// readVolume reads a discriminator first. The member is the whole, or stands under spec.
func readVolume(v codec.Value) (volume, error) {
	var head struct {
		Kind string `pulumi:"kind"`
	}
	if err := v.Into(&head); err != nil || head.Kind != "disk" {
		return volume{}, errors.New("no such kind")
	}
	if spec, found := v.Field("spec"); found {
		return readDisk(spec)
	}
	return readDisk(v)
}

func TestTheTagsOfAnUnmarshalersTargetsHold(t *testing.T) {
	of := func(entries string) string { return `"source":{"kind":"disk",` + entries + `}` }
	for _, encode := range []func(volume) (any, error){writeVolume, nil} {
		adapter := codec.Adapt(encode, readVolume)
		olds := of(`"zone":"A","size":1`)
		assertDiffs[sourced[*volume]](t, []diffCase{
			{olds: olds, news: of(`"zone":"A","size":@unknown`), want: `source.size:update`},
			{olds: olds, news: of(`"zone":"b","size":@unknown`), want: `source.size:update source.zone:update-replace`},
			{olds: of(`"zone":"A","size":0`), news: olds, want: `source.size:update`},
			{olds: of(`"zone":"a","size":1,"x":1`), news: of(`"zone":"b","size":1,"x":2`), want: `source.zone:update-replace`},
			{olds: of(`"zone":"a","size":1,"x":1`), news: of(`"zone":"a","size":@unknown,"x":1`), want: `source:update`},
			{olds: olds, news: `"source":{"kind":@unknown,"zone":"A","size":1}`, want: `source:update-replace`},
			{olds: of(`"spec":{"zone":"a","size":1}`), news: of(`"spec":{"zone":"a","size":@unknown}`), want: `source.spec.size:update`},
		}, adapter)
		for _, size := range []string{"1", "@unknown"} {
			assert.Empty(t, assertChecks(t, sourced[*volume]{}, of(`"zone":"a","password":"p","size":`+size), of(`"zone":"a","password":S("p")S,"size":`+size), adapter))
		}
		assert.Equal(t, []sdk.Failure{{"source.x", "there is no such property; the properties are kind, password, size, zone"}},
			assertChecks(t, sourced[*volume]{}, of(`"zone":"a","size":1,"password":"p","x":1`), of(`"zone":"a","size":1,"password":S("p")S,"x":1`), adapter, codec.RefuseExtraKeys()))
		assert.Empty(t, assertChecks(t, sourced[*volume]{}, of(`"zone":"a"`), of(`"zone":"a","size":8`), adapter, sdk.Defaults(disk{Size: 8})))

		type set struct {
			Volumes []volume `pulumi:"volumes" provider:"set"`
		}
		const a, b = `{"kind":"disk","zone":"a","size":1}`, `{"kind":"disk","zone":"b","size":`
		assertDiffs[set](t, []diffCase{{olds: `"volumes":[` + a + `,` + b + `1}]`, news: `"volumes":[` + b + `@unknown},` + a + `]`, want: `volumes[0]:add volumes[1]:delete`}}, adapter)
	}
}

func TestAnUnknownUnderARespelledKeyReplacesNothing(t *testing.T) {
	type routes struct {
		Disk  *disk              `pulumi:"disk"`
		Costs map[netip.Addr]int `pulumi:"costs"`
	}
	type router struct{ routes routes }
	adapter := codec.Adapt(func(r router) (any, error) { return r.routes, nil }, func(v codec.Value) (r router, err error) {
		err = v.Into(&r.routes)
		return r, err
	})
	assertDiffs[sourced[*router]](t, []diffCase{
		{olds: `"source":{"costs":{"0::1":1}}`, news: `"source":{"costs":{"0::1":@unknown}}`, want: `source.costs["0::1"]:update`},
	}, adapter)
}

func TestASecretThatAnUnmarshalerDecodesIsFound(t *testing.T) {
	const plain = `{"zone":"a","size":1,"pass":"p"}`
	for name, c := range map[string]struct {
		read       func(codec.Value) (volume, error)
		news, want string
	}{
		"in a part": {readVolume, `{"kind":"disk","spec":{"zone":"a","size":1,"password":"p"}}`, `{"kind":"disk","spec":{"zone":"a","size":1,"password":S("p")S}}`},
		"in one string": {func(v codec.Value) (volume, error) {
			pass, _ := v.Field("pass")
			return volume{}, pass.Into(new(secret.Value[string]))
		}, plain, `{"zone":"a","size":1,"pass":S("p")S}`},
		"under another key": {func(v codec.Value) (volume, error) {
			pass, _ := v.Field("pass")
			renamed, _ := v.Set(codec.Path{}.Key("password"), pass)
			return readDisk(renamed)
		}, plain, `S(` + plain + `)S`},
		"with the unmarshaler's own options": {func(v codec.Value) (volume, error) {
			var wire struct {
				Pass time.Duration `pulumi:"pass,secret"`
			}
			return volume{}, v.Into(&wire, codec.Adapt(nil, func(codec.Value) (time.Weekday, error) { return 0, nil }),
				codec.Adapt(nil, func(codec.Value) (time.Duration, error) { return 1, nil }))
		}, plain, `{"zone":"a","size":1,"pass":S("p")S}`},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Empty(t, assertChecks(t, sourced[*volume]{}, `"source":`+c.news, `"source":`+c.want, codec.Adapt(nil, c.read)))
		})
	}
}

func TestAKeyThatAnUnmarshalerReadsByHandIsNoExtraKey(t *testing.T) {
	adapter := codec.Adapt(nil, func(v codec.Value) (volume, error) {
		read, err := readDisk(v)
		kind, _ := v.Field("type")
		_ = kind.Into(&read.disk.Kind)
		return read, err
	})
	const source = `"source":{"zone":"a","size":1,"type":`
	assert.Empty(t, assertChecks(t, sourced[*volume]{}, source+`""}`, "", adapter, codec.RefuseExtraKeys()))
	assertDiffs[sourced[*volume]](t, []diffCase{{olds: source + `""}`, news: source + `"ssd"}`, want: `source.type:update`}}, adapter)
}

func TestTagsHoldInAMapThatAnUnmarshalerHasEdited(t *testing.T) {
	adapter := codec.Adapt(nil, func(v codec.Value) (volume, error) {
		edited, _ := v.Set(codec.Path{}.Key("size"), codec.Number(1))
		return readDisk(edited)
	})
	assertDiffs[sourced[*volume]](t, []diffCase{{olds: `"source":{"zone":"a"}`, news: `"source":{"zone":"b"}`, want: `source.zone:update-replace`}}, adapter)
}

// chain is a union that holds itself.
type chain struct{ link link }

type link struct {
	Kind string `pulumi:"kind"`
	Next *chain `pulumi:"next"`
}

func (c chain) MarshalProperty() (any, error)          { return c.link, nil }
func (c *chain) UnmarshalProperty(v codec.Value) error { return v.Into(&c.link) }

// This would never end if each level doubled the work.
func TestDeeplyNestedUnions(t *testing.T) {
	nested := func(kind string) string {
		return `"source":` + strings.Repeat(`{"kind":"a","next":`, 40) + `{"kind":` + kind + `}` + strings.Repeat("}", 40)
	}
	for _, kind := range []string{`"b"`, `@unknown`, `1`} {
		assertDiffs[sourced[chain]](t, []diffCase{{olds: nested(`"a"`), news: nested(kind), want: "source" + strings.Repeat(".next", 40) + ".kind:update"}})
	}
}

func TestChecksAtOnceDoNotShareTheirTags(t *testing.T) {
	const news = `"source":{"zone":"a","size":1,"password":"p"}`
	tagged := codec.Adapt(nil, readDisk)
	untagged := codec.Adapt(nil, func(v codec.Value) (volume, error) { return volume{}, v.Into(new(map[string]any)) })
	var all sync.WaitGroup
	for range 50 {
		all.Go(func() { assertChecks(t, sourced[*volume]{}, news, strings.Replace(news, `"p"`, `S("p")S`, 1), tagged) })
		all.Go(func() { assertChecks(t, sourced[*volume]{}, news, news, untagged) })
	}
	all.Wait()
}

func TestAnUnknownInAUnionDiffersFromTheZeroValue(t *testing.T) {
	type schedule struct {
		Start time.Time `pulumi:"start" provider:"replaceOnChanges"`
	}
	adapter := codec.Adapt(func(m member) (any, error) { return m, nil }, func(v codec.Value) (member, error) {
		var s schedule
		err := v.Into(&s)
		return s, err
	})
	assertDiffs[sourced[member]](t, []diffCase{
		{olds: `"source":{"start":"0001-01-01T00:00:00Z"}`, news: `"source":{"start":@unknown}`, want: `source.start:update-replace`},
	}, adapter)
}
