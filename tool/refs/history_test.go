package refs_test

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/tool/pvfile"
	"github.com/pvwire/pvwire/tool/refs"
)

// history returns the number and the changes of each update that is listed, and then the error.
func (b *backend) history(resource, path string) string {
	var lines []string
	for u, err := range refs.History(pvfile.NewGroup(), b.folder, "net/dev", resource, wiretest.Path(b, path)) {
		if err != nil {
			return strings.Join(append(lines, err.Error()), "\n")
		}
		line := fmt.Sprint(u.Number)
		for _, c := range u.Changes {
			line += fmt.Sprintf(" %v:%v>%v", c.Path, c.Old, c.New)
		}
		lines = append(lines, strings.ReplaceAll(line, "<nil>", "")+strings.Repeat(" gap", len(u.Gaps)))
	}
	return strings.Join(lines, "\n")
}

func TestAPathPicksTheUpdatesThatChangedIt(t *testing.T) {
	b := newBackend(t)
	db := func(size int) string {
		return resource("net", "a:b:C", "db", fmt.Sprintf(`"inputs":{"size":%d},"protect":%t`, size, size > 1))
	}
	login := func(user, password string) string {
		return `"login":` + secretJSON(fmt.Sprintf(`{"user":%q,"password":%q}`, user, password))
	}
	b.update(`null`, state("net", `{"list":["b","c"],"map":{},`+login("u", "p")+`}`))
	b.update(`{"aws:region":"north"}`, state("net", `{"list":["a","b","c"],"map":{"k":1},`+login("v", "p")+`}`, db(1)))
	b.update(`{"aws:region":"south"}`, state("net", `{"list":["a","b","c"],"map":{"k":1,"l":2},`+login("v", "q")+`}`, db(2)))
	b.update(`{"aws:region":"south"}`, state("net", `{"list":["a","b","c"],"map":3,`+login("v", "q")+`}`))

	const region = "2 config[\"aws:region\"]:>\"north\"\n3 config[\"aws:region\"]:\"north\">\"south\""
	for _, c := range [][3]string{
		{"", "map.k", "2 outputs.map.k:>1\n4 outputs.map:{\"k\": 1, \"l\": 2}>3"},
		{"", "outputs.map.l", "3 outputs.map.l:>2\n4 outputs.map:{\"k\": 1, \"l\": 2}>3"},
		{"", "list[1]", "1 outputs.list[1]:>\"c\"\n2 outputs.list[1]:\"c\">\"b\""},
		{"", "login.password", "1 outputs.login:>[secret]\n3 outputs.login:[secret]>[secret]"},
		{"", "aws:region", region},
		{"", `config["aws:region"]`, region},
		{"db", "size", "2 inputs.size:>1\n3 inputs.size:1>2\n4 inputs.size:2>"},
		{"db", "options.protect", "3 options.protect:>true\n4 options.protect:true>"},
		{"db", "", "2 :>\n3 inputs.size:1>2 options:>{\"protect\": true}\n4 :>"},
	} {
		assert.Equal(t, c[2], b.history(c[0], c[1]), "%s %s", c[0], c[1])
	}
	assert.Contains(t, b.history("", "size"), "no update has an output or a setting at size")
	assert.Contains(t, b.history("db", "sise"), `in no update does "db" have a value at sise`)
	assert.Contains(t, b.history("bd", ""), `no resource has the name or URN "bd"`)
}

func TestWhatIsSecretInAnyUpdateIsMaskedInAll(t *testing.T) {
	b := newBackend(t)
	const sealed = `{"secure":"v1:AAAAAAAAAAAAAAAA:AAAAAAAAAAAAAAAAAAAAAAAAAAAA"}`
	b.update(`{"p:pin":"911"}`, state("net", `{"pin":"711","early":"is later-CANARY"}`))
	b.update(`{"p:pin":"912"}`, state("net", `{"pin":"712","a":"<earlier-CANARY>"}`))
	b.update(`{"p:pin":`+sealed+`}`, state("net", `{"pin":"<713>","a":"<later-CANARY>"}`))
	b.update(`{}`, state("net", `{"late":"was earlier-CANARY and imported-CANARY"}`))
	b.write("stacks/net/dev.json", state("net", `{"a":"<imported-CANARY>"}`))
	got := b.history("", "")
	assert.NotRegexp(t, `CANARY|[79]1\d`, got)
	assert.Contains(t, got, `"was [secret] and [secret]"`)
}

func TestADamagedUpdateIsNamedAndPassedOver(t *testing.T) {
	b := newBackend(t)
	var names []string
	for i := range 5 {
		names = append(names, b.update(`{}`, state("net", fmt.Sprintf(`{"a":%d}`, i))))
	}
	require.NoError(t, os.Remove(names[1]+"checkpoint.json"))
	require.NoError(t, os.Truncate(names[2]+"checkpoint.json", 100))
	require.NoError(t, os.WriteFile(names[3]+"history.json", []byte("[]"), 0o600))
	assert.Equal(t, "1 outputs.a:>0\n2 gap\n3 gap\n4 outputs.a:0>3 gap\n5 outputs.a:3>4", b.history("", "a"))
}

func TestARenamedStackKeepsItsResources(t *testing.T) {
	b := newBackend(t)
	now := state("net", `{"a":1}`, resource("net", "a:b:C", "db", `"inputs":{}`))
	b.update(`{}`, strings.ReplaceAll(now, "dev", "old"))
	b.update(`{}`, now)
	assert.Equal(t, "1 outputs.a:>1 :>\n2", b.history("", ""))
}

func TestHistoryStopsWithItsContext(t *testing.T) {
	b := newBackend(t)
	for range 3 {
		b.update(`{}`, state("net", `{}`))
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for _, err := range refs.History(pvfile.NewGroup(pvfile.Context(ctx)), b.folder, "dev", "", codec.Path{}) {
		errs = append(errs, err)
		cancel()
	}
	require.Len(t, errs, 2)
	assert.ErrorIs(t, errs[1], context.Canceled)
}

func TestManyUpdatesTakeMemoryForTwo(t *testing.T) {
	// heldAtTheEnd returns the live memory while the last update is yielded. Every resource changes in every update.
	heldAtTheEnd := func(updates int) (held int64) {
		b := newBackend(t)
		for i := range updates {
			resources := make([]string, 300)
			for j := range resources {
				resources[j] = resource("net", "a:b:C", fmt.Sprint(j), fmt.Sprintf(`"inputs":{"run":%d,"password":"<password-%d>"}`, i, j))
			}
			b.update(`{}`, state("net", `{}`, resources...))
		}
		for u, err := range refs.History(pvfile.NewGroup(), b.folder, "dev", "", codec.Path{}) {
			if require.NoError(t, err); u.Number == updates {
				var stats runtime.MemStats
				runtime.GC()
				runtime.GC()
				runtime.ReadMemStats(&stats)
				held = int64(stats.HeapAlloc)
			}
		}
		return held
	}
	const more, namesOfTwoFiles = 100, 4 << 10
	assert.Less(t, (heldAtTheEnd(2+more)-heldAtTheEnd(2))/more, int64(namesOfTwoFiles), "a checkpoint has 60 kB")
}
