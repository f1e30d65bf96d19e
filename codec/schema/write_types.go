package schema

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// Describer is a Go type that says how it appears in a schema.
type Describer interface {
	// SchemaType is called on the zero value.
	SchemaType() Type
}

// Type is what reflection cannot tell about a Go type. Every field may be empty.
type Type struct {
	// Token names a struct or an enum. Without it, the Go type rule is PACKAGE:index:Rule.
	Token       string
	Description string
	// Becomes holds a value of the Go type that the marshaler returns, or for a union one of each.
	Becomes []any
	// Discriminator is the key by which the structs of a union are told apart. Each value in
	// Becomes must have its own string there.
	Discriminator string
	// Values describes the values of an sdk.Enum, and is keyed by them.
	Values map[any]EnumValue
}

// EnumValue describes one value of an enum.
type EnumValue struct {
	// Name is the constant's name in generated SDKs, which otherwise make one from the value.
	Name                     string
	Description, Deprecation string
}

type (
	// writtenValue is a type where it is used.
	writtenValue struct {
		Type          string                `json:"type,omitempty"`
		Ref           string                `json:"$ref,omitempty"`
		Items         *writtenValue         `json:"items,omitempty"`
		Values        *writtenValue         `json:"additionalProperties,omitempty"`
		OneOf         []writtenValue        `json:"oneOf,omitempty"`
		Discriminator *writtenDiscriminator `json:"discriminator,omitempty"`
		// secret: all data in a value of the type is secret. A schema says that only of a property.
		secret bool
		// scalar is the type of a default, if one can be written.
		scalar string
	}
	writtenDiscriminator struct {
		PropertyName string            `json:"propertyName"`
		Mapping      map[string]string `json:"mapping"`
	}
	writtenProperty struct {
		writtenValue
		writtenText
		Default  any  `json:"default,omitempty"`
		Secret   bool `json:"secret,omitempty"`
		Replaces bool `json:"willReplaceOnChanges,omitempty"`
	}
	// writtenType is a named object or enum.
	writtenType struct {
		Type        string `json:"type"`
		Description string `json:"description,omitempty"`
		writtenObject
		Enum   []writtenEnumValue `json:"enum,omitempty"`
		goType reflect.Type
	}
	writtenEnumValue struct {
		Name  string `json:"name,omitempty"`
		Value any    `json:"value"`
		writtenText
	}
)

func (w *schemaWriter) typeOf(l gotype.Layout) Type {
	if declared, found := w.provider.Types[l.Go]; found {
		return declared
	}
	if own, found := reflect.TypeAssert[Describer](reflect.New(l.Go)); found {
		return own.SchemaType()
	}
	return Type{}
}

// objectUse is where a struct stands.
type objectUse struct {
	// where names the place for errors, in case the struct has no name. name is for unnamed structs in it.
	where, name string
	defaults    tree.Node
	isInput     bool
	// reserved holds the keys that Pulumi keeps for itself here.
	reserved []string
}

var asciiLetter = regexp.MustCompile(`[a-zA-Z]`)

func (w *schemaWriter) object(l gotype.Layout, use objectUse) writtenObject {
	object := writtenObject{Properties: map[string]writtenProperty{}}
	w.nested = append(w.nested, defaulted{l, use.defaults})
	w.objects[l.Go] = append(w.objects[l.Go], object)
	for _, f := range l.Fields() {
		at := fieldUse{where: "the field " + f.Name + " of " + use.where, name: use.name + f.Name, tag: f.Tag}
		if l.Go.Name() != "" {
			at.where = "the field " + f.Name + " of " + l.Go.String()
		}
		switch {
		case f.Key == "pulumi" || slices.Contains(use.reserved, f.Key):
			w.fail(at.where, "Pulumi keeps the key %q for itself", f.Key)
		case !asciiLetter.MatchString(f.Key):
			w.fail(at.where, "the key %q has no ASCII letter, from which SDKs would make a name", f.Key)
		case f.WritesOtherThanEnum:
			w.fail(at.where, "it is optional, and its zero value is written though an enum lacks it; tag it omitzero, or make it a pointer")
		}
		value := w.value(f.Layout, at)
		standard, hasDefault := use.defaults.Data().Field(f.Key)
		property := writtenProperty{
			writtenValue: value, writtenText: writtenText{f.Tag.Get("description"), f.Tag.Get("deprecated")},
			Secret: value.secret, Replaces: f.Replaces,
		}
		if !value.secret && !use.defaults.IsSecret() && value.scalar != "" {
			property.Default = scalarOf(standard, value.scalar)
		}
		if object.Properties[f.Key] = property; f.Required && !hasDefault && (use.isInput || !f.CanBeNull) {
			object.Required = append(object.Required, f.Key)
		}
	}
	return object
}

// scalarOf returns n for encoding/json if it is a plain value of a schema's primitive type, and nil otherwise.
func scalarOf(n tree.Node, typ string) any {
	switch {
	case n.Tag() == tree.Bool && typ == "boolean":
		return n.Bool()
	case n.Tag() == tree.String && typ == "string":
		return n.Raw()
	case n.Tag() == tree.Number && typ == "integer" && n.Float() == float64(int32(n.Float())),
		n.Tag() == tree.Number && typ == "number" && !math.IsNaN(n.Float()) && !math.IsInf(n.Float(), 0):
		return n.Float()
	}
	return nil
}

// fieldUse is the field in which a type stands.
type fieldUse struct {
	where, name string
	tag         reflect.StructTag
	// open holds the types on the way from the field, since only a struct may contain itself.
	open []reflect.Type
}

func (w *schemaWriter) value(l gotype.Layout, at fieldUse) writtenValue {
	if slices.Contains(at.open, l.Go) {
		w.fail(at.where, "the Go type %v contains itself, which in a schema only an object can", l.Go)
		return writtenValue{}
	}
	at.open = append(slices.Clip(at.open), l.Go)
	v := w.data(l, at)
	if l.Secret {
		v.secret = true
		w.noteSecret(l)
	}
	return v
}

func (w *schemaWriter) data(l gotype.Layout, at fieldUse) writtenValue {
	declared, tagged := w.typeOf(l), taggedType(at.tag)
	switch {
	case len(l.Enum) > 0:
		return w.enum(l, declared, at)
	case len(declared.Becomes) > 0:
		return w.union(declared, at)
	case l.Kind == gotype.List:
		items := w.value(l.Elem(), at)
		return writtenValue{Type: "array", Items: &items, secret: items.secret}
	case l.Kind == gotype.Map:
		values := w.value(l.Elem(), at)
		return writtenValue{Type: "object", Values: &values, secret: values.secret}
	case tagged != "" && l.Kind == gotype.Object:
		return w.taggedRef(typeSection, tagged, l, at)
	case tagged != "" && (l.Kind == gotype.Reference || l.Kind == gotype.Opaque):
		return w.taggedRef(resourceSection, tagged, l, at)
	}
	switch l.Kind {
	case gotype.Object:
		return w.namedObject(l, declared, at)
	case gotype.Asset:
		return writtenValue{Ref: "pulumi.json#/Asset"}
	case gotype.Archive:
		return writtenValue{Ref: "pulumi.json#/Archive"}
	case gotype.Any, gotype.Reference:
		return writtenValue{Ref: anyRef}
	case gotype.Opaque:
		w.fail(at.where, "%s; a schema.Type can say what it becomes", l.Problem)
	}
	return writtenValue{Type: primitiveOf(l), scalar: primitiveOf(l)}
}

func primitiveOf(l gotype.Layout) string {
	switch kind := l.Go.Kind(); {
	case l.Kind == gotype.Bool:
		return "boolean"
	case l.Kind == gotype.Integer && (kind == reflect.Int || kind == reflect.Int32 || kind != reflect.Uint && kind != reflect.Uintptr && l.Go.Bits() < 32):
		return "integer"
	case l.Kind == gotype.Integer || l.Kind == gotype.Number:
		return "number"
	}
	return "string"
}

const anyRef = "pulumi.json#/Any"

func localRef(in section, token string) writtenValue {
	return writtenValue{Ref: "#/" + string(in) + "/" + token}
}

// taggedType returns what follows type= in a provider tag.
func taggedType(tag reflect.StructTag) string {
	for option := range strings.SplitSeq(tag.Get("provider"), ",") {
		if text, found := strings.CutPrefix(option, "type="); found {
			return text
		}
	}
	return ""
}

var taggedTypeSyntax = regexp.MustCompile(`^(?:([-\w]+)@v?([-+\w.]+):)?([-\w./]*:[-\w./]+)$`)

func (w *schemaWriter) taggedRef(in section, text string, l gotype.Layout, at fieldUse) writtenValue {
	parts := taggedTypeSyntax.FindStringSubmatch(text)
	if parts == nil {
		w.fail(at.where, "its tag has type=%s, which is not of the form type=[package@version:]module:Name", text)
		return writtenValue{}
	}
	pkg, version := cmp.Or(parts[1], w.provider.Name), parts[2]
	token := pkg + ":" + parts[3]
	switch _, isResource := w.provider.Resources[token]; {
	case pkg != w.provider.Name:
		return writtenValue{Ref: "/" + pkg + "/v" + version + "/schema.json" + localRef(in, token).Ref}
	case in == typeSection:
		declared := w.typeOf(l)
		declared.Token = token
		return w.namedObject(l, declared, at)
	case !isResource:
		w.fail(at.where, "its tag names %s, which is not among the Resources", token)
	}
	return localRef(in, token)
}

// name returns the named type for a Go type. If that is fresh, the caller must fill it.
func (w *schemaWriter) name(l gotype.Layout, declared Type, at fieldUse) (token string, fresh *writtenType) {
	if token, found := w.tokens[l.Go]; found {
		if declared.Token != "" && declared.Token != token {
			w.fail(at.where, "the Go type %v is both %s and %s", l.Go, token, declared.Token)
		}
		return token, nil
	}
	token = cmp.Or(declared.Token, w.provider.Name+":index:"+exportedName(cmp.Or(l.Go.Name(), at.name)))
	w.checkToken(at.where, token)
	const cure = "give one of them another token with a schema.Type"
	if other, taken := w.types[token]; taken {
		w.fail(at.where, "the Go types %v and %v would both be %s; "+cure, l.Go, other.goType, token)
	} else if _, taken := w.provider.Resources[token]; taken {
		w.fail(at.where, "the Go type %v and a resource would both be %s; "+cure, l.Go, token)
	}
	fresh = &writtenType{Description: declared.Description, goType: l.Go}
	w.tokens[l.Go], w.types[token] = token, fresh
	return token, fresh
}

var (
	// A generic type's name has the import paths of its arguments.
	packageQualifier = regexp.MustCompile(`[-\w./~]*\.`)
	nameWord         = regexp.MustCompile(`\w+`)
)

// exportedName makes one capitalised word of a name, such as PairRule of pair[main.rule].
func exportedName(name string) string {
	var joined strings.Builder
	for _, word := range nameWord.FindAllString(packageQualifier.ReplaceAllString(name, ""), -1) {
		joined.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return joined.String()
}

func nameOfToken(token string) string { return exportedName(token[strings.LastIndex(token, ":")+1:]) }

func (w *schemaWriter) namedObject(l gotype.Layout, declared Type, at fieldUse) writtenValue {
	token, fresh := w.name(l, declared, at)
	if fresh != nil {
		fresh.Type = "object"
		fresh.writtenObject = w.object(l, objectUse{where: at.where, name: nameOfToken(token), defaults: w.defaults[l.Go]})
	}
	return localRef(typeSection, token)
}

var primitiveOfTag = map[tree.Tag]string{tree.Bool: "boolean", tree.Number: "number", tree.String: "string"}

func (w *schemaWriter) enum(l gotype.Layout, declared Type, at fieldUse) writtenValue {
	token, fresh := w.name(l, declared, at)
	ref := localRef(typeSection, token)
	if ref.scalar = primitiveOf(l); l.Kind == gotype.Opaque {
		ref.scalar = cmp.Or(primitiveOfTag[l.Enum[0].Written.Tag()], "string")
	}
	if fresh == nil {
		return ref
	}
	fresh.Type = ref.scalar
	described := 0
	for _, allowed := range l.Enum {
		value := scalarOf(allowed.Written, fresh.Type)
		if value == nil {
			w.fail(at.where, "a value of the enum %v is not written as a plain %s", l.Go, fresh.Type)
			return ref
		}
		if slices.ContainsFunc(fresh.Enum, func(other writtenEnumValue) bool { return other.Value == value }) {
			continue
		}
		var text EnumValue
		if l.Go.Comparable() {
			var found bool
			if text, found = declared.Values[allowed.Go]; found {
				described++
			}
		}
		fresh.Enum = append(fresh.Enum, writtenEnumValue{text.Name, value, writtenText{text.Description, text.Deprecation}})
	}
	if described < len(declared.Values) {
		w.fail(at.where, "the Values of %v have a key that is not one of its EnumValues, or is of another Go type", l.Go)
	}
	return ref
}

// union describes what a type becomes, which is a union if there are several alternatives.
func (w *schemaWriter) union(declared Type, at fieldUse) writtenValue {
	union, mapping := writtenValue{secret: true}, map[string]string{}
	for i, member := range declared.Becomes {
		if member == nil {
			w.fail(at.where, "Becomes holds nil, which has no type")
			continue
		}
		memberAt := at
		if len(declared.Becomes) > 1 {
			memberAt.name += fmt.Sprint(i + 1)
		}
		v := w.value(gotype.LayoutOf(reflect.TypeOf(member), w.settings), memberAt)
		if union.secret = union.secret && v.secret; !slices.ContainsFunc(union.OneOf, func(other writtenValue) bool { return reflect.DeepEqual(other, v) }) {
			union.OneOf = append(union.OneOf, v)
		}
		if declared.Discriminator != "" {
			mapping[w.discriminant(member, v, declared.Discriminator, mapping, at)] = v.Ref
		}
	}
	if len(union.OneOf) == 1 {
		return union.OneOf[0]
	}
	if declared.Discriminator != "" {
		union.Discriminator = &writtenDiscriminator{declared.Discriminator, mapping}
	}
	return union
}

// discriminant returns the string that a member of a union has under the discriminator's key.
func (w *schemaWriter) discriminant(member any, v writtenValue, key string, taken map[string]string, at fieldUse) string {
	set, _ := gotype.Defaults(settings.Defaults{Struct: member}, w.settings) // A member that cannot be written has no such string.
	field, _ := set.Field(key)
	text, _ := field.Text()
	if _, isTaken := taken[text]; text == "" || isTaken || v.Ref == "" {
		w.fail(at.where, "the %T in Becomes must be a struct with a string of its own under the key %q", member, key)
	}
	return text
}
