package codec

import (
	"slices"
	"strconv"

	"github.com/pvwire/pvwire/internal/tree"
)

// Path leads to a part of a value. It is immutable, and the zero Path is the
// value itself. A path with wildcards is a pattern that matches many parts.
// Compare paths with [Path.Equal].
type Path struct {
	_    [0]func()
	last *pathLink
}

// pathLink is shared by all the paths that go on from it, so a walk builds each
// path in constant time.
type pathLink struct {
	before *pathLink
	step   Step
	length int
}

// Step is one step of a [Path].
type Step struct {
	Kind  StepKind
	Key   string
	Index int
}

// StepKind says which field of a [Step] counts.
type StepKind uint8

// The kinds of step.
const (
	StepKey StepKind = iota
	StepIndex
	// StepWildcard matches any one key or index.
	StepWildcard
)

// PathOf returns the path with those steps. It is the reverse of [Path.Steps].
func PathOf(steps ...Step) Path {
	var p Path
	for _, step := range steps {
		p = p.with(step)
	}
	return p
}

// Key returns the path that goes on to a map's key.
func (p Path) Key(key string) Path { return p.with(Step{Key: key}) }

// Index returns the path that goes on to a list's item.
func (p Path) Index(i int) Path { return p.with(Step{Kind: StepIndex, Index: i}) }

// Wildcard returns the path that goes on to any key or index.
func (p Path) Wildcard() Path { return p.with(Step{Kind: StepWildcard}) }

// Join returns the path that goes on along rest.
func (p Path) Join(rest Path) Path {
	if p.last == nil {
		return rest
	}
	links := make([]pathLink, rest.Len())
	for link := rest.last; link != nil; link = link.before {
		links[link.length-1].step = link.step
	}
	for i := range links {
		links[i].before, links[i].length = p.last, p.last.length+1
		p.last = &links[i]
	}
	return p
}

func (p Path) with(step Step) Path { return Path{last: &pathLink{p.last, step, p.Len() + 1}} }

// child goes on to the i-th child of a list or map.
func (p Path) child(n tree.Node, i int) Path {
	if n.Tag() == tree.List {
		return p.Index(i)
	}
	return p.Key(n.Entries()[i].Key())
}

// Len returns the number of steps.
func (p Path) Len() int {
	if p.last == nil {
		return 0
	}
	return p.last.length
}

// Steps returns the steps from the first on.
func (p Path) Steps() []Step {
	steps := make([]Step, p.Len())
	for link := p.last; link != nil; link = link.before {
		steps[link.length-1] = link.step
	}
	return steps
}

// Equal reports whether both have the same steps.
func (p Path) Equal(other Path) bool { return slices.Equal(p.Steps(), other.Steps()) }

// Covers reports whether other is a part that p matches, or lies inside one.
func (p Path) Covers(other Path) bool {
	if p.Len() > other.Len() {
		return false
	}
	theirs := other.last
	for range other.Len() - p.Len() {
		theirs = theirs.before
	}
	for mine := p.last; mine != nil; mine, theirs = mine.before, theirs.before {
		if mine.step.Kind != StepWildcard && mine.step != theirs.step {
			return false
		}
	}
	return true
}

// String returns the path in Pulumi's notation, such as spec.ports[0]["a.b"].
// [ParsePath] reads it back.
func (p Path) String() string {
	var b []byte
	for i, step := range p.Steps() {
		switch {
		case step.Kind == StepWildcard:
			b = append(b, "[*]"...)
		case step.Kind == StepIndex:
			b = append(strconv.AppendInt(append(b, '['), int64(step.Index), 10), ']')
		case !isIdentifier(step.Key):
			b = append(strconv.AppendQuote(append(b, '['), step.Key), ']')
		case i > 0:
			b = append(append(b, '.'), step.Key...)
		default:
			b = append(b, step.Key...)
		}
	}
	return string(b)
}

// MarshalText returns [Path.String].
func (p Path) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads text as [ParsePath] does.
func (p *Path) UnmarshalText(text []byte) error {
	parsed, err := ParsePath(string(text))
	if err == nil {
		*p = parsed
	}
	return err
}

func isIdentifier(key string) bool {
	for i, c := range []byte(key) {
		letter := c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z'
		if !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return key != ""
}

// in returns the child of bare data that a key or index names.
func (s Step) in(data tree.Node) (tree.Node, bool) {
	switch {
	case s.Kind == StepKey && data.Tag() == tree.Map:
		return data.Field(s.Key)
	case s.Kind == StepIndex && data.Tag() == tree.List && s.Index >= 0 && s.Index < data.Len():
		return data.Child(s.Index), true
	}
	return tree.Node{}, false
}

// matches reports whether the step names the i-th child of a list or map.
func (s Step) matches(data tree.Node, i int) bool {
	if data.Tag() == tree.List {
		return s.Kind == StepWildcard || s.Kind == StepIndex && s.Index == i
	}
	return s.Kind == StepWildcard || s.Kind == StepKey && s.Key == data.Entries()[i].Key()
}
