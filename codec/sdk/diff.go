package sdk

import (
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/tree"
)

// Changes is a provider's answer to Diff. It names nothing inside a secret.
type Changes struct {
	// Diffs lists the top-level properties that changed, sorted. Replaces lists those of
	// them whose change needs a new resource.
	Diffs, Replaces []string
	// Detailed has the kind of each change, by its path.
	Detailed map[string]ChangeKind
}

// ChangeKind says how one property changed. Its numbers are those of the engine's
// PropertyDiff.Kind, so it converts to that.
type ChangeKind int32

// The kinds of change.
const (
	Add ChangeKind = iota
	AddReplace
	Delete
	DeleteReplace
	Update
	UpdateReplace
)

// String returns the kind as the engine's events spell it, such as "update-replace".
func (k ChangeKind) String() string {
	names := [...]string{"add", "add-replace", "delete", "delete-replace", "update", "update-replace"}
	if k < 0 || int(k) >= len(names) {
		return strconv.Itoa(int(k))
	}
	return names[k]
}

// Diff does a provider's Diff or DiffConfig, on a request's OldInputs, News and
// IgnoreChanges. T is the struct of the inputs. A change at or under a field that is
// tagged provider:"replaceOnChanges" needs a replacement, and so does adding, removing or
// not knowing a part that may hold such a field.
//
//   - Null is the same as absent, and keys for which a struct has no field are not compared.
//   - A new value that is unknown has changed.
//   - A change inside a secret, or a field tagged so, is reported at the secret's own path.
//   - A change of secrecy alone is an update, so that state gets the mark, and never a
//     replacement. A change of dependencies is none.
//   - Assets and archives with the same hash are the same, though the engine sends the old
//     one without its contents. References are the same if their URN and ID are.
func Diff[T any](olds, news *structpb.Struct, ignoreChanges []string, opts ...codec.Option) (Changes, error) {
	before, err := decodeBag[T](olds, opts)
	if err != nil {
		return Changes{}, fmt.Errorf("the old inputs: %w", err)
	}
	after, err := decodeBag[T](news, opts)
	if err != nil {
		return Changes{}, fmt.Errorf("the new inputs: %w", err)
	}
	typ := typeOf[T](opts)
	if err := typ.Err(); err != nil {
		return Changes{}, err
	}
	top := place{Part: gotype.Part{Type: typ}}
	for _, text := range ignoreChanges {
		pattern, err := codec.ParsePath(text)
		if err != nil {
			return Changes{}, fmt.Errorf("ignoreChanges has %q: %w", text, err)
		}
		top.ignored = append(top.ignored, pattern.Steps())
	}
	d := differ{Changes{Detailed: map[string]ChangeKind{}}}
	d.compare(withoutInternalKeys(tree.Node(before), typ), withoutInternalKeys(tree.Node(after), typ), top)
	return d.Changes, nil
}

// place is where two values are being compared.
type place struct {
	gotype.Part
	path codec.Path
	// property is the first key of the path.
	property string
	// ignored holds what is left of each ignoreChanges pattern that leads here.
	ignored [][]codec.Step
	// oldSecret and newSecret say whether that side is inside a secret.
	oldSecret, newSecret bool
	// quiet: a change here is reported further out, at a secret or at a part that was
	// added or removed as a whole.
	quiet bool
}

// child returns the place one step down, unless nothing there is compared.
func (p place) child(step codec.Step) (child place, compared bool) {
	child = p
	child.Part, compared = p.Type.Part(step.Key)
	child.Replaces, child.ignored = child.Replaces || p.Replaces, nil
	for _, pattern := range p.ignored {
		if len(pattern) > 0 && (pattern[0].Kind == codec.StepWildcard || pattern[0] == step) {
			child.ignored, compared = append(child.ignored, pattern[1:]), compared && len(pattern) > 1
		}
	}
	switch {
	case step.Kind == codec.StepIndex:
		child.path = p.path.Index(step.Index)
	case p.path.Len() == 0:
		child.path, child.property = p.path.Key(step.Key), step.Key
	default:
		child.path = p.path.Key(step.Key)
	}
	return child, compared
}

// need is what a change needs, from least to most.
type need uint8

const (
	needsNothing need = iota
	needsUpdate
	needsReplacement
)

func (p place) needForChange() need {
	if p.Replaces {
		return needsReplacement
	}
	return needsUpdate
}

type differ struct{ Changes }

// compare returns what the change from before to after needs, and reports it.
func (d *differ) compare(before, after tree.Node, at place) need {
	x, y := before.Data(), after.Data()
	if x.Tag() == tree.Null && y.Tag() == tree.Null {
		return needsNothing
	}
	inner := at
	inner.oldSecret, inner.newSecret = at.oldSecret || before.IsSecret(), at.newSecret || after.IsSecret()
	inner.quiet = at.quiet || at.Secret || inner.oldSecret || inner.newSecret || x.Tag() != y.Tag()
	var needed need
	switch {
	case isContainer(x) && x.Tag() == y.Tag():
		if needed = d.compareChildren(x, y, inner); !inner.quiet {
			return needed
		}
	case isContainer(x) && y.Tag() == tree.Null, isContainer(y) && x.Tag() == tree.Null:
		needed = d.compareChildren(x, y, inner)
		if !onlyIgnored(x, inner) || !onlyIgnored(y, inner) {
			needed = max(needed, at.needForChange())
		}
	case !sameLeaf(x, y):
		// What an unknown or a value of another kind holds cannot be seen, so it may be such a field.
		if needed = at.needForChange(); at.HoldsReplacing() {
			needed = needsReplacement
		}
	}
	kind := Update
	switch {
	case x.Tag() == tree.Null:
		kind = Add
	case y.Tag() == tree.Null:
		kind = Delete
	case inner.oldSecret != inner.newSecret:
		needed = max(needed, needsUpdate)
	}
	d.report(at, kind, needed)
	return needed
}

func isContainer(n tree.Node) bool { return n.Tag() == tree.List || n.Tag() == tree.Map }

// onlyIgnored reports whether a part that was added or removed is there only for the sake
// of what ignoreChanges names inside it.
func onlyIgnored(n tree.Node, at place) bool {
	if n.Tag() == tree.Null {
		return true
	}
	if len(at.ignored) == 0 || !isContainer(n) || n.Len() == 0 {
		return false
	}
	for i, value := range n.Children() {
		if child, compared := at.child(stepAt(n, i)); compared && !onlyIgnored(value.Data(), child) {
			return false
		}
	}
	return true
}

func stepAt(container tree.Node, i int) codec.Step {
	if container.Tag() == tree.List {
		return codec.Step{Kind: codec.StepIndex, Index: i}
	}
	return codec.Step{Key: container.KeyAt(i)}
}

// compareChildren takes two lists or two maps, of which one may be null.
func (d *differ) compareChildren(before, after tree.Node, at place) (needed need) {
	if before.Tag() == tree.List || after.Tag() == tree.List {
		olds, news := before.Items(), after.Items()
		for i := range max(len(olds), len(news)) {
			child, compared := at.child(codec.Step{Kind: codec.StepIndex, Index: i})
			switch {
			case !compared:
			case i >= len(olds):
				needed = max(needed, d.compareItem(tree.Node{}, news[i], child, Add))
			case i >= len(news):
				needed = max(needed, d.compareItem(olds[i], tree.Node{}, child, Delete))
			default:
				needed = max(needed, d.compare(olds[i], news[i], child))
			}
		}
		return needed
	}
	var keys []string
	for _, e := range slices.Concat(before.Entries(), after.Entries()) {
		keys = append(keys, e.Key())
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if child, compared := at.child(codec.Step{Key: key}); compared {
			x, _ := before.Field(key)
			y, _ := after.Field(key)
			needed = max(needed, d.compare(x, y, child))
		}
	}
	return needed
}

// compareItem is compare for an item that only one list has. Even a null changes the length.
func (d *differ) compareItem(before, after tree.Node, at place, kind ChangeKind) need {
	if before.Data().Tag() != tree.Null || after.Data().Tag() != tree.Null {
		return d.compare(before, after, at)
	}
	d.report(at, kind, at.needForChange())
	return at.needForChange()
}

func (d *differ) report(at place, kind ChangeKind, needed need) {
	if at.quiet || needed == needsNothing {
		return
	}
	d.Diffs = appendOnce(d.Diffs, at.property)
	if needed == needsReplacement {
		kind++ // Each kind is followed by its replacing counterpart.
		d.Replaces = appendOnce(d.Replaces, at.property)
	}
	d.Detailed[at.path.String()] = kind
}

// appendOnce relies on the properties coming in order.
func appendOnce(properties []string, property string) []string {
	if len(properties) > 0 && properties[len(properties)-1] == property {
		return properties
	}
	return append(properties, property)
}

func sameLeaf(before, after tree.Node) bool {
	switch tag := after.Tag(); {
	case tag == tree.Unknown:
		return false
	case tag != before.Tag():
	case tag == tree.Ref:
		x, y := before.Ref(), after.Ref()
		return x.URN == y.URN && x.ID == y.ID && !x.IDUnknown && !y.IDUnknown
	case tag == tree.Asset || tag == tree.Archive:
		if x, y := before.TextField("hash"), after.TextField("hash"); x != "" && y != "" {
			return x == y
		}
	}
	return codec.Value(before).Equal(codec.Value(after))
}
