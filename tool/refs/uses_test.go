package refs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/tool/pvfile"
	"github.com/pvwire/pvwire/tool/refs"
)

const (
	onNet     = `["urn:pulumi:dev::app::pulumi:pulumi:StackReference::net"]`
	xUsesNet  = `"propertyDependencies":{"x":` + onNet + `}`
	stackType = "pulumi:pulumi:Stack"
)

// report returns what app/dev, which holds some outputs of net/dev and has a resource db, would get from a plan.
func report(t *testing.T, held, db, planned string) refs.Report {
	t.Helper()
	b := newBackend(t)
	b.write("stacks/net/dev.json", state("net", held))
	b.write("stacks/app/dev.json", state("app", `{}`,
		resource("app", stackType+"Reference", "net", `"outputs":{"name":"organization/net/dev","outputs":`+held+`}`), resource("app", "a:b:C", "db", db)))
	folder, err := refs.OpenFolder(pvfile.NewGroup(), b.folder)
	require.NoError(t, err)
	plan, err := pvfile.NewGroup().OpenBytes("plan", []byte(wiretest.JSON(secrets.Replace(
		`{"resourcePlans":{"urn:pulumi:dev::net::`+stackType+`::net-dev":{"goal":{},"steps":["same"],"state":`+planned+`}}}`))))
	require.NoError(t, err)
	name, err := folder.Suppose(plan)
	require.NoError(t, err)
	var all []refs.Report
	for _, brief := range []bool{true, false} {
		for r := range folder.Reports(refs.Query{ReadersOf: name, Brief: brief}) {
			all = append(all, r)
		}
	}
	require.Len(t, all, 2)
	assert.Equal(t, all[1].Faulty, all[0].Faulty, "a brief report judges alike")
	return all[1]
}

func TestWhoUsesAnOutput(t *testing.T) {
	for name, c := range map[string]struct{ outputs, db, want string }{
		"as it is":                 {`{"a":"v"}`, `"inputs":{"x":"v"},` + xUsesNet, "a:x"},
		"equal, but independent":   {`{"a":"v"}`, `"inputs":{"x":"v","y":"v"},` + xUsesNet, "a:x"},
		"only dependsOn":           {`{"a":"v"}`, `"inputs":{"x":"v"},"propertyDependencies":{"x":null},"dependencies":` + onNet, ""},
		"an old engine":            {`{"a":"v"}`, `"inputs":{"x":"v"},"dependencies":` + onNet, "a:x"},
		"a superseded copy":        {`{"a":"v"}`, `"delete":true,"inputs":{"x":"v"},` + xUsesNet, ""},
		"a whole map":              {`{"a":{"b":[1,true]}}`, `"inputs":{"x":{"y":{"b":[1,true]}}},` + xUsesNet, "a:x.y"},
		"one item":                 {`{"a":["p","q"]}`, `"inputs":{"x":["q"]},` + xUsesNet, "a:x[0]"},
		"two that fit":             {`{"a":["p"],"b":"p"}`, `"inputs":{"x":["p"]},` + xUsesNet, "a:x b:x[0]"},
		"a number as text":         {`{"a":80}`, `"inputs":{"x":"80"},` + xUsesNet, "a:x"},
		"a bool":                   {`{"a":true,"b":false}`, `"inputs":{"x":true},` + xUsesNet, "a:x"},
		"a bool by chance":         {`{"a":true}`, `"inputs":{"x":{"on":true}},` + xUsesNet, "?:x"},
		"inside text":              {`{"a":"db.test","b":5432}`, `"inputs":{"x":"pg://db.test:5432/"},` + xUsesNet, "a:x b:x ?:x"},
		"inside a word":            {`{"a":"vpc-1"}`, `"inputs":{"x":"in vpc-12"},` + xUsesNet, "?:x"},
		"computed":                 {`{"a":"north"}`, `"inputs":{"x":"NORTH"},` + xUsesNet, "?:x"},
		"held and computed":        {`{"a":"v","b":"n"}`, `"inputs":{"x":["N","v"]},` + xUsesNet, "a:x[1] ?:x"},
		"a resource's ID":          {`{"a":{@ref,"urn":"urn:pulumi:dev::net::a:b:C::n","id":"i-1"}}`, `"inputs":{"x":"i-1"},` + xUsesNet, "a:x"},
		"a secret":                 {`{"a":"<v>"}`, `"inputs":{"x":"<v>"},` + xUsesNet, "a:x"},
		"no path enters a secret":  {`{"a":"v"}`, `"inputs":{"x":` + secretJSON(`{"CANARY":"v"}`) + `},` + xUsesNet, "a:x"},
		"sealed on the two sides":  {`{"a":{@secret,"ciphertext":"v1:a:b"}}`, `"inputs":{"x":{@secret,"ciphertext":"v1:c:d"}},` + xUsesNet, "?:x"},
		"a key repeats the secret": {`{"a":"v","b":"<CANARY-long>"}`, `"inputs":{"x":{"CANARY-long":"v"}},` + xUsesNet, `a:x["[secret]"]`},
	} {
		r := report(t, c.outputs, c.db, `{}`)
		var got []string
		for _, o := range append(r.Outputs, refs.Output{Name: "?", UsedBy: r.Untraced}) {
			for _, use := range o.UsedBy {
				assert.Equal(t, "db", use.Resource.Name())
				got = append(got, o.Name+":"+strings.TrimPrefix(use.Path.String(), "inputs."))
			}
		}
		assert.Equal(t, c.want, strings.Join(got, " "), name)
	}
}

func TestWhatWouldBreak(t *testing.T) {
	const (
		holdsV   = `"inputs":{"x":"v"},` + xUsesNet
		computes = `"inputs":{"x":"other"},` + xUsesNet
		ref      = `{@ref,"urn":"urn:pulumi:dev::net::a:b:C::n","id":`
	)
	for name, c := range map[string]struct{ held, db, planned, want string }{
		"no change":             {`{"a":"v"}`, holdsV, `{"a":"v","new":1}`, "[up to date] false ok"},
		"held":                  {`{"a":"v"}`, holdsV, `{"a":"w"}`, "[stale] true ok"},
		"not held":              {`{"a":1,"b":"v"}`, holdsV, `{"a":2,"b":"v"}`, "[stale] false ok"},
		"perhaps computed with": {`{"a":1}`, computes, `{"a":2}`, "[stale] true ok"},
		"removed, and not held": {`{"a":"v","b":1}`, holdsV, `{"a":"v"}`, "[stale] true ok"},
		"newly unreadable":      {`{"a":"v"}`, holdsV, `{"a":"v","b":{@bytes,"value":"/w=="}}`, "[broken] true fails"},
		"mended":                {`{"a":{@bytes,"value":"/w=="},"b":"v"}`, holdsV, `{"a":"/w==","b":"v"}`, "[stale] false ok"},
		"unknown":               {`{"a":"v"}`, holdsV, `{"a":@unknown}`, "[may change] false unknown"},
		"an unknown secret":     {`{"a":"<v>"}`, holdsV, `{"a":@unknown}`, "[may change] false unknown"},
		"unknown in a secret":   {`{"a":` + secretJSON(`["v"]`) + `}`, holdsV, `{"a":` + secretJSON(wiretest.JSON(`[@unknown]`)) + `}`, "[may change] false unknown"},
		"unknown, once null":    {`{"a":{"b":null}}`, holdsV, `{"a":{"b":@unknown}}`, "[may change] false unknown"},
		"unknown and changed":   {`{"a":["v",1]}`, holdsV, `{"a":["w",@unknown]}`, "[stale] true unknown"},
		"unknown and longer":    {`{"a":["v"]}`, holdsV, `{"a":["v",@unknown]}`, "[stale] true unknown"},
		"an unknown ID":         {`{"a":` + ref + `"v"}}`, holdsV, `{"a":` + ref + `""}}`, "[may change] false unknown"},
	} {
		r := report(t, c.held, c.db, c.planned)
		assert.Equal(t, c.want, fmt.Sprint(r.Verdicts, " ", r.Faulty, " ", r.Outputs[0].Python.Status), name)
	}
}

func TestAnOutputThatIsSecretOnOneSideIsHiddenOnBoth(t *testing.T) {
	for _, sides := range [][2]string{{`{"a":"<old>"}`, `{"a":"new"}`}, {`{"a":"old"}`, `{"a":"<new>"}`}} {
		o := report(t, sides[0], `"inputs":{}`, sides[1]).Outputs[0]
		assert.NotRegexp(t, "old|new", fmt.Sprint(o.Value, o.Changes[0].Old, o.Changes[0].New))
	}
}
