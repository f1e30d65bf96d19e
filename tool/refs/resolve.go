package refs

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/tool/internal/words"
)

// index makes the stacks ready to be found by name.
func (f *Folder) index() {
	f.stacks = slices.DeleteFunc(f.stacks, func(s *stack) bool {
		if s.name.stack == "" && s.file != nil {
			f.finder.AddGap(s.path, s.path+" has no resources, and so does not say which stack it is")
		}
		return s.name.stack == ""
	})
	f.byName, f.organizations = map[stackName][]*stack{}, map[stackName]map[string]bool{}
	everywhere := map[string]bool{}
	for _, s := range f.stacks {
		f.byName[f.key(s.name)] = append(f.byName[f.key(s.name)], s)
		for _, target := range s.targets {
			name := parseName(target).readBy(s.name)
			if f.organizations[name.local()] == nil {
				f.organizations[name.local()] = map[string]bool{}
			}
			f.organizations[name.local()][name.organization], everywhere[name.organization] = true, true
		}
	}
	if f.layout == looseExports {
		// An export does not name its organization, but the references to it may.
		for _, s := range f.stacks {
			s.name.organization = cmp.Or(onlyOne(f.organizations[s.name]), onlyOne(everywhere))
		}
	}
	slices.SortStableFunc(f.stacks, func(a, b *stack) int { return strings.Compare(a.name.String(), b.name.String()) })
}

func onlyOne(names map[string]bool) (only string) {
	for name := range names {
		if name != "" && only != "" {
			return ""
		}
		only = cmp.Or(only, name)
	}
	return only
}

// key is the part of a name that tells stacks apart in this folder.
func (f *Folder) key(name stackName) stackName {
	if f.layout == legacy {
		return stackName{stack: name.stack}
	}
	return name.local()
}

// resolve finds the stack that Pulumi would read for a reference.
func (f *Folder) resolve(target string, consumer stackName) (producer, *stack) {
	name := parseName(target).readBy(consumer)
	candidates := f.byName[f.key(name)]
	organizations := severalOrganizations(f.organizations[name.local()])
	switch {
	case f.layout == legacy && strings.Contains(target, "/"):
		return producer{presence: absent, name: target, whyNotFound: "in a backend without projects, a stack's name has no slash"}, nil
	case f.layout == byProject && name.organization != "" && name.organization != ownOrganization:
		return producer{presence: absent, name: target, whyNotFound: "in a self-managed backend, a name with a slash starts with " + ownOrganization + "/"}, nil
	case len(candidates) == 0 && f.layout == legacy:
		name.project = ""
		fallthrough
	case len(candidates) == 0:
		return producer{presence: absent, name: name.String(), whyNotFound: "there is no such stack in " + f.path}, nil
	case len(candidates) > 1:
		var paths []string
		for _, s := range candidates {
			paths = append(paths, s.path)
		}
		return producer{presence: ambiguous, name: name.String(), whyNotFound: "several files hold this stack: " + words.List(paths)}, nil
	case f.layout == looseExports && organizations != "":
		return producer{presence: ambiguous, name: name.String(), whyNotFound: organizations}, nil
	}
	return producer{presence: found, name: candidates[0].name.String()}, candidates[0]
}

// mostExported bounds the wire size of the outputs that are kept for the next consumer.
const mostExported = 4 << 20

// outputsOf returns nil for a stack that cannot be read.
func (f *Folder) outputsOf(s *stack) *codec.Value {
	if outputs := cmp.Or(s.supposed, f.exported[s]); outputs != nil || s.file == nil {
		return outputs
	}
	_, outputs, err := exportedBy(s.file)
	if f.failIf(s, err); err != nil {
		return nil
	}
	if f.exported == nil || f.exportedSize > mostExported {
		f.exported, f.exportedSize = map[*stack]*codec.Value{}, 0
	}
	f.exported[s], f.exportedSize = &outputs, f.exportedSize+inspect.Of(outputs).Size()
	return &outputs
}

// Query picks what [Folder.Reports] yields. The zero Query picks all.
type Query struct {
	// ReadersOf, if it is set, picks the references to one stack. [Folder.FullName] gives its name.
	ReadersOf string
	// Brief leaves out each output's value, shape and receipts, which is much quicker. It looks
	// for the uses of a reference only if an output has changed, or may.
	Brief bool
}

// Reports yields the report of each reference, by the name of its consumer.
func (f *Folder) Reports(q Query) iter.Seq[Report] {
	return func(yield func(Report) bool) {
		m := f.finder.MaskerDespiteFaults()
		f.counted = Summary{}
		step := f.finder.Sources.Steps("the references in "+f.path, len(f.stacks))
		for _, s := range f.stacks {
			wanted := func(target string) bool {
				to, _ := f.resolve(target, s.name)
				return q.ReadersOf == "" || m.Text(to.name) == q.ReadersOf
			}
			if step(); s.file == nil || !slices.ContainsFunc(s.targets, wanted) {
				continue
			}
			references, err := find(s.file)
			f.failIf(s, err)
			for _, r := range references {
				if err != nil || !wanted(r.target()) {
					continue
				}
				var report Report
				if report, err = f.link(r, s).report(m, !q.Brief); err != nil {
					f.failIf(s, err)
					break
				}
				if f.counted.add(report); !yield(report) {
					return
				}
			}
		}
	}
}

func (f *Folder) link(r reference, consumer *stack) reference {
	var from *stack
	r.consumer = consumer.name
	if r.producer, from = f.resolve(r.target(), consumer.name); from != nil {
		r.producer.isSupposed = from.supposed != nil
		if r.producer.exported = f.outputsOf(from); r.producer.exported == nil {
			r.producer.whyNotFound = "the producer cannot be read"
		}
	}
	return r
}

// FullName returns the one stack that a user means by its name, by project/stack or by its
// full name. It may be one that is gone, if a reference still names it.
func (f *Folder) FullName(short string) (string, error) {
	var existing, referred []string
	for _, s := range f.stacks {
		existing = append(existing, s.name.String())
		for _, target := range s.targets {
			to, _ := f.resolve(target, s.name)
			referred = append(referred, to.name)
		}
	}
	name, err := pickName(short, existing, referred)
	if name == "" && err == nil {
		err = fmt.Errorf("%s has no stack %q, and no reference to one; there are %s", f.path, short, words.List(slices.Compact(existing)))
	}
	return f.finder.MaskerDespiteFaults().Text(name), f.finder.Safe(err)
}

// pickName returns the full name that ends in short, from the first list that has any, or "".
func pickName(short string, lists ...[]string) (string, error) {
	for _, names := range lists {
		fitting := slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool { return !strings.HasSuffix("/"+name, "/"+short) })
		switch fitting = slices.Compact(fitting); {
		case len(fitting) == 1:
			return fitting[0], nil
		case len(fitting) > 1:
			return "", fmt.Errorf("the name %q is ambiguous; give one of %s", short, words.List(fitting))
		}
	}
	return "", nil
}
