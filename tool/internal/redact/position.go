package redact

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// position is the place in a record that is being looked at.
type position struct {
	record *form.Record
	// steps lead there from the top of the record, through the lists and maps in parents.
	steps   []codec.Step
	parents []inspect.Node
	// roles is made when it is first needed, which for most records is never.
	roles *roleTree
}

// wholeRecord is the key of a value at the top of a record. It equals no property's name.
const wholeRecord = "\x00"

func lastKey(keys []string) string {
	if len(keys) == 0 {
		return wholeRecord
	}
	return keys[len(keys)-1]
}

type roleTree struct {
	role  form.Role
	below map[codec.Step]*roleTree
}

func (p *position) start(record *form.Record) {
	*p = position{record: record, steps: p.steps[:0], parents: p.parents[:0]}
}

func (p *position) enter(parent inspect.Node, step codec.Step) {
	p.steps, p.parents = append(p.steps, step), append(p.parents, parent)
}

func (p *position) leave() {
	p.steps, p.parents = p.steps[:len(p.steps)-1], p.parents[:len(p.parents)-1]
}

// around returns the list or map that is so many levels above, or null.
func (p *position) around(levels int) inspect.Node {
	if levels > len(p.parents) {
		return inspect.Node{}
	}
	return p.parents[len(p.parents)-levels]
}

// keys returns the keys of the maps from the top of the file to this position.
func (p *position) keys() (keys []string) {
	for _, step := range append(p.record.Path.Steps(), p.steps...) {
		if step.Kind == codec.StepKey {
			keys = append(keys, step.Key)
		}
	}
	return keys
}

// role returns the role of the field that the position is in. It is empty outside property values.
func (p *position) role() form.Role {
	if p.roles == nil {
		p.roles = &roleTree{}
		for _, field := range p.record.AllFields() {
			p.roles.add(field.Within().Steps(), field.Role)
		}
	}
	tree := p.roles
	for i := 0; tree.role == "" && i < len(p.steps); i++ {
		if tree = tree.below[p.steps[i]]; tree == nil {
			return ""
		}
	}
	return tree.role
}

func (t *roleTree) add(steps []codec.Step, role form.Role) {
	for _, step := range steps {
		if t.below == nil {
			t.below = map[codec.Step]*roleTree{}
		}
		if t.below[step] == nil {
			t.below[step] = &roleTree{}
		}
		t = t.below[step]
	}
	t.role = role
}
