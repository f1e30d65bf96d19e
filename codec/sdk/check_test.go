package sdk_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/inputtypes"
	"github.com/pvwire/pvwire/secret"
)

type network struct {
	MTU  int    `pulumi:"mtu,optional"`
	Zone string `pulumi:"zone,optional"`
	Name string `pulumi:"name"`
}

func TestDefaultsInventNothing(t *testing.T) {
	type args struct {
		Net   *network  `pulumi:"net"`
		Other []network `pulumi:"other"`
	}
	assert.Empty(t, assertChecks(t, args{Net: &network{MTU: 1500, Name: "n"}}, ``, `"net":{"mtu":1500,"name":"n"}`))
	assert.Equal(t, []sdk.Failure{{"net.name", "a value is required"}}, assertChecks(t, args{Net: &network{MTU: 1500}}, ``, `"net":{"mtu":1500}`))
	assert.Empty(t, assertChecks(t, args{Other: []network{{Name: "n"}}}, ``, `"other":[{"name":"n"}]`))
}

func TestDefaultsByType(t *testing.T) {
	type args struct {
		Debug   bool               `pulumi:"debug"`
		Retries int                `pulumi:"retries,omitzero"`
		Names   []string           `pulumi:"names"`
		PIN     secret.Value[int]  `pulumi:"pin"`
		Nets    []network          `pulumi:"nets"`
		Named   map[string]network `pulumi:"named"`
		Main    *network           `pulumi:"main"`
	}
	const zeros = `"debug":false,"retries":0,"names":[],"pin":S(0)S`
	top := sdk.Defaults(args{}, "debug", "retries", "names", "pin")
	nets := sdk.Defaults(network{MTU: 1500, Name: "n"}, "zone")
	assert.Empty(t, assertChecks(t, args{}, ``, zeros, top, nets))
	assert.Empty(t, assertChecks(t, args{Main: &network{MTU: 1}},
		`"nets":[{"mtu":9000},S({"name":null})S,@unknown],"named":{"a":{}}`,
		zeros+`,"nets":[{"mtu":9000,"name":"m","zone":""},S({"mtu":1500,"name":"m","zone":""})S,@unknown],
		"named":{"a":{"mtu":1500,"name":"m","zone":""}},"main":{"mtu":1,"name":"m","zone":""}`,
		top, nets, sdk.Defaults(&network{Name: "m"})))

	type counts struct {
		Serial uint64         `pulumi:"serial,string"`
		Labels map[string]int `pulumi:"labels"`
		Size   int            `pulumi:"size"`
	}
	assert.Empty(t, assertChecks(t, counts{}, ``, `"serial":"0","labels":{},"size":1`, sdk.Defaults(counts{Size: 1}, "serial", "labels", "size")))

	for _, bad := range []codec.Option{sdk.Defaults(args{}, "Debug"), sdk.Defaults([]network{})} {
		_, _, err := sdk.Check(nil, args{}, bad)
		require.Error(t, err)
	}
}

type replicas int

func (replicas) EnumValues() []replicas { return []replicas{1, 3, 5} }

var _ sdk.Enum[replicas] = replicas(0)

func TestEnums(t *testing.T) {
	type args struct {
		Tier     inputtypes.Tier         `pulumi:"tier,optional"`
		Replicas []replicas              `pulumi:"replicas"`
		Later    codec.Output[replicas]  `pulumi:"later"`
		Quotas   map[inputtypes.Tier]int `pulumi:"quotas"`
	}
	for _, news := range []string{``, `"tier":""`, `"tier":S("paid")S,"replicas":[1,@unknown],"later":@unknown,"quotas":{"free":1}`} {
		assert.Empty(t, assertChecks(t, args{}, news, ""))
	}
	const tiers, counts = `expected one of "free", "paid"`, "expected one of 1, 3, 5"
	assert.Equal(t, []sdk.Failure{{"later", counts}, {"quotas.gold", "as a key, " + tiers}, {"replicas[1]", counts}, {"replicas[2]", counts}, {"tier", tiers}},
		assertChecks(t, args{}, `"tier":S("CANARY")S,"replicas":[1,0,"3"],"later":2,"quotas":{"gold":1}`, ""))
	assert.Equal(t, []sdk.Failure{{"replicas", counts}}, assertChecks(t, args{}, `"replicas":S([2,2])S`, ""))
}

func TestTheEnginesOwnSettingsAreNoExtraKeys(t *testing.T) {
	const news = `"name":"n","version":"1.0.0","pluginDownloadURL":"u","__internal":{}`
	assert.Empty(t, assertChecks(t, network{}, news, "", codec.RefuseExtraKeys(), codec.JSONStrings()))
	assert.Len(t, assertChecks(t, network{}, news, "", codec.RefuseExtraKeys()), 2, "a resource has no such keys")
	assert.Len(t, assertChecks(t, sourced[network]{}, `"source":{"name":"n","version":"1"}`, "", codec.RefuseExtraKeys(), codec.JSONStrings()), 1)
}

func TestANearMissOfATagIsAnError(t *testing.T) {
	check := func(tag string) error {
		typ := reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeFor[string](), Tag: reflect.StructTag(tag)}})
		_, _, err := sdk.CheckAs(typ, nil, reflect.Zero(typ).Interface(), nil)
		return err
	}
	for _, option := range []string{
		"secrets", "secert", "secret=true", "replaceOnChange", "replace_on_changes", "ReplaceOnChanges", "secret, replaceOnChanges", "secret replaceOnChanges",
	} {
		require.ErrorIs(t, check(`pulumi:"f" provider:"`+option+`"`), codec.ErrUnsupported, option)
	}
	_, err := codec.Encode(struct {
		Zones []string `pulumi:"zones" provider:"sets"`
	}{})
	require.ErrorContains(t, err, "did you mean set?")
	require.ErrorContains(t, check(`pulumi:"f" providers:"secret"`), "did you mean provider?")
	require.ErrorContains(t, check(`json:"f" pulmi:"f,secret"`), "did you mean pulumi?")
	for _, option := range []string{
		"output,type=aws@6.0.0:secretsmanager/secret:Secret", " Secret", "net", "get", "sets", "set", "select", "secure", "socket", "replace", "replica",
		"secretRef", "secret_name", "secret=false", "from=the secret", "replaceOnCreate", "secret,secrets",
	} {
		require.NoError(t, check(`pulumi:"f" provider:"`+option+`"`), option)
	}
	for _, tag := range []string{
		`pulumi:"f" provide:"db"`, `pulumi:"f" providers:"set"`, `pulumi:"f" pulumi2:"secret"`, `json:"f" Pulumi:"f"`,
		`pulumi:"f,secret" provider:"secrets"`, `pulumi:"-" provider:"secrets"`,
	} {
		require.NoError(t, check(tag), tag)
	}
}

func TestARangeIsNamedOnlyForAWholeNumberOutsideIt(t *testing.T) {
	type args struct {
		Port   uint8          `pulumi:"port,optional"`
		Quoted uint8          `pulumi:"quoted,optional,string"`
		ByID   map[uint8]bool `pulumi:"byID"`
	}
	for news, want := range map[string]string{
		`"port":1.5`:          "expected a whole number",
		`"port":300.5`:        "expected a whole number",
		`"port":-1`:           "expected a whole number from 0 to 255",
		`"quoted":"1.5"`:      "expected the digits of a whole number",
		`"quoted":"256"`:      "expected the digits of a whole number from 0 to 255",
		`"byID":{"a":true}`:   "the key must be a whole number",
		`"byID":{"256":true}`: "the key must be a whole number from 0 to 255",
	} {
		failures := assertChecks(t, args{}, news, "")
		require.Len(t, failures, 1, news)
		assert.Equal(t, want, failures[0].Reason, news)
	}
}

func TestAFailureNeverMakesTheEnginePrintATaggedSecret(t *testing.T) {
	type login struct {
		Token string  `pulumi:"token,optional" provider:"secret"`
		Next  []login `pulumi:"next"`
	}
	type args struct {
		Password string             `pulumi:"password,optional" provider:"secret"`
		Keys     map[string]int     `pulumi:"keys"              provider:"secret"`
		PIN      secret.Value[int]  `pulumi:"pin,optional"`
		Logins   []login            `pulumi:"logins"`
		Source   *inputtypes.Source `pulumi:"source"`
		Nets     []network          `pulumi:"nets"`
		When     *time.Time         `pulumi:"when" provider:"secret"`
	}
	for key, value := range map[string]string{
		"password": `["CANARY"]`, "keys": `{"CANARY":"CANARY"}`, "pin": `"CANARY"`, "logins": `{"token":"CANARY"}`,
		"source": `{"git":{"url":"u","token":"CANARY"},"image":{"tag":"t"}}`, "pasword": `"CANARY"`, "when": `"CANARY"`,
	} {
		_, failures, err := sdk.Check(bag(t, `{"`+key+`":`+value+`}`), args{}, codec.RefuseExtraKeys())
		require.NoError(t, err)
		require.Len(t, failures, 1, key)
		assert.Empty(t, failures[0].Property)
		assert.Regexp(t, "^"+key+": .", failures[0].Reason)
		assert.NotContains(t, failures[0].Reason, "CANARY")
	}
	// The engine masks what the program marked, and prints nothing for a nested path.
	for news, property := range map[string]string{`"password":S([])S`: "password", `"logins":[{"token":1}]`: "logins[0].token", `"nets":1`: "nets"} {
		_, failures, err := sdk.Check(bag(t, "{"+news+"}"), args{})
		require.NoError(t, err)
		require.Len(t, failures, 1, news)
		assert.Equal(t, property, failures[0].Property)
	}
}

func TestKeepDefaults(t *testing.T) {
	type disk struct {
		Kind string `pulumi:"kind,optional" provider:"replaceOnChanges"`
		GB   int    `pulumi:"gb,optional"`
	}
	type args struct {
		Engine string `pulumi:"engine,optional" provider:"replaceOnChanges"`
		Size   int    `pulumi:"size,optional"`
		Disk   *disk  `pulumi:"disk"`
	}
	const first = `"engine":"v1","size":1,"__defaulted":["engine"]`
	second, withDisk := args{Engine: "v2"}, args{Disk: &disk{Kind: "ssd"}}
	for name, c := range map[string]struct {
		defaults         args
		olds, news, want string
	}{
		"a new resource or a replacement": {args{Engine: "v1", Size: 1}, ``, ``, first},
		"a changed default":               {args{Engine: "v2", Size: 2}, first, ``, `"engine":"v1","size":2,"__defaulted":["engine"]`},
		"a dropped default":               {args{Size: 1}, first, ``, first},
		"a new default":                   {second, `"__defaulted":[]`, ``, `"__defaulted":[]`},
		"a new default struct":            {withDisk, `"size":1`, ``, `"__defaulted":[]`},
		"a value that is given":           {second, first, `"engine":"v3","__defaulted":["engine"]`, `"engine":"v3","__defaulted":[]`},
		"an unknown":                      {second, first, `"engine":@unknown`, `"engine":@unknown,"__defaulted":[]`},
		"a value that is removed":         {second, `"engine":"v1","__defaulted":[]`, ``, `"engine":"v2","__defaulted":["engine"]`},
		"an import":                       {second, `"engine":"v1"`, ``, `"engine":"v1","__defaulted":["engine"]`},
		"no default to keep":              {args{}, `"engine":"v1"`, ``, `"__defaulted":[]`},
		"a struct that is added":          {withDisk, `"size":1`, `"disk":{"gb":1}`, `"disk":{"gb":1,"kind":"ssd"},"__defaulted":["disk.kind"]`},
		"a secret struct": {withDisk, `"disk":S({"kind":"hdd"})S,"__defaulted":S(["disk.kind"])S`, `"disk":S({"gb":1})S`,
			`"disk":S({"gb":1,"kind":"hdd"})S,"__defaulted":S(["disk.kind"])S`},
	} {
		t.Run(name, func(t *testing.T) {
			for _, olds := range []string{c.olds, c.want} {
				assert.Empty(t, assertChecks(t, c.defaults, c.news, c.want, codec.RefuseExtraKeys(), sdk.KeepDefaults(bag(t, "{"+olds+"}"))))
			}
			_, _, err := sdk.DecodePlain[args](bag(t, "{"+c.want+"}"), codec.RefuseExtraKeys())
			require.NoError(t, err)
		})
	}
}
