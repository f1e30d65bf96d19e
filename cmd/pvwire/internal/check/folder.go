package check

import (
	"bytes"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/source"
	"github.com/pvwire/pvwire/sig"
)

// FilesIn yields the files under a folder that are Pulumi's. It counts in the report those
// that it looked into and passed over.
func (r *Report) FilesIn(folder string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		enter := func(below string) bool { return isWorthEntering(path.Join(filepath.ToSlash(folder), below)) }
		for name, err := range source.Files(folder, enter) {
			switch {
			case err == nil && !hasFittingName(filepath.Base(name)):
			case err == nil && isForeign(name):
				r.Skipped++
			case !yield(name, err):
				return
			}
		}
	}
}

// isWorthEntering passes over other people's code, hidden folders, and a backend's past.
func isWorthEntering(folder string) bool {
	name := path.Base(folder)
	if path.Base(path.Dir(folder)) == ".pulumi" {
		return name == "stacks"
	}
	return name == ".pulumi" || !strings.HasPrefix(name, ".") && !slices.Contains([]string{"node_modules", "vendor", "venv"}, name)
}

func hasFittingName(name string) bool {
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".zst")
	switch extension := filepath.Ext(name); extension {
	case ".json", ".jsonl", ".ndjson":
		return true
	case ".yaml", ".yml":
		// Pulumi.yaml is the project, and has no stack in its name.
		return strings.HasPrefix(strings.TrimSuffix(name, extension), "pulumi.")
	}
	return false
}

// sniffed is how much of a file of no known form is searched for a sign of Pulumi.
const sniffed = 1 << 20

// isForeign reports whether nothing shows that a file is Pulumi's. It is false for one that
// cannot be read, so that the check itself says why.
func isForeign(name string) bool {
	file, err := new(source.Opener).Open(name)
	if err != nil {
		return false
	}
	formed, err := form.Open(file)
	if err == nil && !formed.Form.Is(form.Guessed) {
		return false
	}
	// A state or log that is badly damaged passes for plain JSON.
	head, err := file.Head(sniffed)
	return err == nil && !slices.ContainsFunc([]string{sig.Key, "urn:pulumi:", "/pulumirpc."}, func(sign string) bool {
		return bytes.Contains(head, []byte(sign))
	})
}
