package schema

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
)

type typeKind uint8

const (
	anyType typeKind = iota
	booleanType
	integerType
	numberType
	stringType
	listType
	mapType
	objectType
	assetType
	archiveType
	resourceType
	unionType
	// namedType stands for an entry of some package's "types", until [Set.resolve] looks it up.
	namedType
)

// valueType is a type of a schema. It never changes once it is parsed.
type valueType struct {
	kind typeKind
	// token names an object, enum, resource or named type, and pkg is where to look for a named one.
	token, pkg string
	// item is the type of a list's items or of a map's values.
	item *valueType

	properties map[string]property
	required   []string
	// enginesKeys may stand in the object without being declared.
	enginesKeys []string
	// settingsOf is the package's name, if the object is a provider's settings.
	settingsOf string

	// allowed holds the only values that an enum or a constant may have, as bool, float64 or string.
	allowed map[any]bool
	// allowedText lists those values for a message.
	allowedText string

	// alternatives holds no union, because nested unions are flattened.
	alternatives []*valueType
	// discriminator names the property whose value, through mapping, chooses an alternative.
	discriminator string
	mapping       map[string]*valueType
}

type property struct {
	typ                *valueType
	secret, hasDefault bool
}

// propertyName returns the name under which an object declares a key. A provider's setting may
// be spelled region, aws:region as in stack config, or aws:config:region as in a Configure call.
func (t *valueType) propertyName(key string) string {
	if t.settingsOf == "" {
		return key
	}
	if name, prefixed := strings.CutPrefix(key, t.settingsOf+":"); prefixed {
		return strings.TrimPrefix(name, "config:")
	}
	return key
}

// choices returns the types that a value may have: a union's alternatives, or the type itself.
// If a union's discriminator names one alternative, that is the only choice.
func (t *valueType) choices(data tree.Node) []*valueType {
	if t.kind != unionType {
		return []*valueType{t}
	}
	if data.Tag() == tree.Map {
		tag, _ := data.Field(t.discriminator)
		if text, ok := tag.Data().Text(); ok && t.mapping[text] != nil {
			return []*valueType{t.mapping[text]}
		}
	}
	return t.alternatives
}

// takes reports whether the data is of the right kind, without looking at its parts.
func (t *valueType) takes(data tree.Node) bool {
	switch kind := codec.Value(data).Kind(); t.kind {
	case booleanType:
		return kind == codec.KindBool
	case integerType:
		return kind == codec.KindNumber && isWhole(data.Float())
	case numberType:
		return kind == codec.KindNumber
	case stringType:
		return kind == codec.KindString
	case listType:
		return kind == codec.KindList
	case mapType, objectType:
		return kind == codec.KindMap
	case assetType:
		return kind == codec.KindAsset || kind == codec.KindArchive
	case archiveType:
		return kind == codec.KindArchive
	case resourceType:
		// A peer that does not accept references gets the resource's ID or URN instead.
		return kind == codec.KindRef || kind == codec.KindString
	}
	return true
}

func isWhole(f float64) bool { return f == math.Trunc(f) && !math.IsInf(f, 0) }

// allows reports whether data of the right kind also has a value that the type permits.
func (t *valueType) allows(data tree.Node) bool {
	switch {
	case t.kind == resourceType && data.Tag() == tree.Ref:
		return string(data.Ref().URN.Type()) == t.token
	case t.allowed == nil:
		return true
	case data.Tag() == tree.Bool:
		return t.allowed[data.Bool()]
	case data.Tag() == tree.Number:
		return t.allowed[data.Float()]
	}
	text, _ := data.Text()
	return t.allowed[text]
}

// mostListed is how many of an enum's values or a union's alternatives a message names.
const mostListed = 8

func (t *valueType) allowOnly(values []any) {
	t.allowed = map[any]bool{}
	var texts []string
	for _, value := range values {
		t.allowed[value] = true
		switch value := value.(type) {
		case string:
			texts = append(texts, strconv.Quote(value))
		case float64:
			texts = append(texts, strconv.FormatFloat(value, 'f', -1, 64))
		default:
			texts = append(texts, fmt.Sprint(value))
		}
	}
	t.allowedText = oneOf(texts, len(texts))
}

// oneOf words a choice among total things, of which texts names at least the first mostListed.
func oneOf(texts []string, total int) string {
	if total > mostListed {
		texts = append(slices.Clip(texts[:mostListed]), fmt.Sprintf("%d more", total-mostListed))
	}
	if len(texts) == 1 {
		return texts[0]
	}
	return strings.Join(texts[:len(texts)-1], ", ") + " or " + texts[len(texts)-1]
}

var typeKindNames = [...]string{
	anyType: "a value", booleanType: "a bool", integerType: "an integer", numberType: "a number", stringType: "a string",
	listType: "a list", mapType: "a map", objectType: "an object", assetType: "an asset or an archive",
	archiveType: "an archive", resourceType: "a reference", namedType: "a value",
}

// describe words a type for [Fault.Expected].
func (s *Set) describe(t *valueType) string {
	if t.kind == unionType {
		var texts []string
		for _, alternative := range t.alternatives[:min(len(t.alternatives), mostListed)] {
			texts = append(texts, s.describe(alternative))
		}
		return oneOf(texts, len(t.alternatives))
	}
	// A broken definition that no value has reached is described by its token alone.
	if resolved, err := s.resolve(t); err == nil {
		t = resolved
	}
	switch {
	case t.allowed != nil:
		return t.allowedText
	case t.token != "":
		return typeKindNames[t.kind] + " (" + t.token + ")"
	}
	return typeKindNames[t.kind]
}

// describeData words the kind of a value for [Fault.Found].
func describeData(data tree.Node) string {
	kind := codec.Value(data).Kind()
	if kind == codec.KindAsset || kind == codec.KindArchive || kind == codec.KindUnknown {
		return "an " + kind.String()
	}
	if kind == codec.KindSealed || kind == codec.KindMalformed {
		return "a " + kind.String() + " value"
	}
	return "a " + kind.String()
}
