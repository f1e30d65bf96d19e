// Package locate finds the part of a file that a user names by a resource and a path.
package locate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec"
)

// Target is the part of a file that a command works on.
type Target struct {
	File *secrets.File
	// Whole is what the path starts at, and Part is where it leads. Outside the path,
	// Whole may have null in place of what the file has.
	Whole, Part codec.Value
	Path        codec.Path
	// Completed says that the user's path lacked the side of the resource, which Path has.
	Completed bool
}

// ParsePath reads a path that names one value.
func ParsePath(text string) (codec.Path, error) {
	path, err := codec.ParsePath(text)
	if slices.ContainsFunc(path.Steps(), func(s codec.Step) bool { return s.Kind == codec.StepWildcard }) {
		return path, errors.New(`PATH names one value, so it cannot have a wildcard, except in get and trace; the key * is written ["*"]`)
	}
	return path, err
}

// Start returns the value at which a user's paths start. Only what lies toward a path is
// sure to be in it.
func Start(file *secrets.File, resource string, toward codec.Path) (codec.Value, error) {
	switch {
	case resource != "":
		r, err := file.Find(resource)
		return r.Value(), err
	case file.Form.Is(form.StartsAtOutputs):
		stack, err := file.Stack()
		return stack.Sides[form.Outputs], err
	}
	return file.Root(toward)
}

// Find follows a path from its [Start]. It decrypts only the secrets that the path runs
// through. resource is a name, a URN or empty.
func Find(file *secrets.File, resource string, path codec.Path) (t Target, err error) {
	t = Target{File: file, Path: path}
	if t.Whole, err = Start(file, resource, path); err != nil {
		return t, err
	}
	t.Part, err = t.follow(path)
	if resource != "" && errors.Is(err, codec.ErrMissing) {
		for _, side := range []form.Role{form.Outputs, form.Inputs} {
			longer := codec.Path{}.Key(string(side)).Join(path)
			if part, sideErr := t.follow(longer); sideErr == nil {
				t.Part, t.Path, t.Completed = part, longer, true
				return t, nil
			}
		}
	}
	if errors.Is(err, codec.ErrMissing) {
		err = t.withKeysThatExist(err)
	}
	return t, file.Explain(err)
}

func (t Target) follow(path codec.Path) (codec.Value, error) {
	part, err := t.Whole.Get(path)
	if !errors.Is(err, codec.ErrSealed) {
		return part, err
	}
	edge := codec.Errors(err)[0].Path
	sealed, err := t.Whole.Get(edge)
	if err != nil {
		return sealed, err
	}
	opened, err := t.File.MustUnseal(sealed)
	if err != nil {
		return opened, form.At(edge, err)
	}
	part, err = opened.Get(codec.PathOf(path.Steps()[edge.Len():]...))
	return part, form.At(edge, err)
}

func (t Target) withKeysThatExist(err error) error {
	steps := codec.Errors(err)[0].Path.Steps()
	if len(steps) == 0 {
		return err
	}
	parent, _ := t.Whole.Get(codec.PathOf(steps[:len(steps)-1]...)) // The error was past it.
	if _, exists := parent.Field(steps[len(steps)-1].Key); exists || parent.Kind() != codec.KindMap {
		return err
	}
	printer, printerErr := t.File.Printer()
	if printerErr != nil {
		return printerErr
	}
	// A plain map that stands in a secret place is masked whole, with its keys.
	if printer.Value(parent).Kind() != codec.KindMap {
		return err
	}
	var keys []string
	for key := range parent.Entries() {
		if len(keys) <= render.MostListed {
			keys = append(keys, printer.Path(codec.Path{}.Key(key)))
		}
	}
	if keys == nil {
		return fmt.Errorf("%w; the map is empty", err)
	}
	return fmt.Errorf("%w; the map has %s", err, render.List(keys))
}

// Explain says where in the file an error about the target is.
func (t Target) Explain(err error) error { return t.File.Explain(form.At(t.Path, err)) }

// Reveal opens the target's secrets, which have to be printed.
func (t Target) Reveal() (codec.Value, error) {
	opened, err := t.File.MustUnseal(t.Part)
	return opened, t.Explain(err)
}
