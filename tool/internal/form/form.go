// Package form turns each kind of file that holds Pulumi property values into a stream of records.
//
// A [Record] is one resource, call, event or piece of a header. It says whose it is, where it
// stands in the text, and what role each of its values has. A [Form] says what its files are like
// and what they cannot hold. The tools ask a form for those traits, and never for its name.
//
// To add a form, add one file to this package, and one entry to forms.
package form

import (
	"io"

	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/resourceref"
)

// forms are tried in order. First come the forms that need only the first bytes, then those that
// need an outline of the JSON. The last form accepts any file.
var forms = []*Form{
	&protobufStruct, &cliLog, &verboseLog, &projectFile, &configTable, &stackSettings,
	&settingsInJSON, &stackSummary, &runSummary, &stateFile, &oneResource, &grpcLog, &eventLog, &plan, &preview, &importFile, &configList, &pasted,
}

// Form is a kind of file.
type Form struct {
	// Name completes the sentence "this is ...", as in "a gRPC log".
	Name   string
	Traits Traits
	Lacks  Lacks
	// Spelling is the set of rules by which the envelopes in its JSON are read.
	Spelling pvjson.Form
	// Rewrite is set for a form that is not JSON. It returns the text of a record as the
	// editor changes it.
	Rewrite func(*Record, Editor) ([]byte, error)

	detect    func(*probe) bool
	newReader func(*File, *probe) reader
}

// Traits are what the files of a form are like.
type Traits uint16

// The traits.
const (
	// HasResources: the values belong to resources. Otherwise the file is one value.
	HasResources Traits = 1 << iota
	// ListsEachOnce: each copy of a resource has exactly one record, as in state. A log has
	// several.
	ListsEachOnce
	// StartsAtOutputs: the user's paths start at the stack's outputs, and printed paths
	// at their resource. In other forms both start at the top of the file.
	StartsAtOutputs
	// NamesItsProvider: Pulumi opens the file's ciphertexts with the secrets provider
	// that the file itself names.
	NamesItsProvider
	// PrintsMasks: the string "[secret]" may stand for a secret.
	PrintsMasks
	// PrintsBytes: the string b"<base64>" may stand for bytes.
	PrintsBytes
	// SpellsRPC: secrets may be spelled as in the RPC form.
	SpellsRPC
	// Binary: the file is no text.
	Binary
	// Guessed: nothing shows that the file is Pulumi's.
	Guessed
	// Refused: the form is recognised only to say what to give instead.
	Refused
	// HasResourceSecrets: a file has the contents of the secrets in its stack's resources, if it can be opened.
	HasResourceSecrets
	// HasConfigSecrets: likewise for the secrets in its stack's config.
	HasConfigSecrets
	// HasDecisions: some records have a [Decision].
	HasDecisions
)

// Lacks are what the files of a form cannot hold. If such a thing is absent from a file, it may
// still exist.
type Lacks uint8

// What a form may lack.
const (
	// DefaultProviders are made by the engine, and not registered by the program.
	DefaultProviders Lacks = 1 << iota
	// UnchangedResources are left out of a summary of changes.
	UnchangedResources
	// SomeSides: a resource may come without its ID, inputs or outputs, though it has them.
	SomeSides
	// SomeOptions: a resource's options are left out, or spelled otherwise than in state.
	SomeOptions
	// SecretContents are replaced by a mask.
	SecretContents
)

// Is reports whether the form has a trait.
func (f *Form) Is(trait Traits) bool { return f.Traits&trait != 0 }

// Omits reports whether the form cannot hold something.
func (f *Form) Omits(what Lacks) bool { return f.Lacks&what != 0 }

// WouldList reports whether a resource that exists is sure to be in a file of this form.
func (f *Form) WouldList(urn resourceref.URN) bool {
	return f.Is(HasResources) && !f.Omits(UnchangedResources) && (!f.Omits(DefaultProviders) || !isDefaultProvider(urn))
}

// reader reads one file of a form.
type reader interface {
	// split cuts the text into records. It sets their Piece, their Path, and whatever else it knows
	// without decoding them. A record is valid only until emit returns.
	split(text io.Reader, emit func(*Record) error) error
	// describe fills in the rest of a record whose Value is set.
	describe(r *Record)
}

// decoder is a reader that sets a record's Value itself, as it must if its pieces are not JSON.
type decoder interface {
	decode(r *Record) error
}
