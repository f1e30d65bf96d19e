package engine

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// steady are outputs that never change, of the kinds that the engine respells on their way.
const steady = `"none":null,"empty":{},"file":{@asset,"text":"hello"},"zip":{@archive,"assets":{"a":{@asset,"text":"a"}}},` +
	`"login":{"user":"admin","password":S("steady-CANARY")S},"self":{@ref,"urn":"urn:pulumi:dev::net::pulumi:pulumi:Stack::net-dev"}`

func TestOneCommandReportsOnAWholeBackend(t *testing.T) {
	t.Parallel()
	s := newScripted(t)
	backend := s.path("backend")
	gzipped, zstd := s.with("PULUMI_DIY_BACKEND_GZIP=true"), s.with("PULUMI_DIY_BACKEND_ZSTD=true")
	for _, name := range []string{"net/dev", "net/edge", "dns/dev", "keys/dev", "app/dev"} {
		s.create(t, name)
	}
	s.up(t, "net/dev", `{"vpc":"vpc-1","zone":"a","token":S("first-CANARY")S,`+steady+`}`)
	s.up(t, "dns/dev", `{"domain":"example.test"}`)
	s.up(t, "keys/dev", `{"keys":S(["key-CANARY"])S}`)
	zstd.up(t, "net/edge", `{"edge":1}`, "dev")
	s.up(t, "app/dev", `{}`, "organization/net/dev", "organization/net/edge", "organization/dns/dev")
	printed, diagnostics := s.exits(t, 0, "stackref", backend)
	assert.Equal(t, "4 references in 5 stacks: 4 up to date.\n", printed+diagnostics)

	// A consumer with another passphrase, and one that reads a nested secret before it is mended.
	other := s.with("PULUMI_CONFIG_PASSPHRASE=" + wiretest.OtherPassphrase)
	other.create(t, "audit/dev")
	other.up(t, "audit/dev", `{}`, "organization/keys/dev")
	s.up(t, "keys/dev", `{"keys":S([S("key-CANARY")S])S}`)
	s.create(t, "keys/copy")
	s.up(t, "keys/copy", `{}`, "organization/dev")
	s.up(t, "keys/dev", `{"keys":S(["key-CANARY"])S}`)

	gzipped.up(t, "net/dev", `{"vpc":"vpc-2","token":S("second-CANARY")S,`+steady+`}`)
	zstd.up(t, "net/edge", `{"edge":1,"added":2}`, "dev")
	s.pulumi(t, "dns", "stack", "rm", "dev", "--yes", "--force")
	require.NoError(t, os.WriteFile(s.path("other.txt"), []byte(wiretest.OtherPassphrase), 0o600))
	s = s.with("PULUMI_CONFIG_PASSPHRASE_FILE=" + s.path("other.txt"))

	want := map[string]string{
		"app/dev < organization/net/dev":    "found, token stale, vpc stale, zone removed",
		"app/dev < organization/net/edge":   "found, added missing",
		"app/dev < organization/dns/dev":    "absent",
		"audit/dev < organization/keys/dev": "found, keys elided",
		"keys/copy < organization/dev":      "found, keys stale",
		"net/edge < dev":                    "found",
	}
	assert.Equal(t, want, s.references(t, 1, backend))
	printed, _ = s.exits(t, 1, "stackref", backend)
	assert.True(t, strings.HasPrefix(printed, "6 references in 6 stacks: 2 stale, 1 broken, 1 elided, 1 without a producer, 2 up to date.\n"), printed)
	assert.Regexp(t, `vpc +changed +"vpc-1" +→ "vpc-2"`, printed)
	assert.Contains(t, printed, "the producer has been mended")
	assert.NotContains(t, printed, "CANARY")
	printed, _ = s.exits(t, 1, "stackref", backend, "--readers-of", "net/dev")
	assert.Regexp(t, `(?m)^  organization/app/dev +stale\n  organization/net/edge +up to date$`, printed)

	// Exports of the same stacks give the same report.
	require.NoError(t, os.Mkdir(s.path("exports"), 0o700))
	for _, name := range []string{"net/dev", "net/edge", "keys/dev", "keys/copy", "app/dev", "audit/dev"} {
		project, stack, _ := strings.Cut(name, "/")
		s.pulumi(t, project, "stack", "export", "--stack", stack, "--file", s.path("exports", project+"-"+stack+".json"))
	}
	assert.Equal(t, want, s.references(t, 1, s.path("exports")))
}
