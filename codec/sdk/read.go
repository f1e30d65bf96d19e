package sdk

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// ReadRequest is the part of Pulumi's message of that name that [ReadInputs] needs.
type ReadRequest interface {
	GetInputs() *structpb.Struct
	GetProperties() *structpb.Struct
}

// ReadInputs returns the inputs for the response to a Read. live is the struct of the inputs, filled
// in from the service. Wherever live means the same as the request's old inputs, their spelling
// stays, so that only real drift shows in a refresh and in the next preview. These mean the same:
//
//   - an absent field, and false, 0, "", an empty list or map, or a struct of only those, even
//     behind a pointer;
//   - a list that is tagged set, and the same items in another order;
//   - two spellings that decode alike, such as one time in two zones.
//
// If the service fills in something else for an absent field, say so with the option [Defaults].
// The field then means that value when it is absent, and its zero value is drift.
//
// What has no old spelling stays as live has it: an item or struct that the service has added,
// and everything in an import, whose request has neither inputs nor properties. Secrets stay
// secret as in [InputMarks.Encode].
func ReadInputs[T any](req ReadRequest, live T, peer Features, opts ...codec.Option) (*structpb.Struct, error) {
	t, s := reflect.TypeOf(live), settings.Of(opts)
	olds, err := decodeBag(t, req.GetInputs(), opts)
	if err != nil {
		return nil, fmt.Errorf("the old inputs: %w", err)
	}
	record, _ := tree.Node(olds).Field(defaultsRecordKey)
	marks := InputMarks{withoutDefaultsRecord(olds)}
	if tree.Node(olds).Len() == 0 {
		// For a program's get, older engines send what is known as properties only.
		if marks.inputs, err = decodeBag(t, req.GetProperties(), opts); err != nil {
			return nil, fmt.Errorf("the old properties: %w", err)
		}
	}
	if marks.HasUnknown() || tree.Node(olds).Len() == 0 && tree.Node(marks.inputs).Len() == 0 {
		return marks.Encode(live, peer, opts...)
	}
	current, err := bagOf(live, opts)
	if err != nil {
		return nil, err
	}
	inputs, err := withOldSpelling(tree.Node(withoutDefaultsRecord(olds)), tree.Node(current), gotype.Of(t, s), s)
	if err != nil {
		return nil, err
	}
	return marks.Encode(codec.Value(withDefaultsRecord(inputs, record)), peer, opts...)
}

func withOldSpelling(olds, live tree.Node, typ gotype.Type, s *settings.Settings) (tree.Node, error) {
	var sides [2]gotype.Input
	for i, bag := range []tree.Node{olds, live} {
		filled, err := withDefaultsByType(bag, typ, s)
		if err != nil {
			return live, err
		}
		sides[i] = typ.Read(filled, s)
	}
	// An old part may be older than the tag that makes it secret.
	seen := typ.Read(keepSpelling(olds, &sides[0], &sides[1]), s)
	return withTaggedSecrets(&seen), nil
}

// keepSpelling returns the live part, spelled as far as possible like the old one. spelled is the
// old part without the service's defaults.
func keepSpelling(spelled tree.Node, old, live *gotype.Input) tree.Node {
	tag := live.Given.Data().Tag()
	switch {
	case meansTheSame(old, live):
		return spelled
	case old.Given.Data().Tag() != tag || old.Data.Tag() != tag || live.Data.Tag() != tag || old.Struct != live.Struct, changesMember(old, live):
		return live.Given
	case tag == tree.Map:
		return keepEntrySpelling(spelled, old, live)
	case tag != tree.List || len(old.Parts) != old.Given.Data().Len() || len(live.Parts) != live.Given.Data().Len():
		return live.Given
	}
	var items []tree.Node
	for _, pair := range pairItems(old, live) {
		item := live.Parts[pair.live].Given
		if pair.old < len(old.Parts) {
			spelledItem := old.Parts[pair.old].Given
			if !isNull(spelled) {
				spelledItem = spelled.Data().Child(pair.old)
			}
			item = keepSpelling(spelledItem, &old.Parts[pair.old], &live.Parts[pair.live])
		}
		items = append(items, item)
	}
	return tree.Wrap(tree.NewList(items...), live.Given.Marks().Union(spelled.Marks()))
}

func keepEntrySpelling(spelled tree.Node, old, live *gotype.Input) tree.Node {
	values := entriesOf(live.Given)
	for i := range live.Parts {
		y := &live.Parts[i]
		x := partByKey(old, y.Key)
		// A marshaler may write a key that the program spelled otherwise.
		if x == nil || x.Exists && !y.Exists || !x.Sent && !isBlankInput(x) {
			continue
		}
		spelledField, wasSent := spelled.Data().Field(x.GivenKey)
		delete(values, y.GivenKey)
		if same := meansTheSame(x, y); same && wasSent {
			values[x.GivenKey] = spelledField
		} else if !same && y.Sent {
			values[x.GivenKey] = keepSpelling(spelledField, x, y)
		}
	}
	return tree.Wrap(withEntries(live.Given, values), spelled.Marks())
}

func partByKey(in *gotype.Input, key string) *gotype.Input {
	i, found := slices.BinarySearchFunc(in.Parts, key, func(part gotype.Input, key string) int { return strings.Compare(part.Key, key) })
	if !found {
		return nil
	}
	return &in.Parts[i]
}
