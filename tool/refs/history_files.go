package refs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/internal/source"
	"github.com/pvwire/pvwire/tool/internal/words"
)

// archive is the files in one stack's history folder, with their secrets learned.
type archive struct {
	finder *secrets.Finder
	folder string
	stored []*storedUpdate
}

// storedUpdate is the two files that the backend writes when an update ends.
type storedUpdate struct {
	saved time.Time
	files [2]storedFile
}

const (
	// summaryFile has the update's kind, result and config, and checkpointFile the state that it left.
	summaryFile = iota
	checkpointFile
)

var fileKinds = []string{summaryFile: "history", checkpointFile: "checkpoint"}

type storedFile struct {
	path string
	// file is nil if it is missing or cannot be opened, and err says which.
	file *secrets.File
	err  error
}

func (s storedFile) opened() (*secrets.File, error) { return s.file, s.err }

func openArchive(finder *secrets.Finder, backend, short string) (*archive, error) {
	folder, statePath, err := findHistory(backend, short)
	if err != nil {
		return nil, err
	}
	finder.Sources.QuietFiles = true
	a := &archive{finder: finder, folder: folder}
	// The state may have secrets that no update has, since an import leaves no trace in the history.
	current, err := finder.Open(statePath)
	if err != nil {
		finder.AddGap(statePath, err.Error()+"; so its secrets are not known")
	}
	if err := a.list(); err != nil {
		return nil, err
	}
	var series [2][]*secrets.File
	step := finder.Sources.Steps("the files of "+folder, len(a.stored))
	for _, s := range a.stored {
		s.open(finder, current)
		for kind, one := range s.files {
			if one.file != nil {
				series[kind] = append(series[kind], one.file)
			}
		}
		step()
	}
	if err := a.unlock(series[checkpointFile], current); err != nil {
		return nil, err
	}
	finder.LearnVersions(folder, series[:]...)
	return a, finder.Sources.Ctx().Err()
}

// findHistory returns the history folder of the stack that a user names, and its state file.
func findHistory(backend, short string) (folder, state string, err error) {
	l, err := list(backend)
	if err == nil && l.layout == looseExports {
		err = source.Named(backend, errors.New("it is no self-managed backend with stacks in .pulumi/stacks, so it has no history"))
	}
	if err = cmp.Or(append([]error{err}, l.faults...)...); err != nil {
		return "", "", err
	}
	byName := map[string]*stack{}
	for _, s := range l.stacks {
		byName[s.name.String()] = s
	}
	names := slices.Sorted(maps.Keys(byName))
	name, err := pickName(short, names)
	s := byName[name]
	if s == nil {
		return "", "", cmp.Or(err, fmt.Errorf("%s has no stack %q; there are %s", backend, short, cmp.Or(words.List(names), "none")))
	}
	return filepath.Join(l.folder, "..", "history", s.name.project, s.name.stack), s.path, nil
}

// historyName is the stack's name, the time in nanoseconds, and the kind of file.
var historyName = regexp.MustCompile(`^(.*-(\d+))\.(history|checkpoint)\.json(\.gz|\.zst)?$`)

// list pairs the files of each update, and puts the updates in the order of their times.
func (a *archive) list() error {
	if !source.IsFolder(a.folder) {
		return nil
	}
	byTime := map[int64]*storedUpdate{}
	var others []string
	for path, err := range source.Files(a.folder, func(string) bool { return true }) {
		if a.finder.NotePassedOver(err) || filepath.Ext(path) == ".attrs" {
			continue
		} else if err != nil {
			return err
		}
		parts := historyName.FindStringSubmatch(filepath.Base(path))
		if parts == nil || filepath.Dir(path) != a.folder {
			others = append(others, path)
			continue
		}
		nanoseconds, _ := strconv.ParseInt(parts[2], 10, 64) // A time too large counts as the last.
		s := byTime[nanoseconds]
		if s == nil {
			s = &storedUpdate{saved: time.Unix(0, nanoseconds).UTC()}
			for kind, word := range fileKinds {
				expected := filepath.Join(a.folder, parts[1]+"."+word+".json"+parts[4])
				s.files[kind] = storedFile{path: expected, err: errMissing}
			}
			byTime[nanoseconds], a.stored = s, append(a.stored, s)
		}
		if one := &s.files[slices.Index(fileKinds, parts[3])]; one.err == nil {
			others = append(others, path)
		} else {
			*one = storedFile{path: path}
		}
	}
	if others != nil {
		a.finder.AddGap(a.folder, "these files are not part of an update, and were passed over: "+words.List(others))
	}
	slices.SortFunc(a.stored, func(x, y *storedUpdate) int { return x.saved.Compare(y.saved) })
	return nil
}

var errMissing = errors.New("the file is missing")

// open opens both files. current is the stack's state, or nil.
func (s *storedUpdate) open(finder *secrets.Finder, current *secrets.File) {
	for kind := range s.files {
		one := &s.files[kind]
		if one.err == nil {
			one.file, one.err = finder.OpenVersion(one.path)
		}
		if kind == checkpointFile && one.err == nil && !one.file.Form.Is(form.StartsAtOutputs) {
			// A damaged file passes for plain JSON until it is read.
			_, err := one.file.Count()
			one.file, one.err = nil, cmp.Or(err, errors.New("it is not the state of a stack"))
		}
		one.err = source.Named(one.path, one.err)
	}
	// The config names no key, and is under the one that the stack had at the time.
	lender := current
	for _, file := range []*secrets.File{s.files[checkpointFile].file, s.files[summaryFile].file} {
		if file != nil && lender != nil {
			file.BorrowKey(lender)
		}
		lender = cmp.Or(file, lender)
	}
}

// unlock makes the keys. Updates from before a change of key may stay sealed, but a passphrase
// that fits no update at all is a mistake.
func (a *archive) unlock(checkpoints []*secrets.File, current *secrets.File) error {
	if current != nil {
		checkpoints = append(slices.Clip(checkpoints), current)
	}
	var wrong error
	for i, isEncrypted := range secrets.Unlock(checkpoints, a.finder.Sources.Steps("the keys of "+a.folder, len(checkpoints))) {
		if !isEncrypted {
			continue
		}
		_, err := checkpoints[i].Key()
		if _, noKey := errors.AsType[secrets.NoKeyError](err); err == nil || noKey {
			continue
		}
		// A KMS key that has been retired fails as an old passphrase does.
		checkpoints[i].KeepSealed()
		wrong = err
	}
	opens := func(file *secrets.File) bool { _, err := file.Key(); return err == nil }
	if wrong == nil || slices.ContainsFunc(checkpoints, opens) {
		if errors.Is(wrong, passphrase.ErrWrongPassphrase) {
			a.finder.AddGap(a.folder, a.folder+": some updates have another passphrase, so their secrets stay sealed; "+
				"put that one in the file named by PULUMI_CONFIG_PASSPHRASE_FILE")
		}
		return nil
	}
	return source.Named(a.folder, wrong)
}
