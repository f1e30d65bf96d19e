package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/pulumi/monitor/monitortest"
	"github.com/pvwire/pvwire/resourceref"
)

// The engine takes about a second to start, so each deployment holds several programs. Each
// program has a client of its own.
const (
	generatedDeployments  = 4
	programsPerDeployment = 10
	stepsPerProgram       = 14
)

// TestTheMockAgreesWithTheEngine runs generated programs under both, as a preview and as an update.
// It compares all that the programs, their hooks and their transforms see, and what is saved.
// PVWIRE_SEED chooses other programs, and 0 takes a fresh seed.
func TestTheMockAgreesWithTheEngine(t *testing.T) {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("PVWIRE_SEED"), "1"), 10, 64)
	require.NoError(t, err)
	seed = cmp.Or(seed, rand.Uint64N(1e6)+1)
	t.Logf("PVWIRE_SEED=%d", seed)
	s, j, steps := newInProcess(t), &journal{}, map[string]int{}
	s.env = append(s.env, "PULUMI_SKIP_CHECKPOINTS=true") // The engine then writes the state once, not after each step.
	s.component = generatedComponent(j)
	for deployment := range generatedDeployments {
		project := fmt.Sprintf("s%dd%d", seed, deployment)
		s.newStack(t, project)
		programs := generatedPrograms(j, project)
		s.use(programs)
		for _, preview := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s preview=%t", project, preview), func(t *testing.T) {
				engine := s.savedByEngine(t, project, preview)
				seenUnderEngine := j.take()
				s.takeEvents()
				mock := s.mock(t, project, preview)
				require.NoError(t, programs(t.Context(), mock.RunRequest()))
				s.takeEvents()
				requireSameJournals(t, seenUnderEngine, j.take())
				requireSameJournals(t, engine, savedByMock(t, mock, preview))
				for _, entry := range seenUnderEngine {
					kind, _, _ := strings.Cut(entry.step, project)
					steps[strings.TrimSpace(kind+entry.failure)]++
				}
			})
		}
	}
	// A generator that had stopped making some kind of step would agree all too easily.
	for _, step := range []string{
		"register red:index:Thing", "register green:index:Thing", "register extra:index:Thing", "register my:index:Group", "register pulumi:providers:blue",
		"construct", "read", "invoke", "call", "get", "transformed by", "invoke transformed by", "error hook",
	} {
		assert.True(t, steps[step] > 0 || t.Failed(), "no step was %q", step)
	}
}

func generatedPrograms(j *journal, project string) wholeProgram {
	return func(ctx context.Context, request *pulumirpc.RunRequest) error {
		return stackProgram(func(ctx context.Context, stack *monitor.Client) (any, error) {
			for i := range programsPerDeployment {
				c, err := monitor.Connect(ctx, request)
				if err != nil {
					return nil, err
				}
				// The engine calls a client's transforms for the later programs too.
				defer c.Close()
				(&generated{c: c, journal: j, name: fmt.Sprintf("%sp%d", project, i), root: stack.Root()}).run(ctx, stepsPerProgram)
			}
			return nil, nil
		}).whole(ctx, request)
	}
}

// journal is what the generated programs have seen, in order.
type journal struct {
	mu      sync.Mutex
	entries []journalEntry
}

type journalEntry struct {
	name, step string
	seen       codec.Value
	// failure says only what kind of error there was, since the engine and the mock have their own words.
	failure string
	err     error
}

func (j *journal) add(name, step string, seen any, err error) {
	value, valueErr := codec.ValueOf(seen)
	entry := journalEntry{name: name, step: step, seen: value, err: cmp.Or(err, valueErr)}
	if entry.err != nil {
		entry.failure = unexpectedFailure
		for _, refusal := range []string{"ignores a transform's DependsOn", "added an unknown argument"} {
			if strings.Contains(entry.err.Error(), refusal) {
				entry.failure = ": " + refusal
			}
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, entry)
}

const unexpectedFailure = ": failed"

// outcome adds a step that gives nothing, and reports whether it has succeeded.
func (j *journal) outcome(name, step string, err error) bool {
	j.add(name, step, nil, err)
	return err == nil
}

func (j *journal) take() []journalEntry {
	j.mu.Lock()
	defer j.mu.Unlock()
	entries := j.entries
	j.entries = nil
	return entries
}

// requireSameJournals stops at the first difference, since the others may only follow from it.
func requireSameJournals(t *testing.T, engine, mock []journalEntry) {
	t.Helper()
	for i := range min(len(engine), len(mock)) {
		want, got := engine[i], mock[i]
		require.Equal(t, want.name+" "+want.step+want.failure, got.name+" "+got.step+got.failure, "the engine: %v\nthe mock: %v", want.err, got.err)
		require.NotEqual(t, unexpectedFailure, want.failure, "%s %s: %v", want.name, want.step, want.err)
		for _, change := range codec.Diff(want.seen, got.seen) {
			// The program's story up to here, as the mock has it, helps to find the cause.
			program, _, _ := strings.Cut(want.name, ".")
			for _, entry := range mock[:i+1] {
				if strings.HasPrefix(entry.name, program+".") {
					t.Logf("%s %s%s: %v", entry.name, entry.step, entry.failure, entry.seen.Reveal())
				}
			}
			require.Failf(t, "the mock differs", "%s %s: %s: %s\nthe engine: %v, after %q\nthe mock:   %v, after %q", want.name, want.step, change.Path, change.What,
				change.Old.Reveal(), change.Old.AllDependencies(), change.New.Reveal(), change.New.AllDependencies())
		}
	}
	require.Len(t, mock, len(engine))
}

// comparableOptions leaves out the IDs of providers, which the engine draws at random.
func comparableOptions(o monitor.Options) map[string]any {
	providers := map[string]resourceref.URN{"": o.Provider.URN}
	for pkg, provider := range o.Providers {
		providers[pkg] = provider.URN
	}
	return map[string]any{
		"parent": o.Parent, "dependsOn": fmt.Sprint(slices.Sorted(slices.Values(o.DependsOn))), "providers": providers, "version": o.Version,
		"protect": o.Protect, "retainOnDelete": o.RetainOnDelete, "deleteBeforeReplace": o.DeleteBeforeReplace, "trigger": o.ReplacementTrigger,
		"others": fmt.Sprint(o.IgnoreChanges, o.ReplaceOnChanges, o.AdditionalSecretOutputs, o.Aliases, o.Timeouts, o.DeletedWith, o.ReplaceWith, o.Hooks),
	}
}

// savedResource has the fields that a stack's state has of a resource. A plan has some of them.
type savedResource struct {
	URN, Parent                            resourceref.URN
	ID, Provider                           string
	Inputs, Outputs                        json.RawMessage
	Dependencies, ReplaceWith              []resourceref.URN
	PropertyDependencies                   map[string][]resourceref.URN
	Protect, RetainOnDelete, External      bool
	DeletedWith                            resourceref.URN
	IgnoreChanges, AdditionalSecretOutputs []string
	ResourceHooks                          monitor.Hooks
	InputDiff                              struct{ Adds json.RawMessage }
}

// savedResources previews or updates a project, and returns the resources of its plan or its state.
func (s inProcess) savedResources(t *testing.T, project string, preview bool) []savedResource {
	t.Helper()
	if !preview {
		s.deploy(t, project, "up", "--yes", "--skip-preview")
		var export struct {
			Deployment struct{ Resources []savedResource }
		}
		require.NoError(t, json.Unmarshal(s.pulumi(t, project, "stack", "export", "--show-secrets"), &export))
		return export.Deployment.Resources
	}
	s.plan(t, project)
	var plan struct {
		ResourcePlans map[resourceref.URN]struct {
			Goal  savedResource
			State json.RawMessage
		}
	}
	require.NoError(t, json.Unmarshal(readFile(t, s.path(project, "plan.json")), &plan))
	var all []savedResource
	for urn, planned := range plan.ResourcePlans {
		planned.Goal.URN, planned.Goal.Inputs, planned.Goal.Outputs = urn, planned.Goal.InputDiff.Adds, planned.State
		all = append(all, planned.Goal)
	}
	return all
}

func (s inProcess) savedByEngine(t *testing.T, project string, preview bool) []journalEntry {
	t.Helper()
	orNull := func(text json.RawMessage) codec.Value {
		if text == nil {
			return codec.Value{}
		}
		return decode(t, text)
	}
	all := map[resourceref.URN]journalEntry{}
	for _, r := range s.savedResources(t, project, preview) {
		if strings.HasPrefix(r.URN.Name(), "default") {
			continue
		}
		provider, _ := resourceref.ParseProvider(r.Provider) // A component has none.
		if strings.HasPrefix(provider.URN.Name(), "default") {
			provider.URN = ""
		}
		all[r.URN] = savedEntry(t, preview, monitortest.Resource{
			Ref: resourceref.Ref{URN: r.URN, ID: r.ID}, External: r.External, Inputs: orNull(r.Inputs), Outputs: orNull(r.Outputs), PropertyDependencies: r.PropertyDependencies,
			Options: monitor.Options{
				Parent: r.Parent, DependsOn: r.Dependencies, Provider: provider, Protect: &r.Protect, RetainOnDelete: &r.RetainOnDelete, DeletedWith: r.DeletedWith,
				ReplaceWith: r.ReplaceWith, IgnoreChanges: r.IgnoreChanges, AdditionalSecretOutputs: r.AdditionalSecretOutputs, Hooks: r.ResourceHooks,
			},
		})
	}
	return inURNOrder(all)
}

func savedByMock(t *testing.T, mock *monitortest.Monitor, preview bool) []journalEntry {
	t.Helper()
	all := map[resourceref.URN]journalEntry{}
	for _, r := range mock.Resources() {
		// A plan does not list what is only read.
		if !preview || !r.External {
			all[r.URN] = savedEntry(t, preview, r)
		}
	}
	return inURNOrder(all)
}

func inURNOrder(all map[resourceref.URN]journalEntry) (entries []journalEntry) {
	for _, urn := range slices.Sorted(maps.Keys(all)) {
		entries = append(entries, all[urn])
	}
	return entries
}

func savedEntry(t *testing.T, preview bool, r monitortest.Resource) journalEntry {
	t.Helper()
	o := r.Options
	saved := map[string]any{
		"resource": observed{r.ID, o.Parent, r.Inputs, r.Outputs, o.DependsOn, r.PropertyDependencies}.canonical(t, r.URN),
		"provider": o.Provider.URN, "options": fmt.Sprint(*cmp.Or(o.Protect, new(false)), o.IgnoreChanges, o.AdditionalSecretOutputs),
	}
	if !preview {
		saved["optionsInState"] = fmt.Sprint(r.External, *cmp.Or(o.RetainOnDelete, new(false)), o.DeletedWith, o.ReplaceWith, o.Hooks)
	}
	value, err := codec.ValueOf(saved)
	require.NoError(t, err)
	return journalEntry{name: string(r.URN), step: "is saved", seen: value}
}
