package schema

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// These are the parts of a schema's JSON that describe values. Other keys are ignored.
type (
	typeJSON struct {
		Type          string     `json:"type"`
		Ref           string     `json:"$ref"`
		Items         *typeJSON  `json:"items"`
		Values        *typeJSON  `json:"additionalProperties"`
		OneOf         []typeJSON `json:"oneOf"`
		Discriminator struct {
			PropertyName string            `json:"propertyName"`
			Mapping      map[string]string `json:"mapping"`
		} `json:"discriminator"`
	}
	propertyJSON struct {
		typeJSON
		Secret  bool `json:"secret"`
		Const   any  `json:"const"`
		Default any  `json:"default"`
	}
	objectJSON struct {
		Properties map[string]propertyJSON `json:"properties"`
		Required   []string                `json:"required"`
	}
	namedTypeJSON struct {
		objectJSON
		Type string `json:"type"`
		Enum []struct {
			Value any `json:"value"`
		} `json:"enum"`
	}
	resourceJSON struct {
		objectJSON
		InputProperties map[string]propertyJSON `json:"inputProperties"`
		RequiredInputs  []string                `json:"requiredInputs"`
	}
	functionJSON struct {
		Inputs     objectJSON  `json:"inputs"`
		Outputs    *resultJSON `json:"outputs"`
		ReturnType *resultJSON `json:"returnType"`
	}
	// resultJSON is an object if it has properties, and otherwise any type.
	resultJSON struct {
		objectJSON
		typeJSON
	}
	configJSON struct {
		Variables map[string]propertyJSON `json:"variables"`
		Required  []string                `json:"defaults"`
	}
)

// place is where something stands in a schema. It is spelled out only for an error.
type place struct {
	parent *place
	keys   []string
}

func pointer(keys ...string) *place { return &place{keys: keys} }

func (p *place) under(keys ...string) *place { return &place{p, keys} }

// String returns the place as a JSON pointer.
func (p *place) String() string {
	var parts []string
	for ; p != nil; p = p.parent {
		for _, key := range slices.Backward(p.keys) {
			parts = append(parts, string(jsontext.Pointer("").AppendToken(key)))
		}
	}
	slices.Reverse(parts)
	return "#" + strings.Join(parts, "")
}

// specReader turns the JSON of one definition into types. It keeps the first fault and goes on.
type specReader struct {
	pkg *Package
	err error
}

// fail returns a type that stands in for the broken one.
func (r *specReader) fail(at *place, problem string) *valueType {
	if r.err == nil {
		r.err = fmt.Errorf("%w of package %q: %s: %s", ErrInvalid, r.pkg.name, at, problem)
	}
	return &valueType{}
}

var jsonKindNames = map[jsontext.Kind]string{'"': "a string", '0': "this number", 't': "a bool", 'f': "a bool", '[': "a list", '{': "an object"}

func (r *specReader) unmarshal(at *place, text []byte, into any) {
	if text == nil {
		return
	}
	err := json.Unmarshal(text, into)
	if misfit, ok := errors.AsType[*json.SemanticError](err); ok {
		r.fail(at.under(slices.Collect(misfit.JSONPointer.Tokens())...), cmp.Or(jsonKindNames[misfit.JSONKind], "this value")+" cannot stand here")
	} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		r.fail(at.under(slices.Collect(syntax.JSONPointer.Tokens())...), syntax.Err.Error())
	} else if err != nil {
		r.fail(at, err.Error())
	}
}

var primitives = map[string]typeKind{"boolean": booleanType, "integer": integerType, "number": numberType, "string": stringType}

func (r *specReader) namedType(at *place, token string, text []byte) *valueType {
	var spec namedTypeJSON
	r.unmarshal(at, text, &spec)
	if spec.Type == "object" {
		t := r.object(at, spec.objectJSON)
		t.token = token
		return t
	}
	kind, isPrimitive := primitives[spec.Type]
	if !isPrimitive || len(spec.Enum) == 0 {
		return r.fail(at, `a type is either "type": "object", or a boolean, integer, number or string with an "enum"`)
	}
	values := make([]any, len(spec.Enum))
	for i, member := range spec.Enum {
		if values[i] = member.Value; !isOfKind(member.Value, kind) {
			return r.fail(at.under("enum", strconv.Itoa(i), "value"), "the value is not "+typeKindNames[kind])
		}
	}
	t := &valueType{kind: kind, token: token}
	t.allowOnly(values)
	return t
}

func isOfKind(value any, kind typeKind) bool {
	switch value := value.(type) {
	case bool:
		return kind == booleanType
	case float64:
		return kind == numberType || kind == integerType && isWhole(value)
	case string:
		return kind == stringType
	}
	return false
}

// Go and Python programs may send a resource's id and urn with its properties, and
// many providers repeat the id among the outputs.
var resourceKeys = []string{"id", "urn"}

func (r *specReader) resource(at *place, text []byte) (inputs, outputs *valueType) {
	var spec resourceJSON
	r.unmarshal(at, text, &spec)
	inputs = r.properties(at.under("inputProperties"), spec.InputProperties, at.under("requiredInputs"), spec.RequiredInputs)
	outputs = r.object(at, spec.objectJSON)
	inputs.enginesKeys, outputs.enginesKeys = resourceKeys, resourceKeys
	return inputs, outputs
}

func (r *specReader) function(at *place, text []byte) (arguments, result *valueType) {
	var spec functionJSON
	r.unmarshal(at, text, &spec)
	arguments = r.object(at.under("inputs"), spec.Inputs)
	out, outAt := spec.Outputs, at.under("outputs")
	if out == nil {
		out, outAt = cmp.Or(spec.ReturnType, &resultJSON{}), at.under("returnType")
	}
	if out.Properties == nil && (out.Type != "" || out.Ref != "" || out.OneOf != nil) {
		return arguments, r.typeOf(outAt, &out.typeJSON)
	}
	return arguments, r.object(outAt, out.objectJSON)
}

// providerBags are the three views of a provider's settings. They differ in what is required.
type providerBags struct{ inputs, outputs, config *valueType }

var providerKeys = append([]string{"version", "pluginDownloadURL"}, resourceKeys...)

// parseSettings gives each view the properties of all three. A default provider gets the stack's
// config as its inputs, and the engine stores any provider's inputs as its outputs too.
func (p *Package) parseSettings() (providerBags, error) {
	r := specReader{pkg: p}
	var bags providerBags
	bags.inputs, bags.outputs = r.resource(pointer("provider"), p.provider)
	var config configJSON
	r.unmarshal(pointer("config"), p.config, &config)
	bags.config = r.properties(pointer("config", "variables"), config.Variables, pointer("config", "defaults"), config.Required)
	views := []*valueType{bags.inputs, bags.config, bags.outputs}
	for _, view := range views {
		view.settingsOf, view.enginesKeys = p.name, providerKeys
		for _, other := range views {
			for name, theirs := range other.properties {
				merged := cmp.Or(view.properties[name], theirs)
				merged.secret = merged.secret || theirs.secret
				view.properties[name] = merged
			}
		}
	}
	return bags, r.err
}

func (r *specReader) object(at *place, spec objectJSON) *valueType {
	return r.properties(at.under("properties"), spec.Properties, at.under("required"), spec.Required)
}

func (r *specReader) properties(at *place, specs map[string]propertyJSON, requiredAt *place, required []string) *valueType {
	t := &valueType{kind: objectType, properties: make(map[string]property, len(specs))}
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		spec := specs[name]
		typ := r.typeOf(at.under(name), &spec.typeJSON)
		if spec.Const != nil && typ.kind >= booleanType && typ.kind <= stringType {
			if isOfKind(spec.Const, typ.kind) {
				typ.allowOnly([]any{spec.Const})
			} else {
				r.fail(at.under(name, "const"), "the value is not "+typeKindNames[typ.kind])
			}
		}
		t.properties[name] = property{typ: typ, secret: spec.Secret, hasDefault: spec.Default != nil || spec.Const != nil}
	}
	for i, name := range required {
		if _, declared := specs[name]; !declared {
			r.fail(requiredAt.under(strconv.Itoa(i)), fmt.Sprintf("%q is required, but is not a property", name))
		}
	}
	t.required = slices.Compact(slices.Sorted(slices.Values(required)))
	return t
}

func (r *specReader) typeOf(at *place, spec *typeJSON) *valueType {
	kind, isPrimitive := primitives[spec.Type]
	switch {
	case spec.Ref != "":
		return r.reference(at.under("$ref"), spec.Ref, isPrimitive)
	case spec.OneOf != nil:
		union := &valueType{kind: unionType, discriminator: spec.Discriminator.PropertyName}
		r.addAlternatives(union, at, spec)
		union.mapping = r.mapping(union, spec.Discriminator.Mapping)
		return union
	case isPrimitive:
		return &valueType{kind: kind}
	case spec.Type == "array" && spec.Items == nil:
		return r.fail(at, `an array has no "items"`)
	case spec.Type == "array":
		return &valueType{kind: listType, item: r.typeOf(at.under("items"), spec.Items)}
	case spec.Type == "object" && spec.Values == nil:
		return &valueType{kind: mapType, item: &valueType{kind: stringType}}
	case spec.Type == "object":
		return &valueType{kind: mapType, item: r.typeOf(at.under("additionalProperties"), spec.Values)}
	case spec.Type == "":
		return r.fail(at, `a type needs "type", "$ref" or "oneOf"`)
	}
	return r.fail(at.under("type"), fmt.Sprintf("%q is not boolean, integer, number, string, array or object", spec.Type))
}

func (r *specReader) addAlternatives(union *valueType, at *place, spec *typeJSON) {
	if len(spec.OneOf) == 0 {
		r.fail(at.under("oneOf"), "the list is empty")
	}
	for i := range spec.OneOf {
		if one, oneAt := &spec.OneOf[i], at.under("oneOf", strconv.Itoa(i)); one.Ref == "" && one.OneOf != nil {
			r.addAlternatives(union, oneAt, one)
		} else {
			union.alternatives = append(union.alternatives, r.typeOf(oneAt, one))
		}
	}
}

// mapping finds the alternative for each value of a discriminator. Pulumi does not check a
// mapping, so an entry that names no alternative is ignored here too.
func (r *specReader) mapping(union *valueType, refs map[string]string) map[string]*valueType {
	byToken, byValue := map[string]*valueType{}, map[string]*valueType{}
	for _, alternative := range union.alternatives {
		byToken[alternative.token] = alternative
	}
	for value, ref := range refs {
		if _, _, token, ok := splitRef(ref); ok && token != "" {
			byValue[value] = byToken[token]
		}
	}
	return byValue
}

var builtins = map[string]typeKind{
	"pulumi.json#/Any": anyType, "pulumi.json#/Json": anyType, "pulumi.json#/Asset": assetType, "pulumi.json#/Archive": archiveType,
}

func (r *specReader) reference(at *place, ref string, besidePrimitive bool) *valueType {
	if kind, ok := builtins[ref]; ok {
		return &valueType{kind: kind}
	}
	pkg, in, token, ok := splitRef(ref)
	switch local := pkg == ""; {
	case !ok:
		return r.fail(at, fmt.Sprintf("%q is not a reference to a type, a resource or a provider", ref))
	case token == "":
		return &valueType{kind: resourceType, token: "pulumi:providers:" + cmp.Or(pkg, r.pkg.name)}
	case in == resourceSection:
		return &valueType{kind: resourceType, token: token}
	// Pulumi takes a token that is not defined for an opaque type, if a primitive "type" stands
	// beside it. Such a type is passed over, like one from a package that was not given.
	case local && r.pkg.types[token] == nil && !besidePrimitive:
		return r.fail(at, fmt.Sprintf("the schema has no type %q", token))
	}
	return &valueType{kind: namedType, token: token, pkg: cmp.Or(pkg, r.pkg.name)}
}

var refSyntax = regexp.MustCompile(`^(?:(?:[^#]*/)?([-\w]+)/v[^/#]*/schema\.json)?#/?(?:provider|(types|resources)/(.+))$`)

// splitRef reads a $ref. The package is empty for the schema's own, and the token for a provider.
func splitRef(ref string) (pkg string, in section, token string, ok bool) {
	parts := refSyntax.FindStringSubmatch(ref)
	if parts == nil {
		return "", "", "", false
	}
	token, err := url.PathUnescape(parts[3])
	return parts[1], section(parts[2]), token, err == nil
}
