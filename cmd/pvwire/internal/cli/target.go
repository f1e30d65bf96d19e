package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/jsontree"
)

const pathHelp = `PATH is a property path, such as db.users[0]["a.b"]. In a state file it starts at
the stack's outputs, and in any other file at the top; a log is a list of its
lines. With --resource it starts at that resource, as in inputs.size or
outputs.arn.`

// target is the part of a file that a command works on.
type target struct {
	file *input.File
	// whole is what the path starts at, and part is where it leads.
	whole, part codec.Value
	path        codec.Path
}

// locate opens FILE [PATH]. It decrypts only the secrets that the path runs through.
func (a *app) locate(args []string) (t target, err error) {
	if len(args) > 1 {
		if t.path, err = codec.ParsePath(args[1]); err != nil {
			return t, err
		}
	}
	if slices.ContainsFunc(t.path.Steps(), func(s codec.Step) bool { return s.Kind == codec.StepWildcard }) {
		return t, errors.New(`PATH names one value, so it cannot have a wildcard; the key * is written ["*"]`)
	}
	if t.file, err = a.opener.Open(args[0]); err != nil {
		return t, err
	}
	if t.whole, err = a.startOfPaths(t.file); err != nil {
		return t, err
	}
	a.warnOfLosses(t.file)
	t.part, err = t.follow(t.path)
	if a.resource != "" && errors.Is(err, codec.ErrMissing) {
		for _, side := range []input.Side{input.Outputs, input.Inputs} {
			path := codec.Path{}.Key(string(side)).Join(t.path)
			if part, sideErr := t.follow(path); sideErr == nil {
				a.note("this is " + path.String())
				t.part, t.path, err = part, path, nil
				break
			}
		}
	}
	if errors.Is(err, codec.ErrMissing) {
		err = errors.Join(t.file.LearnSecrets(), a.withKeysThatExist(t, err))
	}
	return t, t.file.Explain(err)
}

func (a *app) startOfPaths(f *input.File) (codec.Value, error) {
	switch {
	case a.resource != "":
		r, err := f.Find(a.resource)
		return r.Value(), err
	case f.Form == input.State:
		stack, err := f.Stack()
		return stack.Sides[input.Outputs], err
	}
	return f.Root, nil
}

func (t target) follow(path codec.Path) (codec.Value, error) {
	part, err := t.whole.Get(path)
	if !errors.Is(err, codec.ErrSealed) {
		return part, err
	}
	edge := codec.Errors(err)[0].Path
	sealed, err := t.whole.Get(edge)
	if err != nil {
		return sealed, err
	}
	opened, err := t.file.MustUnseal(sealed)
	if err != nil {
		return opened, at(edge, err)
	}
	whole, err := t.whole.Delete(edge)
	if err == nil {
		whole, err = whole.Set(edge, opened)
	}
	if err != nil {
		return whole, err
	}
	return whole.Get(path)
}

// at says where in the file an error is.
func at(path codec.Path, err error) error {
	if err == nil || path.Len() == 0 || len(codec.Errors(err)) > 0 {
		return jsontree.Under(path, err)
	}
	return fmt.Errorf("%v: %w", path, err)
}

func (a *app) withKeysThatExist(t target, err error) error {
	steps := codec.Errors(err)[0].Path.Steps()
	if len(steps) == 0 {
		return err
	}
	parent, _ := t.whole.Get(pathOf(steps[:len(steps)-1])) // The error was past it.
	if _, exists := parent.Field(steps[len(steps)-1].Key); exists || parent.Kind() != codec.KindMap {
		return err
	}
	var keys []string
	for key := range parent.Entries() {
		keys = append(keys, a.path(codec.Path{}.Key(key)))
	}
	if keys == nil {
		return fmt.Errorf("%w; the map is empty", err)
	}
	return fmt.Errorf("%w; there are %s", err, input.List(keys))
}

// reveal opens a target's secrets, which have to be printed.
func (t target) reveal() (codec.Value, error) {
	opened, err := t.file.MustUnseal(t.part)
	return opened, t.file.Explain(at(t.path, err))
}
