package project

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func pages(t *testing.T) []string {
	t.Helper()
	t.Chdir(wiretest.Root(t))
	found, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	return append(found, "README.md", "CONTRIBUTING.md")
}

func blocks(page, language string) (all []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		all = append(all, match[1])
	}
	return all
}

// Each console block is run, and must print what it says.
func TestTranscripts(t *testing.T) {
	commands := 0
	for _, page := range pages(t) {
		for _, block := range blocks(read(t, page), "console") {
			for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
				line, want, _ := strings.Cut(step, "\n")
				words := strings.Fields(strings.Replace(strings.ReplaceAll(line, "'", ""), "pvwire ", "./cmd/pvwire ", 1))
				if words[0] == "go" {
					words = strings.Fields(line)[2:]
				}
				command := exec.Command("go", append([]string{"run"}, words...)...)
				command.Env = append(os.Environ(), "PULUMI_CONFIG_PASSPHRASE="+wiretest.Passphrase)
				got, _ := command.Output() // A finding gives exit status 1.
				assert.Equal(t, strings.TrimSpace(want), strings.TrimSpace(string(got)), "%s: %s", page, line)
				commands++
			}
		}
	}
	assert.GreaterOrEqual(t, commands, 4)
}

var indentation = regexp.MustCompile(`(?m)^[ \t]+`)

// Each Go block must be a piece of a real file, so it compiles, and the linter sees that it
// handles its errors.
func TestGoSnippetsAreRealCode(t *testing.T) {
	all := pages(t)
	var code strings.Builder
	require.NoError(t, filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if filepath.Base(name) == "node_modules" {
			return fs.SkipDir
		}
		if err == nil && filepath.Ext(name) == ".go" {
			code.WriteString(indentation.ReplaceAllString(read(t, name), ""))
		}
		return err
	}))
	snippets := 0
	for _, page := range all {
		for _, block := range blocks(read(t, page), "go") {
			snippets++
			if !strings.Contains(code.String(), indentation.ReplaceAllString(block, "")) {
				t.Errorf("%s has a snippet that is in no Go file:\n%s", page, block)
			}
		}
	}
	assert.GreaterOrEqual(t, snippets, 10)
}

func TestTheArchitecturePageNamesEveryPackage(t *testing.T) {
	t.Chdir(wiretest.Root(t))
	page := read(t, "docs/architecture.md")
	require.NoError(t, filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		dir := filepath.ToSlash(filepath.Dir(name))
		if base := filepath.Base(name); slices.Contains([]string{"node_modules", "testdata", "interop", "examples", "test"}, base) {
			return fs.SkipDir
		}
		if filepath.Ext(name) == ".go" && !strings.Contains(page, "`"+strings.TrimPrefix(dir, "cmd/pvwire/internal/")+"`") {
			t.Errorf("docs/architecture.md does not name %s", dir)
			return fs.SkipDir
		}
		return err
	}))
}

var (
	link      = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	fenced    = regexp.MustCompile("(?s)```.*?```")
	heading   = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInSlug = regexp.MustCompile(`[^a-z0-9 -]`)
)

func anchors(page string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		all = append(all, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

func TestLinksLeadSomewhereAndReachEveryPage(t *testing.T) {
	all, reached := pages(t), []string{"README.md"}
	for i := 0; i < len(reached); i++ {
		page := reached[i]
		prose := regexp.MustCompile("`[^`]*`").ReplaceAllString(fenced.ReplaceAllString(read(t, page), ""), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page)))
			require.FileExists(t, target, page)
			if match[2] != "" {
				assert.True(t, slices.Contains(anchors(read(t, target)), match[2]), "%s links to %s#%s", page, target, match[2])
			}
			if slices.Contains(all, target) && !slices.Contains(reached, target) {
				reached = append(reached, target)
			}
		}
	}
	assert.ElementsMatch(t, all, reached)
}
