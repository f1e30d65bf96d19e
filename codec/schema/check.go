package schema

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/internal/tree"
)

// Mode says which kinds of fault a check reports.
type Mode uint8

const (
	// Strict reports every kind of fault. It is for a provider's Check, and for its tests.
	Strict Mode = iota
	// Stored reports only [WrongType] and [NotSecret]. It is for state files, logs and previews,
	// where healthy values lack required outputs, have private keys, and may be older or
	// newer than the schema's enums.
	Stored
)

func (m Mode) reports(kind FaultKind) bool {
	return m != Stored || kind == WrongType || kind == NotSecret
}

// Check lists the places where a property bag does not fit the shape. The error is for a broken
// schema, and its cause is [ErrInvalid].
//
// Any value may be secret or unknown, and any that is not required may be null. Keys that start
// with __ are Pulumi's own, and need no declaration. A value fits a union if it fits any
// alternative; otherwise the faults are those of the alternative that it comes closest to.
func (s Shape) Check(v codec.Value, mode Mode) (Report, error) {
	if s.load == nil {
		return Report{}, nil
	}
	t, err := s.load()
	if err != nil {
		return Report{}, err
	}
	c := checker{resolver: resolver{set: s.set}, mode: mode, isInput: s.isInput, isSettings: t.settingsOf != ""}
	bag := tree.Node(v)
	if bag.Data().Tag() == tree.Null {
		bag = tree.NewMap() // A message leaves an empty bag out.
	}
	found := c.check(bag, t, false)
	if c.err != nil || found == nil {
		return Report{}, c.err
	}
	marked, err := s.MarkSecrets(v)
	if err != nil {
		return Report{}, err
	}
	r := reporter{set: s.set, mode: mode, foreign: map[string]bool{}}
	r.add(part{node: bag, finding: found}, position{marked: tree.Node(marked)})
	r.report.Foreign = slices.Sorted(maps.Keys(r.foreign))
	return r.report, nil
}

// finding is what there is to say about one value under one type. It is nil if there is nothing.
// It has no path, so all the alternatives of a union can share it.
type finding struct {
	fault    FaultKind
	expected *valueType
	found    string
	foreign  string
	sealed   bool
	// isSecret says that the value was JSON text that spells a secret.
	isSecret bool
	parts    []part
	distance distance
}

// part is a child of a list or map about which there is something to say.
type part struct {
	step         codec.Step
	node         tree.Node
	mustBeSecret bool
	finding      *finding
}

// distance says how far a value is from fitting a type. Its counts are compared in order: the
// faults that the mode reports, the other faults, and the parts that are unchecked or must be secret.
type distance [3]int

func (f *finding) distanceOrZero() distance {
	if f == nil {
		return distance{}
	}
	return f.distance
}

// with adds a part, if there is anything to say about it.
func (f *finding) with(p part) *finding {
	if p.finding == nil && !p.mustBeSecret {
		return f
	}
	if f == nil {
		f = &finding{}
	}
	f.parts = append(f.parts, p)
	for i, count := range p.finding.distanceOrZero() {
		f.distance[i] += count
	}
	if p.mustBeSecret {
		f.distance[2]++
	}
	return f
}

type checker struct {
	resolver
	mode                Mode
	isInput, isSettings bool
	// Within a union, the same map can be checked against the same object type once for each
	// alternative, at every level. Remembering those findings keeps the time linear.
	unions     int
	remembered map[objectCheck]*finding
}

type objectCheck struct {
	// firstEntry identifies the map.
	firstEntry *tree.Entry
	typ        *valueType
}

func (c *checker) fault(kind FaultKind, expected *valueType, found string) *finding {
	f := &finding{fault: kind, expected: expected, found: found, distance: distance{0, 1, 0}}
	if c.mode.reports(kind) {
		f.distance = distance{1, 0, 0}
	}
	return f
}

// check compares a value with a type. isSetting says that the value is one whole setting of a provider.
func (c *checker) check(n tree.Node, t *valueType, isSetting bool) *finding {
	data := n.Data()
	switch tag := data.Tag(); {
	case tag == tree.Null, tag == tree.Unknown, t.kind == anyType:
		return nil
	case tag == tree.Sealed, tag == tree.Malformed:
		return &finding{sealed: true}
	}
	if best, anyTakes := c.closest(data, t); anyTakes {
		return best
	}
	// Inside a setting, a bool or number can be text too, as it is when it was encrypted.
	if text, isText := data.Text(); isText && c.isSettings && (isSetting || !strings.ContainsAny(text, "[{")) {
		if parsed, ok := parseSetting(text); ok {
			f := c.check(parsed, t, false)
			if f != nil {
				f.isSecret = parsed.IsSecret()
			}
			return f
		}
	}
	if data.Tag() == tree.Number && !isWhole(data.Float()) && c.takesIntegers(t) {
		return c.fault(WrongType, t, "a number that is not whole")
	}
	return c.fault(WrongType, t, describeData(data))
}

func (c *checker) takesIntegers(t *valueType) bool {
	zero := tree.NewNumber(0)
	return slices.ContainsFunc(t.choices(zero), func(choice *valueType) bool { return c.resolve(choice).takes(zero) })
}

// parseSetting reads the JSON text of a setting. Text that spells a string is only a string.
func parseSetting(text string) (tree.Node, bool) {
	v, err := pvjson.Decode([]byte(text), pvjson.Either, codec.Lenient(), pvjson.OnLoss(func(*codec.Error) {}))
	return tree.Node(v), err == nil && v.Kind() != codec.KindString
}

// closest checks data against each choice that takes its kind, and returns the best finding.
func (c *checker) closest(data tree.Node, t *valueType) (best *finding, anyTakes bool) {
	if t.kind == unionType {
		c.unions++
		defer func() { c.unions-- }()
	}
	for _, choice := range t.choices(data) {
		if choice = c.resolve(choice); !choice.takes(data) {
			continue
		}
		f := c.checkTaken(data, choice)
		if f == nil {
			return nil, true
		}
		if !anyTakes || slices.Compare(f.distance[:], best.distance[:]) < 0 {
			best, anyTakes = f, true
		}
	}
	return best, anyTakes
}

// checkTaken checks data that is of the right kind for a type.
func (c *checker) checkTaken(data tree.Node, t *valueType) (f *finding) {
	switch {
	case t.kind == namedType:
		return &finding{foreign: t.token, distance: distance{0, 0, 1}}
	case t.kind == objectType:
		return c.rememberedObject(data, t)
	case t.kind == listType, t.kind == mapType:
		for i, child := range data.Children() {
			step := codec.Step{Kind: codec.StepIndex, Index: i}
			if t.kind == mapType {
				step = codec.Step{Key: data.KeyAt(i)}
			}
			childFinding := c.check(child, t.item, false)
			if childFinding != nil && childFinding.fault != 0 && isInternal(step.Key) {
				continue
			}
			f = f.with(part{step: step, node: child, finding: childFinding})
		}
	case !t.allows(data) && t.kind == resourceType:
		return c.fault(WrongValue, t, "a reference to a resource of another type")
	case !t.allows(data):
		return c.fault(WrongValue, t, "another value")
	}
	return f
}

// isInternal reports whether a key may be Pulumi's or a provider's bookkeeping, such as __defaults.
func isInternal(key string) bool { return strings.HasPrefix(key, "__") }

func (c *checker) rememberedObject(data tree.Node, t *valueType) *finding {
	if c.unions == 0 || data.Len() == 0 {
		return c.object(data, t)
	}
	key := objectCheck{&data.Entries()[0], t}
	f, ok := c.remembered[key]
	if !ok {
		f = c.object(data, t)
		if c.remembered == nil {
			c.remembered = map[objectCheck]*finding{}
		}
		c.remembered[key] = f
	}
	return f
}

func (c *checker) object(data tree.Node, t *valueType) (f *finding) {
	for _, e := range data.Entries() {
		p := part{step: codec.Step{Key: e.Key()}, node: e.Value}
		name := t.propertyName(e.Key())
		switch declared, ok := t.properties[name]; {
		case e.Value.Data().Tag() == tree.Null:
		case ok:
			p.mustBeSecret, p.finding = declared.secret, c.check(e.Value, declared.typ, t.settingsOf != "")
		case !isInternal(name) && !slices.Contains(t.enginesKeys, name):
			p.finding = c.fault(Undeclared, nil, describeData(e.Value.Data()))
		}
		f = f.with(p)
	}
	for _, name := range t.required {
		if declared := t.properties[name]; !t.isGiven(data, name) && (!c.isInput || !declared.hasDefault) {
			f = f.with(part{step: codec.Step{Key: name}, finding: c.fault(Missing, declared.typ, "nothing")})
		}
	}
	if f != nil {
		slices.SortFunc(f.parts, func(a, b part) int { return cmp.Compare(a.step.Key, b.step.Key) })
	}
	return f
}

// isGiven reports whether a map has a value for a property, under any spelling of its name.
func (t *valueType) isGiven(data tree.Node, name string) bool {
	has := func(key string) bool {
		value, _ := data.Field(key)
		return value.Data().Tag() != tree.Null
	}
	return has(name) || t.settingsOf != "" && (has(t.settingsOf+":"+name) || has(t.settingsOf+":config:"+name))
}
