package refs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// Suppose takes a saved plan or an export of one stack in place of that stack's stored state, and
// returns the stack's full name for [Query.ReadersOf]. From then on, the report of a reference to
// the stack says what the consumer would receive, and whether that would break it.
//
// A plan's secrets are opened with the key of the stored state.
func (f *Folder) Suppose(planOrExport *pvfile.File) (stack string, err error) {
	file := f.finder.Adopt(secrets.FileOf(planOrExport))
	stack, err = f.suppose(file)
	return f.finder.MaskerDespiteFaults().Text(stack), f.finder.Safe(file.Explain(err))
}

func (f *Folder) suppose(file *secrets.File) (string, error) {
	if !file.Form.Is(form.HasResources) || !file.Form.Is(form.ListsEachOnce) {
		// A damaged file passes for plain JSON until it is read.
		if _, err := file.Count(); err != nil {
			return "", err
		}
		return "", fmt.Errorf("this is %s; the stack's new outputs are in an export, or in the plan from `pulumi preview --save-plan plan.json`", file.Form.Name)
	}
	root, err := file.Stack()
	if err != nil {
		return "", err
	}
	supposed := &stack{path: file.Name, name: nameOf(root.URN), file: file}
	key := f.key(supposed.name)
	stored := f.byName[key]
	switch {
	case supposed.name.stack == "":
		return "", errors.New("it has no resources, and so does not say which stack it is")
	case len(stored) > 0:
		supposed.name = stored[0].name
	case f.isRead(key):
		supposed.name.organization = onlyOne(f.organizations[key])
	default:
		return "", fmt.Errorf("it is of the stack %s/%s, but %s has no such stack, and no reference to one", supposed.name.project, supposed.name.stack, f.path)
	}
	if i := slices.IndexFunc(stored, func(s *stack) bool { return s.file != nil && s.path != file.Name }); i >= 0 {
		file.BorrowKey(stored[i].file)
	}
	if secrets.Unlock([]*secrets.File{file}, func() {})[0] {
		// Gaps then says that its secrets stayed sealed, and why.
		if _, err := file.Key(); errors.Is(err, passphrase.ErrWrongPassphrase) {
			file.KeepSealed()
		}
	}
	_, outputs, err := exportedBy(file)
	if err != nil {
		return "", err
	}
	supposed.supposed, f.byName[key] = &outputs, []*stack{supposed}
	return supposed.name.String(), nil
}

// isRead reports whether any reference names the stack with a key.
func (f *Folder) isRead(key stackName) bool {
	return slices.ContainsFunc(f.stacks, func(s *stack) bool {
		return slices.ContainsFunc(s.targets, func(target string) bool { return f.key(parseName(target).readBy(s.name)) == key })
	})
}

// nextPayload returns what the engine would send a consumer that reads these outputs. An unknown
// will be known by then, so it must not be judged as one.
func nextPayload(stack string, outputs codec.Value) codec.Value {
	var secretNames []inspect.Node
	for name, output := range outputs.Entries() {
		if output.ContainsSecret() {
			secretNames = append(secretNames, inspect.Of(codec.String(name)))
		}
	}
	return inspect.NewMap(map[string]inspect.Node{
		"name":              inspect.Of(codec.String(stack)),
		"outputs":           withUnknownsFrom(inspect.Reveal(outputs), inspect.Node{}, inspect.Of(codec.String("?"))),
		"secretOutputNames": inspect.NewList(secretNames...),
	}).Value()
}

// withUnknownsFrom fills each unknown in a revealed value with what another has in that place.
// standIn serves where the other has nothing.
func withUnknownsFrom(planned, other, standIn inspect.Node) inspect.Node {
	switch data := planned.Data(); {
	case data.Tag() == inspect.Unknown && other.Tag() == inspect.Null:
		return planned.WithData(standIn)
	case data.Tag() == inspect.Unknown && other.IsSecret():
		// A plan need not know yet that the value will be secret.
		return other
	case data.Tag() == inspect.Unknown:
		return planned.WithData(other)
	default:
		return planned.WithData(data.Rewrite(func(i int, part inspect.Node) inspect.Node {
			if data.Tag() == inspect.List {
				return withUnknownsFrom(part, other.Data().Child(i), standIn)
			}
			if id := other.Data().Field("id"); data.Key(i) == "id" && lacksID(data) {
				return inspect.Of(codec.String(cmp.Or(id.Text(), standIn.Text())))
			}
			return withUnknownsFrom(part, other.Data().Field(data.Key(i)), standIn)
		}))
	}
}

// lacksID reports whether a node refers to a resource that has yet to be created.
func lacksID(n inspect.Node) bool {
	return n.Tag() == inspect.Ref && n.Has("id") && n.Field("id").Text() == ""
}

// holdsUnknown also counts the ID of a resource that has yet to be created.
func holdsUnknown(v codec.Value) bool {
	found := v.ContainsUnknown()
	inspect.Reveal(v).Walk(codec.Path{}, func(n inspect.Node, _ func() codec.Path) bool {
		found = found || lacksID(n.Data())
		return !found
	})
	return found
}
