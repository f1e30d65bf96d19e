package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
)

// operated is a sandbox with pvwire and the example provider, whose program is any function that a test gives it.
type operated struct {
	scripted
	programs *funcRuntime
}

func newOperated(t *testing.T) operated {
	t.Helper()
	s := operated{newScripted(t), &funcRuntime{}}
	s.build(t, "pulumi-resource-demo", filepath.Join(wiretest.Root(t), "interop", "examples", "provider"))
	s.program = serveOnLoopback(t, func(server *grpc.Server) { pulumirpc.RegisterLanguageRuntimeServer(server, s.programs) }).String()
	return s
}

func (s operated) withVariables(variables ...string) operated {
	return operated{s.with(variables...), s.programs}
}

// running returns the engine's command for a program.
func (s operated) running(t *testing.T, project string, program stackProgram, args ...string) *exec.Cmd {
	s.programs.program.Store(new(wholeProgram(program.whole)))
	return s.engineCommand(t, project, s.withProgram(args...)...)
}

func (s operated) update(t *testing.T, project string, program stackProgram, flags ...string) {
	t.Helper()
	succeed(t, s.running(t, project, program, append([]string{"up", "--yes", "--skip-preview"}, flags...)...))
}

// ask runs pvwire, and decodes its JSON into result.
func (s operated) ask(t *testing.T, status int, result any, args ...string) {
	t.Helper()
	printed, diagnostics := s.exits(t, status, append(args, "--output", "json")...)
	assert.NotContains(t, printed+diagnostics, "CANARY")
	require.NoError(t, json.Unmarshal([]byte(printed), result))
}

// exporting is a program with a database of some name, whose host is an output beside those given.
func exporting(t *testing.T, database string, port int, outputs string) stackProgram {
	given := wiretest.Value(t, outputs)
	return func(ctx context.Context, c *monitor.Client) (any, error) {
		r, err := c.RegisterResource(ctx, monitor.Custom, "demo:index:Database", database,
			map[string]any{"password": codec.String("database-CANARY").WithSecret(), "port": port}, monitor.Options{})
		var db struct {
			Host codec.Output[string] `pulumi:"host"`
		}
		if err == nil {
			err = r.Into(&db)
		}
		all := map[string]any{"host": db.Host}
		for name, output := range given.Entries() {
			all[name] = output
		}
		return all, err
	}
}

// readingNet holds some outputs of net/dev as they are, one inside a URL, and computes with another.
func readingNet(ctx context.Context, c *monitor.Client) (any, error) {
	reference, err := c.StackReference(ctx, "net", "organization/net/dev", monitor.Options{})
	var net struct {
		VPC    codec.Output[string] `pulumi:"vpc"`
		Host   codec.Output[string] `pulumi:"host"`
		Token  codec.Output[string] `pulumi:"token"`
		Zone   codec.Output[string] `pulumi:"zone"`
		Policy codec.Output[string] `pulumi:"policy"`
	}
	if err == nil {
		err = reference.Into(&net)
	}
	if err != nil {
		return nil, err
	}
	url := codec.Apply(net.Host, func(host string) string { return "https://" + host + "/v1" })
	for name, inputs := range map[string]map[string]any{
		"db":    {"password": net.Token, "zone": codec.Apply(net.Zone, strings.ToUpper), "settings": map[string]any{"vpc": net.VPC, "url": url, "policy": net.Policy}},
		"decoy": {"password": codec.String("decoy-CANARY").WithSecret(), "zone": "vpc-1"},
	} {
		if _, err := c.RegisterResource(ctx, monitor.Custom, "demo:index:Database", name, inputs, monitor.Options{}); err != nil {
			return nil, err
		}
	}
	return map[string]any{}, nil
}

type place struct {
	Resource resourceref.URN
	Path     string
}

func (p place) String() string { return strings.TrimSpace(p.Resource.Name() + " " + p.Path) }

// supposing returns how each output that is not the same would stand, with its users.
func (s operated) supposing(t *testing.T, status int, flags ...string) map[string]string {
	t.Helper()
	var report struct {
		References []struct {
			Outputs []struct {
				Name, Producer string
				UsedBy         []place
			}
			Untraced []place
			Findings []struct{ Rule, Path, Severity string }
		}
	}
	s.ask(t, status, &report, append([]string{"stackref", s.path("backend")}, flags...)...)
	require.Len(t, report.References, 1)
	r, all := report.References[0], map[string]string{}
	assert.Equal(t, "[db inputs.settings db inputs.zone]", fmt.Sprint(r.Untraced))
	for _, o := range r.Outputs {
		if o.Producer != "same" {
			all[o.Name] = fmt.Sprint(o.Producer, " ", o.UsedBy)
		}
	}
	for _, f := range r.Findings {
		if f.Severity == "error" {
			all[f.Rule] = f.Path
		}
	}
	return all
}

func TestWhatWouldBreakAndWhatIsBig(t *testing.T) {
	t.Parallel()
	s := newOperated(t)
	s.create(t, "net/dev")
	s.create(t, "app/dev")
	rest := `"zone":"north","policy":"` + strings.Repeat("allow ", 1000) + `"`
	const first = `"vpc":"vpc-1","token":S("first-CANARY")S,`
	s.update(t, "net", exporting(t, "main", 1, `{`+first+rest+`}`))
	s.update(t, "app", readingNet)
	plan := func(database, outputs string) []string {
		succeed(t, s.running(t, "net", exporting(t, database, 1, outputs), "preview", "--save-plan", s.path("plan.json")))
		return []string{"--if", s.path("plan.json")}
	}

	// The secret is the same only if the plan is opened with the stack's key.
	assert.Equal(t, map[string]string{"added": "missing []"}, s.supposing(t, 0, plan("main", `{"added":1,`+first+rest+`}`)...))
	assert.Equal(t, map[string]string{"host": "may change [db inputs.settings.url]"}, s.supposing(t, 0, plan("other", `{`+first+rest+`}`)...))

	changed := `{"token":S("second-CANARY")S,"keys":S([S("key-CANARY")S])S,` + rest + `}`
	want := map[string]string{"vpc": "removed [db inputs.settings.vpc]", "token": "stale [db inputs.password]", "keys": "missing []"}
	flags := plan("main", changed)
	printed, _ := s.exits(t, 1, append([]string{"stackref", s.path("backend")}, flags...)...)
	assert.Regexp(t, `(?s)^With this change, 1 reference would break.*- vpc +removed +"vpc-1"\n +used by db inputs.settings.vpc\n.*db inputs.zone may be computed`, printed)
	supposed := s.supposing(t, 1, flags...)
	assert.Equal(t, "keys", supposed["nested-secret"])
	delete(supposed, "nested-secret")
	assert.Equal(t, want, supposed)

	preview := succeed(t, s.running(t, "net", exporting(t, "main", 1, changed), "preview", "--json"))
	require.NoError(t, os.WriteFile(s.path("preview.json"), preview, 0o600))
	_, diagnostics := s.exits(t, 2, "stackref", s.path("backend"), "--if", s.path("preview.json"))
	assert.Contains(t, diagnostics, "--save-plan")

	// What was foretold comes true, and an export of the old state would undo it.
	s.pulumi(t, "net", "stack", "export", "--file", s.path("old.json"))
	s.update(t, "net", exporting(t, "main", 1, changed))
	assert.Equal(t, want, s.supposing(t, 1))
	assert.Empty(t, s.supposing(t, 0, "--if", s.path("old.json")))

	assertSizes(t, s)
}

func assertSizes(t *testing.T, s operated) {
	var sizes struct {
		Resources []struct {
			Name  string
			Bytes int
		}
		Largest []struct {
			place
			Bytes int
		}
		Repeated []struct{ Places []place }
	}
	s.withVariables("PULUMI_CONFIG_PASSPHRASE=wrong").ask(t, 0, &sizes, "ls", s.checkpoint("app"), "--size")
	var stored struct {
		Checkpoint struct {
			Latest struct{ Resources []json.RawMessage }
		}
	}
	require.NoError(t, json.Unmarshal(readFile(t, s.checkpoint("app")), &stored))
	require.Len(t, sizes.Resources, len(stored.Checkpoint.Latest.Resources))
	for i, r := range sizes.Resources {
		assert.Len(t, stored.Checkpoint.Latest.Resources[i], r.Bytes, r.Name)
	}
	assert.Equal(t, "net outputs.outputs.policy", sizes.Largest[0].String())
	assert.Equal(t, 6002, sizes.Largest[0].Bytes)
	assert.Equal(t, "[{[net outputs.outputs.policy db inputs.settings.policy db outputs.settings.policy]}]", fmt.Sprint(sizes.Repeated))
}

// history returns a line for each update that is listed, and its commit.
func (s operated) history(t *testing.T, args ...string) (lines, commits []string) {
	t.Helper()
	var report struct {
		Updates []struct {
			Number                        int
			Time                          time.Time
			Kind, Result, Message, Commit string
			Changes                       []struct {
				place
				Change []string
			}
		}
	}
	s.ask(t, 0, &report, append([]string{"history", s.path("backend"), "net/dev"}, args...)...)
	for _, u := range report.Updates {
		assert.WithinDuration(t, time.Now(), u.Time, time.Hour)
		line := fmt.Sprintf("%d %s %s %q", u.Number, u.Kind, u.Result, u.Message)
		for _, c := range u.Changes {
			line += fmt.Sprintf("; %s %s", c.place, strings.Join(c.Change, ","))
		}
		lines, commits = append(lines, line), append(commits, u.Commit)
	}
	return lines, commits
}

// commit makes a project a Git repository, and returns its commit.
func (s operated) commit(t *testing.T, project string) string {
	t.Helper()
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	require.NoError(t, os.Symlink(program, s.path("bin", "git")))
	git := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, append([]string{"-c", "user.name=test", "-c", "user.email=test@example.test"}, args...)...)
		cmd.Dir, cmd.Env = s.path(project), s.env
		return strings.TrimSpace(string(succeed(t, cmd)))
	}
	git("init")
	git("commit", "--allow-empty", "-m", "Start")
	return git("rev-parse", "HEAD")
}

func TestWhenDidItChange(t *testing.T) {
	t.Parallel()
	s := newOperated(t)
	s.create(t, "net/dev")
	commit := s.commit(t, "net")
	s.pulumi(t, "net", "config", "set", "--secret", "key", "first-config-CANARY")
	s.update(t, "net", exporting(t, "main", 1, `{"vpc":"vpc-1","token":S("first-token-CANARY")S}`), "-m", "one")

	s.pulumi(t, "net", "config", "set", "--secret", "key", "second-config-CANARY")
	s.pulumi(t, "net", "config", "set", "region", "north")
	// The note repeats two secrets that no later update has.
	const second = `{"vpc":"vpc-2","token":S("second-token-CANARY")S,"note":"was first-token-CANARY"}`
	s.withVariables("PULUMI_DIY_BACKEND_GZIP=true").update(t, "net", exporting(t, "main", 1, second), "-m", "drop first-config-CANARY")

	failing := func(ctx context.Context, c *monitor.Client) (any, error) {
		_, err := exporting(t, "main", 2, second)(ctx, c)
		return nil, errors.Join(err, errors.New("the program gives up"))
	}
	require.Error(t, s.withVariables("PULUMI_DIY_BACKEND_ZSTD=true").running(t, "net", failing, "up", "--yes", "--skip-preview", "-m", "three").Run())

	rotate := s.engineCommand(t, "net", "stack", "change-secrets-provider", "passphrase")
	rotate.Stdin = strings.NewReader(wiretest.OtherPassphrase + "\n")
	succeed(t, rotate)
	onlyNew := s.withVariables("PULUMI_CONFIG_PASSPHRASE=" + wiretest.OtherPassphrase)
	onlyNew.update(t, "net", exporting(t, "main", 2, second), "-m", "four")
	onlyNew.pulumi(t, "net", "destroy", "--yes", "--skip-preview", "-m", "five")
	require.NoError(t, os.WriteFile(s.path("old.txt"), []byte(wiretest.Passphrase), 0o600))
	s = onlyNew.withVariables("PULUMI_CONFIG_PASSPHRASE_FILE=" + s.path("old.txt"))

	lines, commits := s.history(t)
	assert.Equal(t, []string{commit, commit, commit, commit, commit}, commits)
	assert.Equal(t, []string{
		`1 update succeeded "one"; config["net:key"] added; net-dev outputs.host added; net-dev outputs.token added; net-dev outputs.vpc added; default added; main added`,
		`2 update succeeded "drop [secret]"; config["net:key"] changed; config["net:region"] added; net-dev outputs.note added; net-dev outputs.token changed; net-dev outputs.vpc changed`,
		`3 update failed "three"; main inputs.port changed; main outputs.port changed`,
		`4 update succeeded "four"`,
		`5 destroy succeeded "five"; net-dev outputs.host removed; net-dev outputs.note removed; net-dev outputs.token removed; net-dev outputs.vpc removed; default removed; main removed`,
	}, lines)
	lines, _ = s.history(t, "-r", "main", "inputs.port")
	assert.Equal(t, []string{
		`1 update succeeded "one"; main inputs.port added`, `3 update failed "three"; main inputs.port changed`, `5 destroy succeeded "five"; main inputs.port removed`,
	}, lines)

	// Without the old passphrase, the old secrets cannot be compared, and that is said.
	printed, diagnostics := onlyNew.exits(t, 0, "history", s.path("backend"), "net/dev", "token")
	assert.Regexp(t, `"four"\n +\? outputs.token +not comparable`, printed)
	assert.Contains(t, diagnostics, "some updates have another passphrase")
}
