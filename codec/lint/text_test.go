package lint_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

func TestAnOutputThatWasTurnedIntoText(t *testing.T) {
	for text, cause := range map[string]string{
		"db://Calling [toString] on an [Output<T>] is not supported.":     "Node",
		`{"a":"Calling [toJSON] on an [Output\u003cT\u003e] is not`:       "Node",
		"Calling __str__ on an Output[T] is not supported.":               "Python",
		"<pulumi.output.Output object at 0x7f0c1c2b3d90>":                 "Python",
		"Calling [ToString] on an [Output<T>] is not supported.":          ".NET",
		"Pulumi.Output`1[System.String]":                                  ".NET",
		"{%!s(*internal.OutputState=&{0x19ec7b6d3ac0 <nil> 0 <nil> []})}": "a Go program turned",
		"b-Calling 'toString' on an 'Output<T>' is not supported.":        "Java",
		"{OutputState:0x19ec7b3181c0}":                                    "a Go program turned",
		"arn:{0x19ec7b3181c0}/*":                                          "address in braces",
		"{0xc000123450}":                                                  "address in braces",
	} {
		quoted := strconv.Quote(text)
		for _, bag := range []string{`{"a":` + quoted + `}`, `{"a":{` + quoted + `:1}}`, `{"a":S([` + quoted + `])S}`} {
			findings := lint.Check(wiretest.Value(t, bag))
			require.Len(t, findings, 1, bag)
			assert.Equal(t, lint.OutputAsText, findings[0].Rule)
			assert.Equal(t, "a", findings[0].Path.String())
			assert.Contains(t, findings[0].Message, cause)
			assert.Equal(t, cause == "address in braces", findings[0].Severity == lint.Warning)
		}
	}
	assert.Empty(t, lint.Check(wiretest.Value(t, `["Output<T>","Calling home","{0x10}","{0xdeadbeef}","0xc000123450"]`)))
}

func TestANestedSecretSaysHowManyLayersItHas(t *testing.T) {
	for bag, layers := range map[string]string{`S(S(1)S)S`: "2 layers", `S([S(1)S,{"a":S([S(1)S])S}])S`: "3 layers"} {
		findings := lint.Check(wiretest.Value(t, bag))
		require.Len(t, findings, 1)
		assert.Contains(t, findings[0].Message, layers)
	}
}
