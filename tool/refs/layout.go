package refs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pvwire/pvwire/tool/internal/source"
)

// layout is how a folder keeps its stacks.
type layout uint8

const (
	// looseExports are files of any name, at any depth.
	looseExports layout = iota
	// byProject is a self-managed backend with stacks/PROJECT/STACK.json.
	byProject
	// legacy is one with stacks/STACK.json, where a stack's name has no project.
	legacy
)

// listing is the files of a folder that may be stacks.
type listing struct {
	layout layout
	// folder is a backend's folder of stacks.
	folder string
	stacks []*stack
	// faults name what could not be listed.
	faults []error
	// passedOver names the links and the like that were not followed.
	passedOver []error
	// strays are in the other layout than the backend's own, where Pulumi does not look.
	strays []string
}

func (l *listing) note(err error) {
	if _, is := errors.AsType[source.PassedOver](err); is {
		l.passedOver = append(l.passedOver, err)
	} else {
		l.faults = append(l.faults, err)
	}
}

// list takes a backend's root, its .pulumi folder or the stacks folder in that, and any
// other folder for one of exports.
func list(folder string) (l listing, err error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return l, err
	}
	for _, below := range []string{filepath.Join(".pulumi", "stacks"), "stacks", "."} {
		stacks := filepath.Join(absolute, below)
		if filepath.Base(stacks) == "stacks" && filepath.Base(filepath.Dir(stacks)) == ".pulumi" && source.IsFolder(stacks) {
			return listBackend(filepath.Join(folder, below))
		}
	}
	// A copy of .pulumi may have any name.
	if _, err := os.Stat(filepath.Join(folder, "meta.yaml")); err == nil && source.IsFolder(filepath.Join(folder, "stacks")) {
		return listBackend(filepath.Join(folder, "stacks"))
	}
	enter := func(path string) bool {
		name := filepath.Base(path)
		return !strings.HasPrefix(name, ".") && name != "node_modules"
	}
	for name, err := range source.Files(folder, enter) {
		if err != nil {
			l.note(err)
		} else if extension := filepath.Ext(name); extension != ".bak" && extension != ".attrs" {
			l.stacks = append(l.stacks, &stack{path: name})
		}
	}
	return l, nil
}

func listBackend(folder string) (l listing, err error) {
	l.folder = folder
	newest := map[stackName]*stack{}
	for name, err := range source.Files(folder, func(path string) bool { return !strings.Contains(path, "/") }) {
		base, isState := cutStateSuffix(filepath.Base(name))
		if err != nil {
			l.note(err)
		}
		if err != nil || !isState {
			continue
		}
		one := &stack{path: name, name: stackName{stack: base}}
		if project := filepath.Dir(name); project != filepath.Clean(folder) {
			one.name.project = filepath.Base(project)
		}
		// A change of compression leaves the old file behind, and Pulumi reads the newest.
		if other := newest[one.name]; other == nil {
			newest[one.name], l.stacks = one, append(l.stacks, one)
		} else if !isOlder(name, other.path) {
			other.path = name
		}
	}
	if l.layout, err = backendLayout(folder, l.stacks); err != nil {
		return l, err
	}
	l.stacks = slices.DeleteFunc(l.stacks, func(s *stack) bool {
		isStray := (s.name.project == "") != (l.layout == legacy)
		if isStray {
			l.strays = append(l.strays, s.path)
		}
		return isStray
	})
	return l, nil
}

func cutStateSuffix(name string) (string, bool) {
	for _, suffix := range []string{".json", ".json.gz", ".json.zst"} {
		if base, ok := strings.CutSuffix(name, suffix); ok {
			return base, true
		}
	}
	return name, false
}

func isOlder(name, other string) bool {
	a, errA := os.Stat(name)
	b, errB := os.Stat(other)
	return errA == nil && errB == nil && a.ModTime().Before(b.ModTime())
}

// backendLayout goes by meta.yaml. A legacy backend has none, but nor has a copy of only the stacks.
func backendLayout(folder string, stacks []*stack) (layout, error) {
	path := filepath.Join(folder, "..", "meta.yaml")
	text, err := os.ReadFile(path)
	var meta struct{ Version int }
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if !slices.ContainsFunc(stacks, func(s *stack) bool { return s.name.project == "" }) {
			return byProject, nil
		}
	case err != nil:
		return 0, err
	case yaml.Unmarshal(text, &meta) != nil:
		return 0, source.Named(path, errors.New("it is not YAML with a version"))
	case meta.Version > 1:
		return 0, source.Named(path, errors.New("the backend's layout is newer than version 1, the last that pvwire knows"))
	case meta.Version == 1:
		return byProject, nil
	}
	return legacy, nil
}
