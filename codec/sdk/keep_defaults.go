package sdk

import (
	"fmt"
	"reflect"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// KeepDefaults gives [Check] a request's Olds, so that a provider can change, add or drop the default
// of a field that is tagged replaceOnChanges without replacing the resources that exist. While the
// program leaves such a field out, it keeps its old value or stays absent. A field that is new in
// your type must therefore be optional.
//
// A new resource gets today's default. So does a replacement, for which the engine calls Check again
// without old inputs, and so does a field that the program gave last time and has removed.
//
// To tell a removed value from an old default, Check lists the fields that it filled in under the
// key __defaulted. The engine stores that key without showing it, and [ReadInputs] passes it on.
// Inputs that were imported, or checked without this option, have no such list. There the old
// value stays in every field that has a default and that the program leaves out.
//
// The option covers nested structs, but not the items of a list or the values of a Go map, which
// get today's defaults. After a refresh the old value is the one that the service reported.
func KeepDefaults(olds *structpb.Struct) codec.Option {
	return func(s *settings.Settings) { s.KeepDefaults, s.OldInputs = true, olds }
}

const defaultsRecordKey = "__defaulted"

func withoutDefaultsRecord(bag codec.Value) codec.Value {
	n := tree.Node(bag)
	return codec.Value(tree.Rebuild(n, func(i int, value tree.Node) (tree.Node, bool) { return value, n.KeyAt(i) == defaultsRecordKey }))
}

// withDefaultsRecord adds the record, unless it is null, to a bag that has none.
func withDefaultsRecord(bag, record tree.Node) tree.Node {
	if isNull(record) {
		return bag
	}
	return tree.NewMap(append(slices.Clone(bag.Entries()), tree.NewEntry(defaultsRecordKey, record))...)
}

func isNull(n tree.Node) bool { return n.Data().Tag() == tree.Null }

// defaultsKeeper puts old values in place of the defaults that would replace a resource.
type defaultsKeeper struct {
	// exists: the resource has old inputs. hasRecord: they say which of them were defaults.
	exists, hasRecord bool
	oldRecord         []string
	// record holds the paths that are defaults from here on. It is secret if one leads into a secret.
	record       []tree.Node
	secretRecord bool
}

// withOldDefaults takes the program's inputs before and after today's defaults were filled in.
func withOldDefaults(t reflect.Type, given, filled tree.Node, opts []codec.Option) (inputs, record tree.Node, err error) {
	s := settings.Of(opts)
	olds, err := decodeBag(t, s.OldInputs, opts)
	if err != nil {
		return inputs, record, fmt.Errorf("the old inputs: %w", err)
	}
	k := defaultsKeeper{exists: tree.Node(olds).Len() > 0}
	if oldRecord, found := olds.Field(defaultsRecordKey); found {
		k.hasRecord = oldRecord.Reveal().Into(&k.oldRecord) == nil
	}
	seen := gotype.Of(t, s).Read(filled, s)
	inputs = k.keep(&seen, given, tree.Node(olds), codec.Path{}, false)
	return inputs, tree.Wrap(tree.NewList(k.record...), tree.Marks{Secret: k.secretRecord}), nil
}

// keep returns what Check makes of one part, which is null if the part is to be absent.
func (k *defaultsKeeper) keep(in *gotype.Input, given, old tree.Node, at codec.Path, replaces bool) tree.Node {
	replaces = replaces || in.Replaces
	switch {
	case in.Struct != nil && in.Given.Data().Tag() == tree.Map:
		return k.keepFields(in, given, old, at, replaces)
	case !isNull(given) || !replaces && !holdsReplacing(in):
		return in.Given
	}
	value, hasDefault := in.Given, !isNull(in.Given)
	if k.exists && (isNull(old) || slices.Contains(k.oldRecord, at.String()) || !k.hasRecord && hasDefault) {
		value = old
	}
	if !isNull(value) {
		k.record = append(k.record, tree.NewString(at.String()))
	}
	return value
}

func (k *defaultsKeeper) keepFields(in *gotype.Input, given, old tree.Node, at codec.Path, replaces bool) tree.Node {
	if k.exists && isNull(old) && !isNull(given) {
		// The program has just added this struct, so it has no old defaults.
		k.exists = false
		defer func() { k.exists = true }()
	}
	values, recorded := entriesOf(in.Given), len(k.record)
	for i := range in.Parts {
		key := in.Parts[i].GivenKey
		givenField, _ := given.Data().Field(key)
		oldField, _ := codec.Value(old).Field(key)
		if value := k.keep(&in.Parts[i], givenField, tree.Node(oldField), at.Key(key), replaces); !isNull(value) {
			values[key] = value
		} else if !isNull(values[key]) {
			delete(values, key)
		}
	}
	k.secretRecord = k.secretRecord || isHidden(in) && len(k.record) > recorded
	if len(values) == 0 && k.exists && isNull(old) {
		return tree.Node{}
	}
	return withEntries(in.Given, values)
}

func entriesOf(n tree.Node) map[string]tree.Node {
	values := map[string]tree.Node{}
	for _, e := range n.Data().Entries() {
		values[e.Key()] = e.Value
	}
	return values
}

// withEntries returns a map of the values, with the marks of n.
func withEntries(n tree.Node, values map[string]tree.Node) tree.Node {
	entries := make([]tree.Entry, 0, len(values))
	for key, value := range values {
		entries = append(entries, tree.NewEntry(key, value))
	}
	return tree.Wrap(tree.NewMap(entries...), n.Marks())
}
