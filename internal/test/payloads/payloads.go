// Package payloads generates what a stack reference may deliver, with the shapes on which
// Pulumi's SDKs differ from one another.
package payloads

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

const (
	custom    = `@ref,"urn":"urn:pulumi:dev::p::aws:s3/bucket:Bucket::b"`
	otherHash = `"hash":"29b3"`
)

// harmless leaves fail no SDK.
var harmless = []string{
	`null`, `true`, `1.5`, `7`, `"text"`, `""`, `"é"`, `[]`, `{}`, `S(null)S`, `S("hidden")S`,
	`{@asset,"text":"hello",` + otherHash + `}`, `{@asset,"path":"a.txt"}`, `{@asset,"uri":"file:///a.txt"}`,
	`{@archive,"assets":{}}`, `{@archive,"assets":{"a":{@asset,"text":"hello"}}}`, `{@archive,"path":"a.zip"}`,
	`{` + custom + `,"id":"b-1","packageVersion":"6.0.0"}`, `{` + custom + `,"id":"b-1","packageVersion":"6.0.0-alpha.1+a"}`,
	`{@ref,"urn":"urn:pulumi:dev::p::my:index:Component::c"}`, `{@ref,"urn":"urn:pulumi:dev::p::Component::c"}`,
	`{@ref,"urn":"urn:pulumi:dev::p::pulumi:providers:aws::default","id":"p-1"}`,
}

// awkward leaves make at least one SDK fail, or lose a value.
var awkward = []string{
	`@unknown`, `S(@unknown)S`, `@typed`, `{` + custom + `,"id":""}`, `{` + custom + `,"id":@unknown}`,
	`{@bytes,"value":"/w=="}`, `{@unfamiliar}`, `{@secret}`,
	`{@asset}`, `{@asset,"text":""}`, `{@asset,` + otherHash + `}`, `{@asset,"path":"",` + otherHash + `}`,
	`{@asset,"hash":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}`,
	`{@archive}`, `{@archive,` + otherHash + `}`, `{@archive,"assets":{},` + otherHash + `}`,
	`{@archive,"assets":{"a":{@asset,` + otherHash + `}}}`, `{@archive,"path":"a.zip","assets":{"a":{@asset,` + otherHash + `}}}`,
	`{@ref,"urn":"bad"}`, `{@ref,"urn":"a::b::c"}`, `{@ref,"urn":"bad","name":"n","type":"a:b:C","id":"i"}`,
	`{@ref,"urn":"bad","name":"n","type":"pulumi:providers:aws","id":"i"}`,
	`{@ref,"urn":"urn:pulumi:dev::p::my:Component::c"}`, `{@ref,"urn":"urn:pulumi:dev::p::a:b:C$my:Thing::c","id":"i"}`,
	`{` + custom + `,"packageVersion":"latest"}`, `{` + custom + `,"packageVersion":"1.2"}`, `{` + custom + `,"packageVersion":"v1.2.3"}`,
	`{` + custom + `,"packageVersion":"01.2.3"}`, `{` + custom + `,"packageVersion":" 1.2.3"}`, `{` + custom + `,"packageVersion":"1.2-rc.1"}`,
}

var keys = []string{"a", "b", "value", "__x", "a.b", "camelCase", "secretOutputNames"}

// Generated draws the JSON text of a payload. It has no output values, because state has
// none. Its awkward leaves are all of one kind, so that one does not hide another.
func Generated() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		d := drawer{T: t}
		if d.choose(3) > 0 {
			d.awkward = awkward[d.choose(len(awkward))]
		}
		fields, names := []string{}, []string{}
		for _, name := range d.keys(1 + d.choose(3)) {
			output := d.value(3)
			fields = append(fields, fmt.Sprintf("%q:%s", name, output))
			// The engine lists exactly the outputs that hold a secret. An edited file may not.
			if strings.Contains(output, "S(") != (d.choose(12) == 11) {
				names = append(names, fmt.Sprintf("%q", name))
			}
		}
		outputs, list := "{"+strings.Join(fields, ",")+"}", `,"secretOutputNames":[`+strings.Join(names, ",")+"]"
		switch d.choose(12) {
		case 10:
			outputs = "S(" + outputs + ")S"
		case 11:
			list = ""
		}
		return payload(outputs, list)
	})
}

// EachLeaf returns a payload for each leaf that Generated may draw, beside a plain output.
func EachLeaf() (all []string) {
	for _, leaves := range [][]string{harmless, awkward} {
		for _, leaf := range leaves {
			all = append(all, payload(`{"a":`+leaf+`,"b":"plain"}`, `,"secretOutputNames":[]`))
		}
	}
	return all
}

func payload(outputs, list string) string {
	return wiretest.JSON(`{"name":"organization/producer/dev","outputs":` + outputs + list + `}`)
}

type drawer struct {
	*rapid.T
	awkward string
}

// choose is nearly even over n choices, where rapid's own ranges favour their ends.
func (d drawer) choose(n int) (choice int) {
	for _, bit := range rapid.SliceOfN(rapid.Bool(), 10, 10).Draw(d.T, "choice") {
		if choice <<= 1; bit {
			choice++
		}
	}
	return choice * n >> 10
}

func (d drawer) keys(n int) []string { return rapid.Permutation(keys).Draw(d.T, "keys")[:n] }

func (d drawer) value(levels int) string {
	var parts []string
	switch kind := d.choose(6); {
	case levels == 0 || kind < 2:
		if d.awkward != "" && d.choose(3) == 2 {
			return d.awkward
		}
		return harmless[d.choose(len(harmless))]
	case kind == 2:
		for range 1 + d.choose(2) {
			parts = append(parts, d.value(levels-1))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case kind == 3:
		return "S(" + d.value(levels-1) + ")S"
	}
	for _, key := range d.keys(1 + d.choose(2)) {
		parts = append(parts, fmt.Sprintf("%q:%s", key, d.value(levels-1)))
	}
	return "{" + strings.Join(parts, ",") + "}"
}
