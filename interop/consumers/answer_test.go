package consumers

import (
	"fmt"
	"math"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/stackref"
)

// A picture is a program's value as JSON, with {"$": kind} for what JSON cannot say.
type picture = any

func special(kind string) picture { return map[string]picture{"$": kind} }

// answer is what a real StackReference gave for each name. An output that failed is left out.
type answer struct {
	Error    string             `json:"error,omitempty"`
	Panicked bool               `json:"-"`
	Outputs  map[string]arrival `json:"outputs"`
}

type arrival struct {
	Secret bool    `json:"secret"`
	Value  picture `json:"value"`
}

func decode(t require.TestingT, text string) codec.Value {
	payload, err := pvjson.Decode([]byte(text), pvjson.RPC, codec.Lenient())
	require.NoError(t, err)
	return payload
}

// namesToRead are all the outputs, one that is missing, and the one that Python makes up.
func namesToRead(payload codec.Value) []string {
	names, outputs := []string{"absent"}, inspect.Reveal(payload).Field("outputs").Data()
	for i := range outputs.Len() {
		names = append(names, outputs.Key(i))
	}
	if outputs.Has("secretOutputNames") {
		names = append(names, "secret_output_names")
	}
	return names
}

// census counts the cases that a test meets, so that it cannot pass by missing them.
type census map[string]int

func (c census) expect(t *testing.T, cases ...string) {
	t.Helper()
	t.Log(map[string]int(c))
	for _, name := range cases {
		assert.GreaterOrEqual(t, c[name], 3, "too few cases of: %s", name)
	}
}

// judge compares the prediction for one run with the SDK's answer.
func (c census) judge(t require.TestingT, language stackref.Language, payload codec.Value, preview bool, got answer) {
	about := fmt.Sprintf("%v, preview %t", payload.Reveal(), preview)
	if _, obstacle := language.Fails(payload); obstacle != "" {
		require.NotEmpty(t, got.Error, "no failure on %s: %s", obstacle, about)
		require.Empty(t, got.Outputs, about)
		require.Equal(t, language.Panics(obstacle), got.Panicked, "%s: %s", got.Error, about)
		c["fails on "+string(obstacle)]++
		return
	}
	require.Empty(t, got.Error, about)
	getOutput := language.Receive(payload)
	if preview {
		getOutput = language.Preview(payload)
	}
	for _, name := range namesToRead(payload) {
		receipt := getOutput(name)
		require.Contains(t, got.Outputs, name, about)
		require.Equal(t, arrival{receipt.Secret, draw(receipt.Data.Reveal())}, got.Outputs[name], "%q of %s", name, about)
		switch {
		case receipt.Lost != "":
			c["loses "+string(receipt.Lost)]++
		case receipt.Data.Tag() == inspect.Unknown:
			c["unknown"]++
		case receipt.Secret:
			c["secret"]++
		case name != "absent":
			c["plain"]++
		}
	}
}

func draw(n inspect.Node) picture {
	switch n.Tag() {
	case inspect.Null:
		return nil
	case inspect.Bool:
		truth, _ := n.Value().AsBool()
		return truth
	case inspect.Number:
		number, _ := n.Value().AsNumber()
		return drawNumber(number)
	case inspect.String, inspect.Bytes:
		return drawText(n.Text())
	case inspect.List:
		items := []picture{}
		for _, item := range n.Children() {
			items = append(items, draw(item))
		}
		return items
	case inspect.Map:
		fields := map[string]picture{}
		for i, field := range n.Children() {
			fields[n.Key(i)] = draw(field)
		}
		return fields
	}
	return special(map[inspect.Tag]string{
		inspect.Unknown: "unknown", inspect.Asset: "asset", inspect.Archive: "archive", inspect.Ref: "resource",
	}[n.Tag()])
}

func drawNumber(number float64) picture {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return special(fmt.Sprint(number))
	}
	return number
}

func drawText(text string) picture {
	if !utf8.ValidString(text) {
		return special(fmt.Sprintf("bytes %x", text))
	}
	return text
}
