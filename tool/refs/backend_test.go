package refs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// backend is a self-managed backend that a test writes. Its files may use wiretest's shorthand.
type backend struct {
	*testing.T
	folder  string
	updates int
}

func newBackend(t *testing.T) *backend { return &backend{T: t, folder: t.TempDir()} }

func (b *backend) write(name, short string) (path string) {
	path = filepath.Join(b.folder, ".pulumi", filepath.FromSlash(name))
	require.NoError(b, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(b, os.WriteFile(path, []byte(wiretest.JSON(short)), 0o600))
	return path
}

// update adds an update to net/dev, and returns the path of its files up to their kind.
func (b *backend) update(config, checkpoint string) string {
	b.updates++
	name := fmt.Sprintf("history/net/dev/dev-%d.", b.updates*1e6)
	b.write("stacks/net/dev.json", checkpoint)
	b.write(name+"checkpoint.json", checkpoint)
	return strings.TrimSuffix(b.write(name+"history.json", `{"kind":"update","startTime":1,"result":"succeeded","config":`+config+`}`), "history.json")
}

// state returns the stack dev of a project. In it, "<text>" stands for a secret string.
func state(project, outputs string, resources ...string) string {
	all := append([]string{resource(project, "pulumi:pulumi:Stack", project+"-dev", `"outputs":`+outputs)}, resources...)
	return secrets.Replace(`{"version":3,"deployment":{"resources":[` + strings.Join(all, ",") + `]}}`)
}

var secrets = strings.NewReplacer(`"<`, `{@secret,"plaintext":"\"`, `>"`, `\""}`)

// secretJSON returns a secret in the state form.
func secretJSON(text string) string { return fmt.Sprintf(`{@secret,"plaintext":%q}`, text) }

func resource(project, typ, name, members string) string {
	return fmt.Sprintf(`{"urn":"urn:pulumi:dev::%s::%s::%s","type":%q,%s}`, project, typ, name, typ, members)
}
