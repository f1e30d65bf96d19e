package pvfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/internal/words"
)

// Get returns the value at a path. In state the path starts at the stack's outputs, and in any
// other file at the top; a log is a list of its entries.
//
// If resource is a name or a URN, the path starts at that resource, as in outputs.arn. A path
// that lacks the side is tried in the outputs and then in the inputs, and the Part's Path is
// the one that was found.
//
// Get decrypts only the secrets that the path runs through. What lies in one is secret.
func (f *File) Get(resource string, path codec.Path) (Part, error) {
	file := secrets.FileOf(f)
	if !file.Finder().ShowSecrets {
		file.WillReread()
	}
	path, v, err := find(file, resource, path)
	if err != nil {
		return Part{}, file.Finder().Safe(file.Explain(err))
	}
	// Such a value shows no text, so the file need not be read for its secrets.
	if v.IsSecret() && len(v.Dependencies()) == 0 {
		return Part{Path: path, Value: v, file: file}, nil
	}
	m, err := file.Finder().Masker()
	if err != nil {
		return Part{}, file.Finder().Safe(err)
	}
	return maskedPart(file, m, path, v), nil
}

// start returns the value at which a path starts. Only what lies toward the path is sure to be in it.
func start(file *secrets.File, resource string, toward codec.Path) (codec.Value, error) {
	switch {
	case resource != "":
		r, err := findResource(file, resource)
		return r.Value(), err
	case file.Form.Is(form.StartsAtOutputs):
		stack, err := file.Stack()
		return stack.Sides[form.Outputs], err
	}
	return file.Root(toward)
}

// findResource notes a gap if a state has two live resources with the URN, since only one can be returned.
func findResource(file *secrets.File, nameOrURN string) (form.Resource, error) {
	matches, err := file.HoldResources(func(urn resourceref.URN) bool { return form.IsNamed(urn, nameOrURN) })
	if err != nil || matches == nil || slices.ContainsFunc(matches, func(r form.Resource) bool { return r.URN != matches[0].URN }) {
		// Find explains what is wrong with the name.
		return file.Find(nameOrURN)
	}
	live := slices.DeleteFunc(slices.Clone(matches), func(r form.Resource) bool { return r.Copy != "" })
	if len(live) > 1 {
		file.Finder().AddGap(file.Name, fmt.Sprintf("%s has %d resources with the URN %s, and this is the first, at line %d; "+
			"a state's integrity is the job of `pulumi state repair`", file.Name, len(live), live[0].URN, live[0].Line))
	}
	return append(live, matches[0])[0], nil
}

func find(file *secrets.File, resource string, path codec.Path) (codec.Path, codec.Value, error) {
	whole, err := start(file, resource, path)
	if err != nil {
		return path, whole, err
	}
	part, err := follow(file, whole, path)
	if !errors.Is(err, codec.ErrMissing) {
		return path, part, err
	}
	for _, side := range []form.Role{form.Outputs, form.Inputs} {
		longer := codec.Path{}.Key(string(side)).Join(path)
		if part, sideErr := follow(file, whole, longer); resource != "" && sideErr == nil {
			return longer, part, nil
		}
	}
	return path, part, withKeysThatExist(file, whole, err)
}

func follow(file *secrets.File, whole codec.Value, path codec.Path) (codec.Value, error) {
	part, err := whole.Get(path)
	if !errors.Is(err, codec.ErrSealed) {
		return part, err
	}
	edge := codec.Errors(err)[0].Path
	sealed, err := whole.Get(edge)
	if err != nil {
		return sealed, err
	}
	opened, err := file.MustUnseal(sealed)
	if err != nil {
		return opened, form.At(edge, err)
	}
	part, err = opened.Get(codec.PathOf(path.Steps()[edge.Len():]...))
	return part, form.At(edge, err)
}

func withKeysThatExist(file *secrets.File, whole codec.Value, err error) error {
	steps := codec.Errors(err)[0].Path.Steps()
	if len(steps) == 0 {
		return err
	}
	parent, _ := whole.Get(codec.PathOf(steps[:len(steps)-1]...)) // The error was past it.
	if _, exists := parent.Field(steps[len(steps)-1].Key); exists || parent.Kind() != codec.KindMap {
		return err
	}
	m, learnErr := file.Finder().Masker()
	// A plain map that stands in a secret place is masked whole, with its keys.
	if learnErr != nil || m.Value(parent).Kind() != codec.KindMap {
		return cmp.Or(learnErr, err)
	}
	var keys []string
	for key := range parent.Entries() {
		if len(keys) <= words.MostListed {
			keys = append(keys, m.Path(codec.Path{}.Key(key)).String())
		}
	}
	if keys == nil {
		return fmt.Errorf("%w; the map is empty", err)
	}
	return fmt.Errorf("%w; the map has %s", err, words.List(keys))
}
