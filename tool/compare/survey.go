package compare

import (
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// side is one of the two files, with what a first reading showed of it.
type side struct {
	*secrets.File
	// mask stands for this side's masks, which tell nothing about the other side's.
	mask inspect.Node

	hasConfig, hasRegistrations, hasFailedRun bool
	// resources counts the records about resources other than the stack.
	resources int
	// deleted has the resources that the file says will be deleted.
	deleted map[string]bool
	// lastCalls has the index of the last provider call of each owner that is wanted.
	lastCalls map[string]int
}

// survey reads a whole file, so that it meets the file's faults and learns its secrets.
func survey(file *secrets.File, label, resource string) (*side, error) {
	s := &side{File: file, mask: form.Mask(label), deleted: map[string]bool{}, lastCalls: map[string]int{}}
	for r, err := range file.Opened() {
		if err != nil {
			return nil, err
		}
		s.hasConfig = s.hasConfig || r.Owner == form.OfConfig && holdsSettings(r)
		s.hasRegistrations = s.hasRegistrations || r.URN != "" && (r.Call == nil || r.Call.Service == form.Monitor)
		s.hasFailedRun = s.hasFailedRun || r.ShowsFailedRun()
		if r.URN != "" && r.URN.Type() != resourceref.StackType {
			s.resources++
		}
		if r.Deletes() {
			s.deleted[nameOf(r.URN)] = true
		}
		if owner, ok := ownerOf(r, resource); ok {
			s.lastCalls[owner.key] = r.Index
		}
	}
	return s, nil
}

func holdsSettings(r *form.Record) bool {
	return len(r.Fields) > 0 && inspect.Of(r.Fields[0].Value).Len() > 0
}

// whyUnlisted says why the file may lack a resource that exists and that the other file has.
// It is empty if the resource's absence is a difference.
func (s *side) whyUnlisted(urn resourceref.URN, other *side) string {
	switch {
	case s.deleted[nameOf(urn)]:
		return ""
	case s.IsCutOff():
		return "is cut off"
	case s.hasFailedRun:
		return "is of a run that failed"
	case !s.hasRegistrations && !s.Form.Is(form.ListsEachOnce) && !s.Form.Omits(form.UnchangedResources):
		return "has no registrations"
	case s.Form == other.Form || s.Form.WouldList(urn):
		return ""
	case s.Form.Omits(form.UnchangedResources):
		return "lists only what changes"
	}
	return "cannot hold default providers"
}
