package sdk

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/settings"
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
// Inputs differ only if a T can tell them apart:
//
//   - An absent or null key is the same as the zero value, unless the field can be nil or is
//     an Output. Keys for which a struct has no field are not compared.
//   - A type with an unmarshaler is compared as it decodes, by its Equal method if it has one.
//   - A list that is tagged provider:"set" may come in any order.
//   - Adding or removing an empty list or map, or a null in a Go map or an Output, is an
//     update and never a replacement.
//   - A new value that is unknown has changed.
//   - A change inside a secret, or a field tagged so, is reported at the secret's own path.
//   - A change of secrecy alone is an update, so that state gets the mark, and never a
//     replacement. A change of dependencies is none.
//   - Assets and archives with the same hash are the same, though the engine sends the old
//     one without its contents. References are the same if their URN and ID are.
//
// Paths are read and written in the dialect of codec.ParseLegacyPath, as the engine does. A path
// in ignoreChanges that does not parse is skipped. A key that the dialect cannot name is reported
// as a change of its parent.
func Diff[T any](olds, news *structpb.Struct, ignoreChanges []string, opts ...codec.Option) (Changes, error) {
	return diff(reflect.TypeFor[T](), olds, news, ignoreChanges, opts)
}

func diff(t reflect.Type, olds, news *structpb.Struct, ignoreChanges []string, opts []codec.Option) (Changes, error) {
	before, err := decodeBag(t, olds, opts)
	if err != nil {
		return Changes{}, fmt.Errorf("the old inputs: %w", err)
	}
	after, err := decodeBag(t, news, opts)
	if err != nil {
		return Changes{}, fmt.Errorf("the new inputs: %w", err)
	}
	s := settings.Of(with(opts, func(s *settings.Settings) { s.RefuseExtraKeys = false }))
	typ := gotype.Of(t, s)
	if err := typ.Err(); err != nil {
		return Changes{}, err
	}
	x, y := typ.Read(withoutInternalKeys(tree.Node(before), typ), s), typ.Read(withoutInternalKeys(tree.Node(after), typ), s)
	var d differ
	d.compare(&x, &y, place{ignored: parseIgnored(ignoreChanges)})
	return changesOf(d.changes, x.Given, y.Given), nil
}

// change is one entry of the detailed diff.
type change struct {
	path   codec.Path
	kind   ChangeKind
	needed need
}

func changesOf(found []change, olds, news tree.Node) Changes {
	if len(found) == 1 && found[0].path.Len() == 0 {
		found = spreadOverProperties(found[0].needed, olds, news)
	}
	changes := Changes{Detailed: map[string]ChangeKind{}}
	for _, c := range found {
		steps := c.path.Steps()
		changes.Diffs = append(changes.Diffs, steps[0].Key)
		if c.needed == needsReplacement {
			c.kind++ // Each kind is followed by its replacing counterpart.
			changes.Replaces = append(changes.Replaces, steps[0].Key)
		}
		changes.Detailed[legacyPath(steps)] = c.kind
	}
	slices.Sort(changes.Diffs)
	slices.Sort(changes.Replaces)
	changes.Diffs, changes.Replaces = slices.Compact(changes.Diffs), slices.Compact(changes.Replaces)
	return changes
}

// spreadOverProperties is for inputs that have an unmarshaler as a whole, and whose change cannot be
// traced to a key. It blames each property that was sent differently.
func spreadOverProperties(needed need, olds, news tree.Node) (changes []change) {
	for _, e := range slices.Concat(olds.Entries(), news.Entries()) {
		x, _ := olds.Field(e.Key())
		y, _ := news.Field(e.Key())
		if y.Has(tree.HasUnknown) || !codec.Value(x).Equal(codec.Value(y)) {
			changes = append(changes, change{codec.Path{}.Key(e.Key()), kindOfChange(x, y), needed})
		}
	}
	return changes
}

func kindOfChange(before, after tree.Node) ChangeKind {
	switch wasNull, isNull := before.Data().Tag() == tree.Null, after.Data().Tag() == tree.Null; {
	case wasNull && !isNull:
		return Add
	case isNull && !wasNull:
		return Delete
	}
	return Update
}
