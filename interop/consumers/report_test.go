package consumers

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/internal/test/payloads"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/tool/pvfile"
	"github.com/pvwire/pvwire/tool/refs"
)

// Reading a file marks the outputs that are listed as secret, so that they stay hidden. Go's SDK
// ignores the list, and so must the report's prediction.
func TestTheReportSaysWhatIsSecretInGo(t *testing.T) {
	p, seen := &program{}, census{}
	t.Cleanup(p.stop)
	judge := func(t require.TestingT, text string) {
		file, err := pvfile.NewGroup(pvfile.ShowSecrets()).OpenBytes("payload", []byte(text))
		require.NoError(t, err)
		result, err := refs.Explain(file, nil)
		require.NoError(t, err)
		got := p.ask(t, decode(t, text), false)
		for _, o := range result.Reports[0].Outputs {
			if require.Equal(t, got.Error != "", o.Go.Status == "fails", text); got.Error != "" {
				continue
			}
			require.Equal(t, got.Outputs[o.Name].Secret, o.Go.Secret, "%q of %s", o.Name, text)
			if o.Go.Secret {
				seen["secret"]++
			} else if o.Node.Secret && o.Go.Status == "ok" {
				seen["secret in Node alone"]++
			}
		}
	}
	judge(t, wiretest.JSON(`{"name":"n","outputs":{"a":"text","b":[1],"c":{"d":true},"e":S(1)S},"secretOutputNames":["a","b","c","e"]}`))
	rapid.Check(t, func(t *rapid.T) { judge(t, payloads.Generated().Draw(t, "payload")) })
	seen.expect(t, "secret", "secret in Node alone")
}
