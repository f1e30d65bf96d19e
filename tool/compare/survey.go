package compare

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// side is one of the two files, with what a first reading showed of it.
type side struct {
	*secrets.File
	// mask stands for each "[secret]" in this file. It never equals the other file's.
	mask inspect.Node

	hasConfig, hasRegistrations, hasFailedRun bool
	// home is the URN of any of the file's resources.
	home resourceref.URN
	// resources counts the records about resources other than the stack.
	resources int
	// deleted has the resources that the file says will be deleted.
	deleted map[string]bool
	// sections has the kinds of call that the file has.
	sections map[string]bool

	// tallies sum up each owner's records, so that only those that differ are read again.
	tallies map[ownerID]tally
	// ownerIDs has each record's owner, or 0 if the record has nothing to show.
	ownerIDs []ownerID
	// contents has a hash of each resource's sides and options, by a hash of its name. It is nil
	// unless the form lists each resource once.
	contents map[uint64]uint64
}

// ownerID is a hash of an owner's key.
type ownerID uint64

type tally struct {
	// digest is a hash of the decisive fields.
	digest uint64
	// last is the index of the last record that has something to show.
	last, records int32
	// isListed says that the owner is a resource, and is compared as one too.
	isListed bool
}

// survey reads both files to their ends. It meets their faults, so that none comes in the
// middle of the result, and learns their secrets.
func (c *Comparison) survey(before, after *secrets.File) error {
	c.old, c.new = newSide(before, "old"), newSide(after, "new")
	found := incidentals{unmatched: map[incidentalField]int32{}, records: map[uint64]int32{}}
	for i, s := range []*side{c.old, c.new} {
		found.sign = int32(1 - 2*i)
		var sibling resourceref.URN
		for r, err := range s.Opened() {
			if err != nil {
				return err
			}
			s.note(r)
			o := ownerOf(r, sibling)
			if o.urn != "" {
				sibling = o.urn
			}
			if s.ownerIDs = append(s.ownerIDs, 0); c.compares(r, o) {
				c.tally(s, r, o, &found)
			}
		}
	}
	c.alsoDiffer, c.incidentalOwners = found.differing()
	return nil
}

func newSide(file *secrets.File, label string) *side {
	s := &side{File: file, mask: form.Mask(label), deleted: map[string]bool{}, sections: map[string]bool{}, tallies: map[ownerID]tally{}}
	if file.Form.Is(form.ListsEachOnce) {
		s.contents = map[uint64]uint64{}
	}
	return s
}

func (s *side) note(r *form.Record) {
	s.hasConfig = s.hasConfig || r.Owner == form.OfConfig && holdsSettings(r)
	s.hasRegistrations = s.hasRegistrations || r.URN != "" && (r.Call == nil || r.Call.Service == form.Monitor)
	s.hasFailedRun = s.hasFailedRun || r.ShowsFailedRun()
	if s.home == "" {
		s.home = r.URN
	}
	if r.URN != "" && r.URN.Type() != resourceref.StackType {
		s.resources++
	}
	if r.Deletes() {
		s.deleted[nameOf(r.URN)] = true
	}
	if s.contents != nil && r.URN != "" {
		name := maphash.String(seed, nameOf(r.URN))
		s.contents[name] = maphash.Comparable(seed, [2]uint64{s.contents[name], s.digestOfResource(r)})
	}
}

// digestOfResource hashes what a record has of a [form.Resource].
func (s *side) digestOfResource(r *form.Record) uint64 {
	options, _ := r.Options()
	sum := maphash.String(seed, string(r.URN)+r.Copy) + changes.Digest(inspect.Of(options))
	for _, field := range r.Fields {
		if field.Final {
			value := inspect.Of(s.Form.ForComparing(field.Value, s.mask))
			sum = maphash.Comparable(seed, [3]uint64{sum, maphash.String(seed, string(field.Role)), changes.Digest(value)})
		}
	}
	return sum
}

// mayDiffer returns a filter that passes over the resources whose sides and options are the
// same in both files, so that they are not decoded again. It is nil if the survey cannot tell.
func (c *Comparison) mayDiffer() func(resourceref.URN) bool {
	if c.old.Form != c.new.Form || c.old.contents == nil {
		return nil
	}
	return func(urn resourceref.URN) bool {
		// Stacks are matched whatever their names.
		name := maphash.String(seed, nameOf(urn))
		return c.old.contents[name] != c.new.contents[name] || urn.Type() == resourceref.StackType
	}
}

// compares reports whether a record is compared field by field.
func (c *Comparison) compares(r *form.Record, o owner) bool {
	if c.resource != "" && !form.IsNamed(r.URN, c.resource) {
		return false
	}
	return c.areAlike() || o.hasProviderCalls && c.byResource()
}

// areAlike reports whether the files have the same fields beside their values.
func (c *Comparison) areAlike() bool {
	return c.old.Form == c.new.Form || !c.old.Form.Is(form.HasResources) && !c.new.Form.Is(form.HasResources)
}

var (
	seed     = maphash.MakeSeed()
	allRoles = []form.Role{form.ID, form.Inputs, form.Outputs, form.Trigger, changes.OptionsSide}
)

func (c *Comparison) tally(s *side, r *form.Record, o owner, found *incidentals) {
	id, listsOnce := ownerID(maphash.Comparable(seed, owner{key: o.key, hasProviderCalls: o.hasProviderCalls})), s.Form.Is(form.ListsEachOnce)
	// Several copies of a resource are matched in their order.
	for listsOnce && o.urn != "" && s.tallies[id].records > 0 {
		id++
	}
	t, at := s.tallies[id], s.slotOf(r, o)
	p := picker{side: s, record: r, spelling: changes.Spelling{KeepsIDs: !s.Form.Omits(form.SomeSides)}}
	if !listsOnce {
		p.news = allRoles
	}
	fields := p.all()
	hasFields := fields.Tag() != inspect.Null
	if hasFields {
		if !at.hasNoOrder(o) {
			t.digest = maphash.Comparable(seed, t.digest)
		}
		t.digest += maphash.Comparable(seed, struct {
			slot
			uint64
		}{at, changes.Digest(fields)})
	}
	if hasFields || r.ListsResource() || c.showsIncidental {
		s.ownerIDs[r.Index], t.last = id, int32(r.Index)
	}
	if at.section != "" && !s.sections[at.section] {
		s.sections[strings.Clone(at.section)] = true
	}
	t.records, t.isListed = t.records+1, t.isListed || r.ListsResource()
	s.tallies[id] = t
	found.add(p, id, at, isAccountedFor(r, fields))
}

// isAccountedFor reports whether a record that only one file has is reported elsewhere, as an added
// resource is. Its incidental fields are then not named.
func isAccountedFor(r *form.Record, decisiveFields inspect.Node) bool {
	return decisiveFields.Tag() != inspect.Null || r.IsRepeated() || r.ListsResource()
}

// incidentals finds the incidental fields that differ. Its counts go up for the old file, and
// down for the new one.
type incidentals struct {
	sign      int32
	unmatched map[incidentalField]int32
	// records counts, for each slot of each owner, the records that are accounted for.
	records map[uint64]int32
}

type incidentalField struct {
	owner ownerID
	// slot is 0 unless the record is accounted for.
	slot, digest uint64
	name         string
}

func (in *incidentals) add(p picker, id ownerID, at slot, isAccounted bool) {
	slotID := maphash.Comparable(seed, at) + uint64(id)
	field := incidentalField{owner: id}
	if isAccounted {
		field.slot = slotID
		addTo(in.records, slotID, in.sign)
	}
	p.wanted, p.found = incidental, func(name string, value inspect.Node) {
		field.name, field.digest = strings.Clone(name), changes.Digest(value)+slotID
		addTo(in.unmatched, field, in.sign)
	}
	p.all()
}

func addTo[K comparable](counts map[K]int32, key K, n int32) {
	if counts[key] += n; counts[key] == 0 {
		delete(counts, key)
	}
}

func (in *incidentals) differing() (names []string, owners map[ownerID]bool) {
	isNamed, owners := map[string]bool{}, map[ownerID]bool{}
	for field, count := range in.unmatched {
		// The file with more records in a slot is bound to have fields that the other lacks.
		if surplus := in.records[field.slot]; surplus == 0 || (surplus > 0) != (count > 0) {
			isNamed[field.name], owners[field.owner] = true, true
		}
	}
	return slices.Sorted(maps.Keys(isNamed)), owners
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
