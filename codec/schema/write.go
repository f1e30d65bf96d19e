package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// Provider is what [Write] makes a schema from. Each property bag in it is a struct, or nil for
// none. Settings, inputs and arguments are the defaults that sdk.Check gets; of outputs and
// results only the type counts.
type Provider struct {
	// Name is the package's name, with which every token starts. Version may be empty.
	Name, Version string
	Description   string
	Settings      any
	// Resources and Functions are keyed by token, such as demo:index:Database.
	Resources map[string]Resource
	Functions map[string]Function
	// Types describes the Go types that cannot be a [Describer], such as an interface, or one that
	// codec.Adapt serves. An entry wins over the type's own method.
	Types map[reflect.Type]Type
	// Metadata holds further top-level keys of the schema, such as license and language, as
	// values for encoding/json.
	Metadata map[string]any
}

// Resource is a custom resource or a component.
type Resource struct {
	Description, Deprecation string
	Inputs, Outputs          any
	Component                bool
	// Methods is keyed by name. A method's token is the resource's, a slash and that name. Its
	// argument __self__ needs no field.
	Methods map[string]Function
}

// Function is a function or a method.
type Function struct {
	Description, Deprecation string
	Arguments, Result        any
}

// Write returns a provider's schema, as the JSON for its GetSchema. The same Provider always gives
// the same bytes. Give it the options that sdk.Check gets, such as codec.Adapt and sdk.Defaults.
//
//	bool, string, float            boolean, string, number
//	int, and up to 32 signed bits  integer
//	a wider integer                number, since SDKs keep an integer in 32 bits
//	[]byte, a text marshaler       string; so is an integer with the tag option string
//	slice, array, map              array, object
//	struct                         a named object type
//	sdk.Enum                       a named enum type
//	pointer, Output, secret.Value  what it holds
//	asset, archive                 Asset, Archive
//	any, codec.Value               Any
//	resourceref.Ref                Any, unless its field's tag names a type
//	Marshaler, interface           what its [Type] says that it becomes
//
// A property is required if decoding needs it and it has no default. It is secret if its tag or
// type says so, or that of its items. A default is written if it is a bool, number or string and
// no secret can hold it. replaceOnChanges becomes willReplaceOnChanges, which leaves the verdict to Diff.
//
// These struct tags are for the schema alone:
//
//	description:"..."                           the property's description
//	deprecated:"..."                            why it is deprecated
//	provider:"type=index:Database"              a reference's resource type, in this package
//	provider:"type=aws@6.0.0:iam/role:Role"     a resource or a struct's type, in another
//
// A reference among a resource's outputs is Any if it leads back to that resource, since the
// TypeScript SDK would not compile otherwise.
//
// What cannot be described is an error that names the Go field, with the cause codec.ErrUnsupported.
func Write(p Provider, opts ...codec.Option) ([]byte, error) {
	w := schemaWriter{
		provider: p, settings: settings.Of(opts), tokens: map[reflect.Type]string{}, types: map[string]*writtenType{},
		objects: map[reflect.Type][]writtenObject{}, inSecret: map[reflect.Type]bool{},
	}
	var err error
	if w.defaults, err = gotype.DefaultsByType(w.settings); err != nil {
		return nil, err
	}
	sections := w.sections()
	for _, key := range slices.Sorted(maps.Keys(p.Metadata)) {
		if _, isOurs := sections[key]; isOurs {
			w.fail("Metadata", "the key %q is written from the Provider's other fields", key)
		}
		sections[key] = p.Metadata[key]
	}
	if len(w.errs) > 0 {
		return nil, errors.Join(w.errs...)
	}
	maps.DeleteFunc(sections, func(_ string, value any) bool { return value == "" })
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(sections); err != nil {
		return nil, fmt.Errorf("the schema's Metadata: %w", err)
	}
	return text.Bytes(), nil
}

// These are the parts of a schema's JSON that Write makes.
type (
	writtenText struct {
		Description string `json:"description,omitempty"`
		Deprecation string `json:"deprecationMessage,omitempty"`
	}
	writtenObject struct {
		Properties map[string]writtenProperty `json:"properties,omitempty"`
		Required   []string                   `json:"required,omitempty"`
	}
	writtenResource struct {
		writtenText
		writtenObject
		InputProperties map[string]writtenProperty `json:"inputProperties,omitempty"`
		RequiredInputs  []string                   `json:"requiredInputs,omitempty"`
		IsComponent     bool                       `json:"isComponent,omitempty"`
		Methods         map[string]string          `json:"methods,omitempty"`
	}
	writtenFunction struct {
		writtenText
		Inputs  *writtenType `json:"inputs,omitempty"`
		Outputs *writtenType `json:"outputs,omitempty"`
	}
	writtenConfig struct {
		Variables map[string]writtenProperty `json:"variables,omitempty"`
		Required  []string                   `json:"defaults,omitempty"`
	}
)

// schemaWriter collects a schema's named types, and all that cannot be described.
type schemaWriter struct {
	provider Provider
	settings *settings.Settings
	// defaults holds those of sdk.Defaults.
	defaults map[reflect.Type]tree.Node
	tokens   map[reflect.Type]string
	types    map[string]*writtenType
	// nested holds the structs whose defaults also fill the structs in them.
	nested []defaulted
	// objects holds all that was written for each struct, and inSecret the Go types that some secret holds.
	objects  map[reflect.Type][]writtenObject
	inSecret map[reflect.Type]bool
	errs     []error
}

type defaulted struct {
	layout   gotype.Layout
	defaults tree.Node
}

func (w *schemaWriter) fail(where, format string, args ...any) {
	w.errs = append(w.errs, &codec.Error{Err: codec.ErrUnsupported, Detail: where + ": " + fmt.Sprintf(format, args...)})
}

var (
	packageNameSyntax = regexp.MustCompile(`^[a-zA-Z][-\w]*$`)
	tokenSyntax       = regexp.MustCompile(`^[a-zA-Z][-\w]*:([a-zA-Z_][-\w./]*)?:[a-zA-Z_][-\w./]*$`)
)

func (w *schemaWriter) checkToken(where, token string) {
	if !tokenSyntax.MatchString(token) || !strings.HasPrefix(token, w.provider.Name+":") {
		w.fail(where, "%q is not a token of the form %s:module:Name", token, w.provider.Name)
	}
}

// sections returns the top-level keys of the schema.
func (w *schemaWriter) sections() map[string]any {
	p := w.provider
	if !packageNameSyntax.MatchString(p.Name) {
		w.fail("Name", "%q is not a package's name", p.Name)
	}
	if version, _, _ := strings.Cut("v"+strings.TrimPrefix(p.Version, "v"), "+"); p.Version != "" && semver.Canonical(version) != version {
		w.fail("Version", "%q is not a version such as 1.2.3", p.Version)
	}
	config := w.bag("Settings", "Provider", p.Settings, true, "version")
	resources, functions := map[string]writtenResource{}, map[string]writtenFunction{}
	for _, token := range slices.Sorted(maps.Keys(p.Functions)) {
		functions[token] = w.function(token, p.Functions[token])
	}
	for _, token := range slices.Sorted(maps.Keys(p.Resources)) {
		resources[token] = w.resource(token, p.Resources[token], functions)
	}
	untieOutputs(resources)
	for _, d := range w.nested {
		w.leaveToCheck(d)
	}
	w.dropSecretDefaults()
	return map[string]any{
		"name": p.Name, "version": p.Version, "description": p.Description,
		"config":    writtenConfig{config.Properties, config.Required},
		"provider":  writtenResource{InputProperties: config.Properties, RequiredInputs: config.Required},
		"resources": resources, "functions": functions, "types": w.types,
	}
}

// resource adds the resource's methods to functions.
func (w *schemaWriter) resource(token string, r Resource, functions map[string]writtenFunction) writtenResource {
	w.checkToken("Resources", token)
	reserved := []string{"urn", "id"}
	if r.Component {
		reserved = reserved[:1]
	}
	inputs := w.bag("the inputs of "+token, nameOfToken(token), r.Inputs, true)
	written := writtenResource{
		writtenText: writtenText{r.Description, r.Deprecation}, writtenObject: w.bag("the outputs of "+token, nameOfToken(token), r.Outputs, false, reserved...),
		InputProperties: inputs.Properties, RequiredInputs: inputs.Required, IsComponent: r.Component, Methods: map[string]string{},
	}
	for _, name := range slices.Sorted(maps.Keys(r.Methods)) {
		methodToken := token + "/" + name
		if _, taken := functions[methodToken]; taken {
			w.fail("Functions", "%s is the token of a method", methodToken)
		}
		method := w.function(methodToken, r.Methods[name])
		self := writtenObject{Properties: map[string]writtenProperty{}, Required: []string{"__self__"}}
		if method.Inputs != nil {
			self.Properties, self.Required = method.Inputs.Properties, slices.Compact(slices.Sorted(slices.Values(append(self.Required, method.Inputs.Required...))))
		}
		self.Properties["__self__"] = writtenProperty{writtenValue: localRef(resourceSection, token)}
		method.Inputs = objectOrNone(self)
		functions[methodToken], written.Methods[name] = method, methodToken
	}
	return written
}

func (w *schemaWriter) function(token string, f Function) writtenFunction {
	w.checkToken("Functions", token)
	return writtenFunction{
		writtenText: writtenText{f.Description, f.Deprecation},
		Inputs:      objectOrNone(w.bag("the arguments of "+token, nameOfToken(token), f.Arguments, true)),
		Outputs:     objectOrNone(w.bag("the result of "+token, nameOfToken(token), f.Result, false)),
	}
}

func objectOrNone(object writtenObject) *writtenType {
	if len(object.Properties) == 0 {
		return nil
	}
	return &writtenType{Type: "object", writtenObject: object}
}

// bag describes the struct x. name starts the names of the unnamed structs in it.
func (w *schemaWriter) bag(where, name string, x any, isInput bool, reserved ...string) writtenObject {
	if x == nil {
		return writtenObject{}
	}
	layout := gotype.LayoutOf(reflect.TypeOf(x), w.settings)
	if becomes := w.typeOf(layout).Becomes; len(becomes) == 1 && becomes[0] != nil {
		// Check takes no defaults from a bag that has marshalers.
		layout, x = gotype.LayoutOf(reflect.TypeOf(becomes[0]), w.settings), nil
	}
	switch {
	case layout.Kind == gotype.Opaque:
		w.fail(where, "%s", layout.Problem)
		return writtenObject{}
	case layout.Kind != gotype.Object:
		w.fail(where, "the Go type %v is not a struct", layout.Go)
		return writtenObject{}
	}
	if layout.Secret {
		w.noteSecret(layout)
	}
	use := objectUse{where: where, name: name, isInput: isInput, reserved: reserved}
	var err error
	if isInput {
		use.defaults, err = gotype.Defaults(settings.Defaults{Struct: x}, w.settings)
		use.defaults = gotype.Fill(use.defaults, w.defaults[layout.Go], gotype.Of(layout.Go, w.settings))
	}
	object := w.object(layout, use)
	// A field that cannot be described has a better error already.
	if err != nil && len(w.errs) == 0 {
		w.fail(where, "the defaults cannot be encoded: %v", err)
	}
	return object
}

// leaveToCheck is for the defaults that a struct gives to the structs in it. A named type cannot
// state those, since they depend on where it stands, so it neither requires nor fills such a property.
func (w *schemaWriter) leaveToCheck(d defaulted) {
	for _, f := range d.layout.Fields() {
		inner, _ := d.defaults.Data().Field(f.Key)
		named := w.types[w.tokens[f.Go]]
		if f.Kind != gotype.Object || named == nil {
			continue
		}
		for _, e := range inner.Data().Entries() {
			if property, found := named.Properties[e.Key()]; found {
				property.Default = nil
				named.Properties[e.Key()] = property
				named.Required = slices.DeleteFunc(named.Required, func(key string) bool { return key == e.Key() })
			}
		}
		if inner.Data().Tag() == tree.Map {
			w.leaveToCheck(defaulted{f.Layout, inner})
		}
	}
}

// noteSecret records that a secret holds the type, and so all the types in it.
func (w *schemaWriter) noteSecret(l gotype.Layout) {
	if w.inSecret[l.Go] {
		return
	}
	w.inSecret[l.Go] = true
	for _, member := range w.typeOf(l).Becomes {
		if member != nil {
			w.noteSecret(gotype.LayoutOf(reflect.TypeOf(member), w.settings))
		}
	}
	if l.Kind == gotype.List || l.Kind == gotype.Map {
		w.noteSecret(l.Elem())
	}
	for _, f := range l.Fields() {
		w.noteSecret(f.Layout)
	}
}

// dropSecretDefaults takes the defaults out of each struct that a secret holds. A struct has the same
// defaults wherever it stands, so they go from its plain uses too. Check still fills them in.
func (w *schemaWriter) dropSecretDefaults() {
	for typ := range w.inSecret {
		for _, object := range w.objects[typ] {
			for key, property := range object.Properties {
				property.Default = nil
				object.Properties[key] = property
			}
		}
	}
}
