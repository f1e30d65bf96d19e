package form

import (
	"io"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/resourceref"
)

// The forms that the CLI prints with --output json. Each has "[secret]" in place of a secret.

// stackSummary is what pulumi stack prints: the names of the resources, and the stack's outputs.
var stackSummary = Form{
	Name:     "a summary of a stack",
	Traits:   HasResources | StartsAtOutputs | PrintsMasks | PrintsBytes,
	Lacks:    SomeSides | SomeOptions | SecretContents,
	Spelling: pvjson.Either,
	detect: func(p *probe) bool {
		top := p.documentWith("backend")
		return hasKeys(top, "stack", "backend", "resources") && canSplit(top.Field("resources")) && canSplit(top.Field("outputs"))
	},
	newReader: func(_ *File, p *probe) reader {
		top := p.document()
		var s stackSummaryReader
		for _, resource := range top.Field("resources").Children() {
			if urn := urnAt(resource, "urn"); s.root == "" && urn.Type() == resourceref.StackType {
				s.root = urn
			}
		}
		provider := top.Field("secretsProvider")
		text := func(key string) string { return fieldAt(provider, "state", key).Text() }
		s.provider = state.SecretsProvider{Type: provider.Field("type").Text(), Salt: text("salt"), URL: text("url"), EncryptedKey: text("encryptedkey")}
		return s
	},
}

type stackSummaryReader struct {
	root     resourceref.URN
	provider state.SecretsProvider
}

func (stackSummaryReader) split(text io.Reader, emit func(*Record) error) error {
	return splitMembers(text, "resources", emit)
}

var idPlaces = []place{side("id", ID)}

func (s stackSummaryReader) describe(r *Record) {
	if r.Owner == OfResource {
		r.URN = urnAt(inspect.Of(r.Value), "urn")
		r.addFields(idPlaces)
		r.optionsAt()
	} else if r.Path.Steps()[0].Key == string(Outputs) {
		r.URN = s.root
		r.addField(Outputs, true, r.URN, codec.Path{}, r.Value)
	}
}

var _ providerNamer = stackSummaryReader{}

func (s stackSummaryReader) secretsProvider() (state.SecretsProvider, error) { return s.provider, nil }

// runSummary is what pulumi preview, up and destroy print: the result, and each resource's step.
var runSummary = Form{
	Name:     "a summary of a run",
	Traits:   HasResources | PrintsMasks,
	Lacks:    DefaultProviders | UnchangedResources | SomeSides | SomeOptions | SecretContents,
	Spelling: pvjson.Either,
	detect: func(p *probe) bool {
		top := p.documentWith("duration")
		return top.Field("result").Tag() == inspect.String && top.Field("duration").Tag() == inspect.Number &&
			hasOnlyKeys(top, "result", "duration", "summary", "resources") && canSplit(top.Field("resources"))
	},
	newReader: func(*File, *probe) reader { return runSummaryReader{} },
}

type runSummaryReader struct{}

func (runSummaryReader) split(text io.Reader, emit func(*Record) error) error {
	return splitMembers(text, "resources", emit)
}

func (runSummaryReader) describe(r *Record) {
	if r.Owner == OfResource {
		r.URN = urnAt(inspect.Of(r.Value), "urn")
		// It is a step like that of a preview, with no state before or after.
		r.optionsAt("newState")
	}
}

// oneResource is what pulumi state get prints. A resource that was cut out of a state file has
// more members, and is read as a pasted piece.
var oneResource = Form{
	Name:     "one resource of a stack",
	Traits:   HasResources | PrintsMasks | PrintsBytes | SpellsRPC,
	Lacks:    UnchangedResources | SomeSides | SomeOptions | SecretContents,
	Spelling: pvjson.Either,
	detect: func(p *probe) bool {
		top := p.document()
		return hasKeys(top, "type") && urnAt(top, "urn").Type() != "" && hasOnlyKeys(top, "urn", "type", "id", "inputs", "outputs", "pendingDeletion")
	},
	newReader: func(*File, *probe) reader { return oneResourceReader{} },
}

type oneResourceReader struct{}

func (oneResourceReader) split(text io.Reader, emit func(*Record) error) error {
	return splitDocument(text, OfResource, emit)
}

func (oneResourceReader) describe(r *Record) {
	r.URN = urnAt(inspect.Of(r.Value), "urn")
	r.addFields(statePlaces)
}

// hasOnlyKeys reports whether n is a plain map with no other keys than those.
func hasOnlyKeys(n inspect.Node, keys ...string) bool {
	for i := range n.Children() {
		if !slices.Contains(keys, n.Key(i)) {
			return false
		}
	}
	return n.Tag() == inspect.Map
}
