package refs

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/tool/compare"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/internal/source"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// Update is one run of Pulumi on a stack, and what it changed.
type Update struct {
	// Number counts the stack's updates from 1, the oldest first.
	Number int
	// Time is when it started, in UTC.
	Time time.Time
	// Kind and Result are in Pulumi's words, such as "update" or "refresh", and "succeeded" or "failed".
	Kind, Result string
	Message      string
	// Commit is the Git commit that it ran from, if any, and Dirty says that there were changes beyond that.
	Commit string
	Dirty  bool
	// Changes lead from the update before to this one: first those in config, which have no
	// Resource and a path such as config["aws:region"], then those in the stack's outputs, and then
	// those in other resources. In the oldest update, all is added.
	Changes []compare.Change
	// Gaps name the update's files that are missing or damaged. What such a file would have
	// shown comes with the next update.
	Gaps []pvfile.Gap
}

// History yields the updates of a stack in a self-managed backend, the oldest first. folder is
// as for [OpenFolder], and stack as for [Folder.FullName].
//
// With a resource's name or URN, or a path, it yields only the updates that changed that, and
// only those changes. The path starts at the resource, where it may leave out "inputs" or
// "outputs". Without a resource it starts at the stack's outputs or at its config.
//
// It learns the secrets of all updates first, and then holds two updates at a time. The group's
// Gaps say which secrets stayed sealed. An error is the last thing yielded.
func History(g *pvfile.Group, folder, stack, resource string, path codec.Path) iter.Seq2[Update, error] {
	return func(yield func(Update, error) bool) {
		finder := secrets.FinderOf(g)
		archive, err := openArchive(finder, folder, stack)
		if err == nil {
			err = archive.updates(&timeline{masker: finder.MaskerDespiteFaults(), resource: resource, path: path}, yield)
		}
		if err != nil {
			yield(Update{}, finder.Safe(err))
		}
	}
}

func (a *archive) updates(t *timeline, yield func(Update, error) bool) error {
	isFiltered := t.resource != "" || t.path.Len() > 0
	anyListed := false
	for i, stored := range a.stored {
		u := Update{Number: i + 1, Time: stored.saved.Truncate(time.Second)}
		faults := []error{stored.readSummary(&u, t), stored.readCheckpoint(&u, t)}
		if err := a.finder.Sources.Ctx().Err(); err != nil {
			return err
		}
		for j, fault := range faults {
			if fault != nil {
				u.Gaps = append(u.Gaps, pvfile.Gap{File: t.masker.Text(stored.files[j].path), Reason: t.masker.Text(fault.Error())})
			}
		}
		if isFiltered && u.Changes == nil && u.Gaps == nil {
			continue
		}
		if anyListed = true; !yield(u, nil) {
			return nil
		}
	}
	switch {
	case anyListed || len(a.stored) == 0:
		return nil
	case t.resource != "" && !t.metResource:
		return source.Named(a.folder, fmt.Errorf("%w %q in any update", form.ErrNoSuchResource, t.resource))
	case t.resource != "":
		return source.Named(a.folder, fmt.Errorf("in no update does %q have a value at %v", t.resource, t.path))
	}
	return source.Named(a.folder, fmt.Errorf("no update has an output or a setting at %v; for a value in a resource, name the resource too", t.path))
}

// readSummary fills in what Pulumi noted about the update, and adds the changes in its config.
func (s *storedUpdate) readSummary(u *Update, t *timeline) error {
	file, err := s.files[summaryFile].opened()
	if err != nil {
		return err
	}
	root, err := file.Root(codec.Path{})
	summary := inspect.Of(root)
	if err == nil && (summary.Tag() != inspect.Map || !summary.Has("kind")) {
		err = errors.New("it is not the record of an update")
	}
	if err != nil {
		return file.Explain(err)
	}
	text := func(n inspect.Node) string { return strings.Clone(t.masker.Text(n.Text())) }
	git := summary.Field("environment")
	u.Kind, u.Result, u.Message = text(summary.Field("kind")), text(summary.Field("result")), text(summary.Field("message"))
	u.Commit, u.Dirty = text(git.Field("git.head")), git.Field("git.dirty").Text() == "true"
	const year10000 = 253402300800
	if seconds, _ := summary.Field("startTime").Value().AsNumber(); seconds > 0 && seconds < year10000 {
		u.Time = time.Unix(int64(seconds), 0).UTC()
	}
	u.Changes = t.nextConfig(withSecureOpened(file, summary.Field(configKey)))
	return nil
}

// withSecureOpened makes a secret of each secure value in config, which is sealed if there is no key.
func withSecureOpened(file *secrets.File, n inspect.Node) inspect.Node {
	if !secrets.IsSecureValue(n) {
		return n.Rewrite(func(_ int, part inspect.Node) inspect.Node { return withSecureOpened(file, part) })
	}
	if plaintext, ok := file.OpenSecure(n.Child(0).Text()); ok {
		return inspect.Of(codec.String(plaintext).WithSecret())
	}
	return inspect.Of(codec.Value(tree.NewSealedText(n.Child(0).Text())))
}

// readCheckpoint adds the changes in the stack's outputs and resources.
func (s *storedUpdate) readCheckpoint(u *Update, t *timeline) error {
	file, err := s.files[checkpointFile].opened()
	if err != nil {
		return err
	}
	resources, err := file.HoldResources(t.wants)
	if err != nil {
		return err
	}
	// A damaged ciphertext stays sealed, and all else is compared.
	var damage error
	for _, r := range resources {
		for role, side := range r.Sides {
			r.Sides[role], err = file.Unseal(side)
			damage = cmp.Or(damage, err)
		}
	}
	u.Changes = append(u.Changes, t.nextResources(resources)...)
	return file.Explain(damage)
}
