package check

import (
	"bytes"
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/sig"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/internal/source"
)

// open opens the files that are named, and those in the folders that are.
func (r *run) open(names []string) (files []*secrets.File) {
	inFolder := map[*secrets.File]bool{}
	r.finder.NoteFolders(names)
	for _, name := range names {
		found, isFolder := []string{name}, source.IsFolder(name)
		if isFolder {
			found = r.filesIn(name)
		}
		for _, name := range found {
			if file, err := r.finder.Open(name); err != nil {
				r.Unread = append(r.Unread, err)
			} else {
				files, inFolder[file] = append(files, file), isFolder
			}
		}
	}
	// A log that no key opens is a gap, as a stack of other people is.
	files = slices.DeleteFunc(files, func(file *secrets.File) bool {
		isExcused := inFolder[file] && file.IsSealedLog() && file.ExcuseSealedLog()
		if isExcused {
			r.sealedLogs++
		}
		return isExcused
	})
	if len(files) == 0 && r.sealedLogs > 0 {
		r.Unread = append(r.Unread, errors.New("there is nothing to check but encrypted logs"))
	}
	if len(files) < 2 && !slices.ContainsFunc(names, source.IsFolder) {
		return files
	}
	for i, isEncrypted := range secrets.Unlock(files, func() {}) {
		// A folder often has stacks of other people, which stay sealed and are reported as such.
		if file := files[i]; isEncrypted && inFolder[file] {
			if _, err := file.Key(); errors.Is(err, passphrase.ErrWrongPassphrase) {
				file.KeepSealed()
			}
		}
	}
	return files
}

// filesIn returns the files under a folder that are Pulumi's, and accounts for all the others.
func (r *run) filesIn(folder string) (names []string) {
	for name, err := range source.Files(folder, func(below string) bool {
		enters := isWorthEntering(path.Join(filepath.ToSlash(folder), below))
		if !enters {
			r.SkippedFolders = append(r.SkippedFolders, filepath.Join(folder, below))
		}
		return enters && r.finder.Sources.Ctx().Err() == nil
	}) {
		switch {
		case r.finder.NotePassedOver(err):
			r.passedOver++
		case err != nil:
			r.Unread = append(r.Unread, err)
		case !isCLILog(name) && (!hasFittingName(filepath.Base(name)) || isForeign(name)):
			r.Skipped++
		default:
			names = append(names, name)
		}
	}
	if names == nil {
		r.Unread = append(r.Unread, source.Named(folder, errors.New("this folder has no state, plan, preview, log or stack config")))
	}
	return names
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

// isCLILog tells the CLI's own logs from all the other files that are named *.log.
func isCLILog(name string) bool {
	if filepath.Ext(name) != ".log" {
		return false
	}
	file, err := new(source.Opener).Open(name)
	if err != nil {
		return false
	}
	formed, err := form.Open(file)
	return err == nil && formed.Form.Is(form.HasDecisions)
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
	return err == nil && (ownReport.Match(head) || !slices.ContainsFunc([]string{sig.Key, "urn:pulumi:", "/pulumirpc."}, func(sign string) bool {
		return bytes.Contains(head, []byte(sign))
	}))
}

// ownReport matches a baseline, which has URNs and is often kept in the folder that is checked.
var ownReport = regexp.MustCompile(`^\s*\{\s*"findings"\s*:\s*\[`)
