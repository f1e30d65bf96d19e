package refs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/internal/source"
	"github.com/pvwire/pvwire/tool/internal/words"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// Folder is the stacks of a self-managed backend, or of a folder of exports. It holds their
// names, and reads their values again when it needs them.
type Folder struct {
	// faults name the stacks that could not be read, and the keys that could not be made.
	faults []error

	path    string
	layout  layout
	finder  *secrets.Finder
	counted Summary
	stacks  []*stack
	// unreadable counts the stacks and folders that could not be read.
	unreadable int
	byName     map[stackName][]*stack
	// organizations are those under which references know each stack.
	organizations map[stackName]map[string]bool

	// exported keeps the outputs of the producers that were last used, and exportedSize is their size.
	exported     map[*stack]*codec.Value
	exportedSize int64
}

type stack struct {
	path string
	name stackName
	// file is nil if the stack cannot be read.
	file *secrets.File
	// targets are the names by which it refers to other stacks.
	targets []string
	// supposed has the outputs of a file that stands in for the stored state.
	supposed *codec.Value
}

// OpenFolder opens every stack in g, and reads each once. path is a backend, its .pulumi folder
// or a folder of exports. A stack that cannot be read is named in the [Summary].
func OpenFolder(g *pvfile.Group, path string) (*Folder, error) {
	l, err := list(path)
	if err != nil {
		return nil, err
	}
	f := &Folder{faults: l.faults, unreadable: len(l.faults), path: path, layout: l.layout, finder: secrets.FinderOf(g), stacks: l.stacks}
	if l.strays != nil {
		f.finder.AddGap(f.path, "Pulumi does not look for stacks there in this backend's layout, so these files were passed over: "+words.List(l.strays))
	}
	f.finder.Sources.QuietFiles = true
	for _, err := range l.passedOver {
		f.finder.NotePassedOver(err)
	}
	f.open()
	f.unlock()
	step := f.finder.Sources.Steps(path, len(f.stacks))
	for _, s := range f.stacks {
		if step(); s.file != nil {
			f.failIf(s, s.survey())
		}
	}
	if f.index(); len(f.stacks) == 0 && len(f.faults) == 0 {
		return nil, source.Named(path, errors.New("it is neither a backend with stacks in .pulumi/stacks, nor a folder of exports"))
	}
	return f, f.finder.Sources.Ctx().Err()
}

func (f *Folder) failIf(s *stack, err error) {
	if err != nil {
		s.file, f.faults = nil, append(f.faults, err)
		f.unreadable++
	}
}

// open finds each file's form. Among exports it drops the files that are no stack's state.
func (f *Folder) open() {
	var others []string
	step := f.finder.Sources.Steps("the files of "+f.path, len(f.stacks))
	f.stacks = slices.DeleteFunc(f.stacks, func(s *stack) bool {
		step()
		var err error
		if s.file, err = f.finder.OpenIf(s.path, isState); err == nil && s.file != nil {
			return false
		}
		if _, looksLikeState := cutStateSuffix(s.path); f.layout == looseExports && (err == nil || !looksLikeState) {
			others = append(others, s.path)
			return true
		}
		f.failIf(s, cmp.Or(err, source.Named(s.path, errors.New("it is not the state of a stack"))))
		return false
	})
	if others != nil {
		f.finder.AddGap(f.path, "these files are no exports, and were passed over: "+words.List(others))
	}
}

// isState returns an error for a damaged file, which passes for other JSON until it is read.
func isState(file *form.File) (bool, error) {
	if file.Form.Is(form.HasResources) && file.Form.Is(form.NamesItsProvider) {
		return true, nil
	}
	if _, looksLikeState := cutStateSuffix(file.Name); !looksLikeState {
		return false, nil
	}
	_, err := file.Count()
	return false, file.Explain(err)
}

// unlock makes all the keys. A stack whose key cannot be made still has its plain values.
func (f *Folder) unlock() {
	var files []*secrets.File
	for _, s := range f.stacks {
		if s.file != nil {
			files = append(files, s.file)
		}
	}
	var otherPassphrase []string
	anyOpened := false
	for i, isEncrypted := range secrets.Unlock(files, f.finder.Sources.Steps("the keys of "+f.path, len(files))) {
		if !isEncrypted {
			continue
		}
		_, err := files[i].Key()
		switch _, noKey := errors.AsType[secrets.NoKeyError](err); {
		case err == nil || noKey:
			anyOpened = anyOpened || err == nil
			continue
		case errors.Is(err, passphrase.ErrWrongPassphrase):
			otherPassphrase = append(otherPassphrase, files[i].Name)
		default:
			f.faults = append(f.faults, files[i].Explain(err))
		}
		files[i].KeepSealed()
	}
	switch {
	case otherPassphrase == nil:
	case anyOpened:
		f.finder.AddGap(f.path, "these stacks have another passphrase, so their secrets stay sealed: "+words.List(otherPassphrase))
	default:
		f.faults = append(f.faults, source.Named(f.path, fmt.Errorf("%w for every stack; check PULUMI_CONFIG_PASSPHRASE", passphrase.ErrWrongPassphrase)))
	}
}

// survey reads a stack for its name, its references and its secrets. It copies what it keeps,
// so that no record stays alive.
func (s *stack) survey() error {
	for r, err := range s.file.Opened() {
		if err != nil {
			return err
		}
		if r.Owner == form.OfResource && s.name.project == "" {
			s.name.project, s.name.stack = strings.Clone(r.URN.Project()), cmp.Or(s.name.stack, strings.Clone(r.URN.Stack()))
		}
		if r.Owner == form.OfResource && r.Copy == "" && r.URN.Type() == resourceref.StackReferenceType {
			s.targets = append(s.targets, strings.Clone(targetOf(r)))
		}
	}
	return nil
}

// targetOf is reference.target for a record of state.
func targetOf(r *form.Record) string {
	texts := map[form.Role]string{}
	for _, field := range r.Fields {
		value := field.Value
		if field.Role != form.ID {
			value, _ = value.Field("name")
		}
		texts[field.Role], _ = value.AsString()
	}
	return cmp.Or(texts[form.Outputs], texts[form.Inputs], texts[form.ID])
}
