package form

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/resourceref"
)

// Owner says whose a record is.
type Owner uint8

// The owners.
const (
	// OfHeader is what a file says about itself, and any event that concerns no resource.
	OfHeader Owner = iota
	OfConfig
	OfResource
	OfCall
	// OfNobody is a value that came with no context, such as a pasted one.
	OfNobody
)

// Record is one stretch of a file, decoded.
type Record struct {
	Owner Owner
	// Index counts the file's records from 0.
	Index int
	// Path leads to the record from the top of the file. A log is a list of its lines.
	Path codec.Path
	// Piece is the record's text and its position. Only keys and punctuation lie between the pieces
	// of a file. An empty list of records has one record, with an empty Piece.
	Piece pvjson.Piece

	// URN is the resource that the record is about, also for a call, or else empty.
	URN resourceref.URN
	// Copy tells apart a state file's superseded and pending copies of a resource.
	Copy string
	// Call is set if the Owner is OfCall.
	Call *Call

	// Value is the whole record. Encrypted secrets are sealed. Secrets that the file lists by name,
	// without an envelope, are marked.
	Value codec.Value
	// UnsealError says why [File.Unsealed] left a secret sealed, if that is a fault.
	UnsealError error
	// Fields are the places in Value that have a role.
	Fields []Field
	// SecretConfig holds the config settings that the record calls secret. A setting is
	// text, which may be JSON.
	SecretConfig []codec.Value

	// IsText says that the record is no JSON, and that its Value is its text.
	IsText bool

	// loggedKeys are the members of Value that a log of the CLI has in base64.
	loggedKeys []string
	// To make a printed path, within is cut from the start of a path in Value, and base is put
	// there.
	base, within codec.Path
	// options are the keys that lead to the map that has the resource's options, if
	// hasOptions.
	options    []string
	hasOptions bool
	// isStack is set on the root resource of a state file.
	isStack bool
	// configuresProviders says that the fields are providers' settings, though they have no URN.
	configuresProviders bool
	// findLines is set by a form that is not JSON.
	findLines func(wanted *lineTree)
}

// Role says what a field is.
type Role string

// The roles of property values. The first four are the sides of a resource.
const (
	ID      Role = "id"
	Inputs  Role = "inputs"
	Outputs Role = "outputs"
	Trigger Role = "replacementTrigger"
	// OldInputs and OldOutputs are as they were before the step or call.
	OldInputs  Role = "old inputs"
	OldOutputs Role = "old outputs"
	// Arguments and Result are those of a function or method.
	Arguments Role = "arguments"
	Result    Role = "result"
	// Settings are stack config as a map of typed values.
	Settings Role = "settings"
	// Other is any other property value.
	Other Role = "other"
)

// The roles of what is no property value, but may hold secrets.
const (
	// Config is stack config as Pulumi hands it on or stores it: text and secure values.
	Config Role = "config"
	// Variables are a provider's settings as text, under keys such as aws:config:region.
	Variables Role = "variables"
	// Environment is a list of NAME=value.
	Environment Role = "environment"
	// Encoded is a protobuf message or other bytes, in base64.
	Encoded Role = "encoded"
	// Prose is free text, such as a diagnostic or a program's code.
	Prose Role = "prose"
)

// IsProperty reports whether fields in this role are property values.
func (r Role) IsProperty() bool {
	return r != Config && r != Variables && r != Environment && r != Encoded && r != Prose
}

// Field is a value in a record, and its role.
type Field struct {
	Role Role
	// Bag has the field's value, its resource, its path as it is printed, and who reads it.
	lint.Bag
	// Final says that this is the resource's ID, inputs or outputs as the program or the state has
	// them. A value on its way, as in a request to a provider, is not final.
	Final bool
	// within leads to the field in the record's Value.
	within codec.Path
}

// PrintedPath returns the path by which messages name a place in the record's Value.
func (r *Record) PrintedPath(inValue codec.Path) codec.Path {
	if r.within.Len() > 0 && r.within.Covers(inValue) {
		inValue = codec.PathOf(inValue.Steps()[r.within.Len():]...)
	}
	return r.base.Join(inValue)
}

// Has reports whether a path, as it is printed, leads to a value in the record or into one
// of its secrets.
func (r *Record) Has(path codec.Path) bool {
	if !r.base.Covers(path) {
		return false
	}
	_, err := r.Value.Get(r.within.Join(codec.PathOf(path.Steps()[r.base.Len():]...)))
	return !errors.Is(err, codec.ErrMissing)
}

// Explain rewrites an error about a path in the record's Value, so that it has the printed path. If
// that path starts at the resource, the error names the resource too.
func (r *Record) Explain(err error) error {
	all := codec.Errors(err)
	if len(all) != 1 || all[0].Path.Len() == 0 {
		return err
	}
	err = &codec.Error{Path: r.PrintedPath(all[0].Path), Err: all[0].Err, Detail: all[0].Detail}
	if r.base.Len() == 0 && r.URN != "" {
		return fmt.Errorf("resource %s: %w", r.URN, err)
	}
	return err
}

// notOptions are the members of a resource, a goal or a registration that are no options: its
// identity, its values, its times and source position, and the protocol's flags.
var notOptions = setOf(
	"urn", "id", "type", "name", "inputs", "outputs", "defaults", "object", "properties", "replacementTrigger",
	"inputDiff", "outputDiff", "checkedInputs", "created", "modified", "sourcePosition", "stackTrace", "parentStackTraceHandle",
	"acceptSecrets", "acceptResources", "acceptsByteString", "acceptOutputValues", "supportsPartialValues",
	"supportsResultReporting", "usesOutputValues",
)

// Options returns the resource's options, such as its parent, provider and dependencies,
// as a map that is spelled as the file spells it. ok is false if the record has none.
func (r *Record) Options() (options codec.Value, ok bool) {
	holder := fieldAt(inspect.Of(r.Value), r.options...)
	if !r.hasOptions || holder.Tag() != inspect.Map {
		return codec.Value{}, false
	}
	return holder.Rewrite(func(i int, option inspect.Node) inspect.Node {
		if notOptions[holder.Key(i)] {
			return inspect.Omit()
		}
		return option
	}).Value(), true
}

// OptionsAt returns the keys that lead to the map of which [Record.Options] are members.
func (r *Record) OptionsAt() (keys []string, ok bool) { return r.options, r.hasOptions }

// IsOption reports whether a member of that map is an option.
func IsOption(key string) bool { return !notOptions[key] }

func (r *Record) optionsAt(keys ...string) { r.options, r.hasOptions = keys, true }

func isDefaultProvider(urn resourceref.URN) bool {
	_, isProvider := urn.Type().ProviderPackage()
	return isProvider && (urn.Name() == "default" || strings.HasPrefix(urn.Name(), "default_"))
}

// At says where in a file an error is.
func At(path codec.Path, err error) error {
	if err == nil || path.Len() == 0 {
		return err
	}
	if all := codec.Errors(err); len(all) == 1 {
		return &codec.Error{Path: path.Join(all[0].Path), Err: all[0].Err, Detail: all[0].Detail}
	}
	return &codec.Error{Path: path, Err: err, Detail: err.Error()}
}
