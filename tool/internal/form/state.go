package form

import (
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/resourceref"
)

// stateFile is an export or a checkpoint. Package state knows its layout.
var stateFile = Form{
	Name:     "a state file",
	Traits:   HasResources | ListsEachOnce | StartsAtOutputs | NamesItsProvider | HasResourceSecrets,
	Spelling: pvjson.State,
	detect: func(p *probe) (isState bool) {
		// A file that cannot be read fails again when its records are asked for.
		_ = p.file.Read(func(text io.Reader) error { isState = state.Detect(text); return nil })
		return isState
	},
	newReader: func(f *File, _ *probe) reader { return stateReader{f, new(atomic.Pointer[[]statePart])} },
}

type stateReader struct {
	file *File
	// parts has the position of each record, once the whole file has been read. It may be nil.
	parts *atomic.Pointer[[]statePart]
}

// statePart is what it takes to make the record of a part.
type statePart struct {
	extent
	kind             state.PartKind
	path             codec.Path
	urn              resourceref.URN
	pending          string
	isStack, deleted bool
}

// Past these limits the positions are not kept, and the file is scanned each time.
const mostKeptParts, longestKeptURN = 200_000, 1 << 10

// fill makes r the part's record, and returns it.
func (p statePart) fill(r *Record, piece pvjson.Piece) *Record {
	*r = Record{Path: p.path, Piece: piece, URN: p.urn, isStack: p.isStack}
	switch p.kind {
	case state.PartConfig:
		r.Owner = OfConfig
	case state.PartResource:
		r.Owner = OfResource
	}
	if p.pending != "" {
		r.Copy, r.within = "pending: "+p.pending, codec.Path{}.Key("resource")
	} else if p.deleted {
		r.Copy = "superseded"
	}
	return r
}

func splitAgain(parts []statePart, text io.Reader, emit func(*Record) error) error {
	reader, r := newRereader(text), new(Record)
	for _, part := range parts {
		piece, err := reader.next(part.extent)
		if err == nil {
			err = emit(part.fill(r, piece))
		}
		if err != nil {
			return err
		}
	}
	return reader.finish()
}

var statePlaces = []place{
	side("id", ID), side("inputs", Inputs), side("outputs", Outputs), side("replacementTrigger", Trigger),
	// Version 1 stored the inputs that a provider had filled in under "defaults".
	at("defaults", Inputs),
	at("importID", Prose), at("initErrors", Prose),
}

func (s stateReader) split(text io.Reader, emit func(*Record) error) error {
	if known := s.parts.Load(); known != nil {
		return splitAgain(*known, text, emit)
	}
	var kept []statePart
	var record Record
	parts, keeps := state.NewReader(text), s.file.willReread.Load()
	for part, err := range parts.Parts() {
		if err != nil {
			return err
		}
		r := part.Resource
		found := statePart{extentOf(part.Piece), part.Kind, part.Path, r.URN, r.Pending, r.IsStack(), r.Delete}
		if keeps = keeps && len(kept) < mostKeptParts && len(r.URN) <= longestKeptURN; keeps {
			kept = append(kept, found)
		}
		if err := emit(found.fill(&record, part.Piece)); err != nil {
			return err
		}
	}
	if keeps {
		s.parts.Store(&kept)
	}
	if unfamiliar := parts.Header().UnfamiliarFeatures(); len(unfamiliar) > 0 {
		s.file.notice("features", func() string {
			return fmt.Sprintf("%s uses features that pvwire does not know: %q; its values were read all the same", s.file.Name, unfamiliar)
		})
	}
	return nil
}

// bagDepth is the codec's default limit, which in state is for each bag and not for the
// resource around it.
const bagDepth = 1000

func (s stateReader) decode(r *Record) (err error) {
	if r.Value, err = s.file.decodeJSON(r, codec.MaxDepth(bagDepth+1+r.within.Len())); err != nil || r.Owner != OfResource {
		return err
	}
	for _, role := range []Role{Inputs, Outputs} {
		if bag := r.start().Field(string(role)); bag.Tag() != inspect.Map && bag.Tag() != inspect.Null {
			return fmt.Errorf("resource %q: %s: a property bag is a plain map, found %v", r.URN, role, bag.Value().Kind())
		}
	}
	return nil
}

var snippetPlaces = []place{at("*.code", Prose)}

func (stateReader) describe(r *Record) {
	switch steps := r.Path.Steps(); {
	case r.Owner == OfConfig:
		r.addWhole(Config)
	case r.Owner == OfResource:
		describeStateResource(r)
	case steps[len(steps)-1].Key == "snippets":
		r.addFields(snippetPlaces)
	}
}

func describeStateResource(r *Record) {
	r.addFields(statePlaces)
	r.Fields = slices.DeleteFunc(r.Fields, func(f Field) bool { return f.Role == ID && isEmptyString(inspect.Of(f.Value)) })
	// The engine leaves out a bag that is empty.
	for _, role := range []Role{Inputs, Outputs} {
		if !slices.ContainsFunc(r.Fields, func(f Field) bool { return f.Final && f.Role == role }) {
			r.addField(role, true, r.URN, r.within.Key(string(role)), emptyBag)
		}
	}
	// Only state can tell the root stack from a nested or pending one.
	for i, field := range r.Fields {
		switch {
		case field.Role != Outputs:
		case r.isStack:
			r.Fields[i].Bag.Role = lint.StackOutputs
		default:
			r.Fields[i].Bag.Role = lint.Properties
		}
	}
	if r.optionsAt(); r.within.Len() > 0 {
		r.optionsAt("resource")
	}
}

func isEmptyString(n inspect.Node) bool { return n.Tag() == inspect.String && n.Text() == "" }

// secretsProvider reads no further than it must. With sorted keys, the provider comes
// after the resources.
func (s stateReader) secretsProvider() (provider state.SecretsProvider, err error) {
	err = s.file.Read(func(text io.Reader) error {
		parts := state.NewReader(text)
		for part, err := range parts.Parts() {
			if err != nil || part.Kind == state.PartSecretsProvider {
				provider = parts.Header().SecretsProvider
				return err
			}
		}
		return nil
	})
	return provider, err
}
