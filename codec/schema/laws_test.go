package schema_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/schema"
	"github.com/pvwire/pvwire/fuzz"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// randomType is a type or a property in a generated schema.
type randomType struct {
	Type       string                 `json:"type,omitempty"`
	Ref        string                 `json:"$ref,omitempty"`
	Items      *randomType            `json:"items,omitempty"`
	Values     *randomType            `json:"additionalProperties,omitempty"`
	OneOf      []*randomType          `json:"oneOf,omitempty"`
	Properties map[string]*randomType `json:"properties,omitempty"`
	Required   []string               `json:"required,omitempty"`
	Secret     bool                   `json:"secret,omitempty"`
}

// randomSchema holds object types, by token, that refer to each other. The first is the resource too.
type randomSchema map[string]*randomType

var (
	randomTokens = []string{"a:b:A", "a:b:B", "a:b:C"}
	randomKeys   = []string{"x", "y", "z"}
)

func drawSchema(t *rapid.T) (randomSchema, schema.Shape) {
	types := randomSchema{}
	for _, token := range randomTokens {
		object := &randomType{Type: "object", Properties: map[string]*randomType{}}
		for _, key := range randomKeys[:rapid.IntRange(1, 3).Draw(t, "properties")] {
			object.Properties[key] = drawType(t, 3)
			object.Properties[key].Secret = rapid.IntRange(0, 4).Draw(t, "secret") == 4
			if rapid.IntRange(0, 3).Draw(t, "required") == 3 {
				object.Required = append(object.Required, key)
			}
		}
		types[token] = object
	}
	text, err := json.Marshal(map[string]any{"name": "a", "types": types, "resources": randomSchema{"a:b:R": types[randomTokens[0]]}})
	require.NoError(t, err)
	return types, covered(setOf(t, string(text)).Outputs("a:b:R"))
}

func drawType(t *rapid.T, depth int) *randomType {
	switch choice := rapid.IntRange(0, min(1+5*depth, 5)).Draw(t, "type"); choice {
	case 0:
		return &randomType{Ref: "#/types/" + rapid.SampledFrom(randomTokens).Draw(t, "token")}
	case 1:
		return &randomType{Type: rapid.SampledFrom([]string{"string", "integer", "number", "boolean"}).Draw(t, "primitive")}
	case 2:
		return &randomType{Type: "array", Items: drawType(t, depth-1)}
	case 3:
		return &randomType{Type: "object", Values: drawType(t, depth-1)}
	}
	return &randomType{OneOf: []*randomType{drawType(t, depth-1), drawType(t, depth-1)}}
}

// drawData returns plain data that mostly fits a type.
func (s randomSchema) drawData(t *rapid.T, typ *randomType, depth int) any {
	if rapid.IntRange(0, 11).Draw(t, "stray") == 11 {
		typ = drawType(t, 1)
	}
	switch {
	case depth == 0:
		return nil
	case typ.Ref != "":
		return s.drawData(t, s[strings.TrimPrefix(typ.Ref, "#/types/")], depth)
	case typ.OneOf != nil:
		return s.drawData(t, rapid.SampledFrom(typ.OneOf).Draw(t, "alternative"), depth)
	case typ.Items != nil:
		return []any{s.drawData(t, typ.Items, depth-1), s.drawData(t, typ.Items, depth-1)}
	case typ.Values != nil:
		return map[string]any{rapid.SampledFrom(randomKeys).Draw(t, "key"): s.drawData(t, typ.Values, depth-1)}
	case typ.Properties != nil:
		object := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(typ.Properties)) {
			object[key] = s.drawData(t, typ.Properties[key], depth-1)
		}
		return object
	}
	return map[string]any{"string": "text", "integer": 1, "number": 1.5, "boolean": true}[typ.Type]
}

// fits is the meaning of a schema in its plainest form, with no care for time or secrets.
func (s randomSchema) fits(data any, typ *randomType, mode schema.Mode) bool {
	switch {
	case data == nil:
		return true
	case typ.Ref != "":
		return s.fits(data, s[strings.TrimPrefix(typ.Ref, "#/types/")], mode)
	case typ.OneOf != nil:
		return slices.ContainsFunc(typ.OneOf, func(one *randomType) bool { return s.fits(data, one, mode) })
	}
	switch data := data.(type) {
	case []any:
		return typ.Items != nil && !slices.ContainsFunc(data, func(item any) bool { return !s.fits(item, typ.Items, mode) })
	case map[string]any:
		ok := typ.Type == "object" && (mode == schema.Stored || !slices.ContainsFunc(typ.Required, func(key string) bool { return data[key] == nil }))
		for key, value := range data {
			switch {
			case typ.Values != nil:
				ok = ok && s.fits(value, typ.Values, mode)
			case typ.Properties[key] != nil:
				ok = ok && s.fits(value, typ.Properties[key], mode)
			default:
				ok = ok && (mode == schema.Stored || value == nil)
			}
		}
		return ok
	case int:
		return typ.Type == "integer" || typ.Type == "number"
	case float64:
		return typ.Type == "number"
	case bool:
		return typ.Type == "boolean"
	}
	return typ.Type == "string"
}

func isMisfit(f schema.Fault) bool { return f.Kind != schema.NotSecret }

func TestCheckAgreesWithThePlainMeaningOfASchema(t *testing.T) {
	verdicts := map[bool]int{}
	rapid.Check(t, func(t *rapid.T) {
		types, shape := drawSchema(t)
		for range 5 {
			root := types[randomTokens[0]]
			data := types.drawData(t, root, 5)
			plain, err := codec.ValueOf(data)
			require.NoError(t, err)
			// Secrecy and dependencies must not change the verdict.
			marked, err := plain.Transform(func(_ codec.Path, part codec.Value) (codec.Value, error) {
				return []codec.Value{part, part, part, part.WithDependencies("urn"), part.WithSecret()}[rapid.IntRange(0, 4).Draw(t, "mark")], nil
			})
			require.NoError(t, err)
			for _, mode := range []schema.Mode{schema.Strict, schema.Stored} {
				for _, v := range []codec.Value{plain, marked} {
					want := types.fits(data, root, mode)
					verdicts[want]++
					require.Equal(t, want, !slices.ContainsFunc(checkLaws(t, shape, v, mode).Faults, isMisfit))
				}
			}
		}
	})
	require.Positive(t, verdicts[true])
	require.Positive(t, verdicts[false])
}

func TestTheLawsHoldForAnyValue(t *testing.T) {
	set := setOf(t, farmSchema(t))
	keys := []string{"logins", "keys", "source", "backup", "tags", "pipes", "spare", "gears", "login", "zones", "other"}
	rapid.Check(t, func(t *rapid.T) {
		bag, err := codec.ValueOf(rapid.MapOfN(rapid.SampledFrom(keys), rapid.OneOf(fuzz.Value(), fuzz.SealedValue()), 1, 4).Draw(t, "bag"))
		require.NoError(t, err)
		checkLaws(t, covered(set.Inputs("farm:index:Pump")), bag, schema.Strict)
		checkLaws(t, covered(set.Settings("farm")), bag, schema.Strict)
	})
}

// checkLaws checks what must hold for any value under any schema that is not broken.
func checkLaws(t require.TestingT, shape schema.Shape, v codec.Value, mode schema.Mode) schema.Report {
	report, err := shape.Check(v, mode)
	require.NoError(t, err)
	marked, err := shape.MarkSecrets(v)
	require.NoError(t, err)
	require.True(t, marked.Reveal().Equal(v.Reveal()), "marking changes only secrecy")

	_, marks := marked.RevealMarks()
	for edge := range marks.SecretPaths() {
		misfits := 0
		for _, f := range report.Faults {
			require.False(t, edge.Covers(f.Path) && f.Path.Len() > edge.Len(), "%v leads into a secret", f)
			if f.Path.Equal(edge) && isMisfit(f) {
				misfits++
			}
		}
		require.LessOrEqual(t, misfits, 1, "the faults in a secret are not counted")
	}

	paths, err := shape.SecretPaths(v)
	require.NoError(t, err)
	byPaths := v
	for _, path := range paths {
		part, err := byPaths.Get(path)
		require.NoError(t, err)
		byPaths, err = byPaths.Set(path, part.WithSecret())
		require.NoError(t, err)
	}
	_, wantMarks := byPaths.RevealMarks()
	require.Equal(t, fmt.Sprint(slices.Collect(wantMarks.SecretPaths())), fmt.Sprint(slices.Collect(marks.SecretPaths())))

	after, err := shape.Check(marked, mode)
	require.NoError(t, err)
	require.Equal(t, fmt.Sprint(slices.DeleteFunc(slices.Clone(report.Faults), func(f schema.Fault) bool { return !isMisfit(f) })),
		fmt.Sprint(after.Faults), "marking mends every NotSecret fault, and no other")
	return report
}

func FuzzSchema(f *testing.F) {
	farm := []byte(farmSchema(f))
	for _, c := range slices.Concat(inputCases, settingCases) {
		f.Add(farm, []byte(wiretest.JSON("{"+c[0]+"}")))
	}
	for _, c := range brokenTypes {
		f.Add([]byte(withType(c[0])), []byte(`{"t":{"x":[1]}}`))
	}
	f.Fuzz(func(t *testing.T, text, bag []byte) {
		p, err := schema.Parse(text)
		if err != nil {
			require.ErrorIs(t, err, schema.ErrInvalid)
			return
		}
		v, err := pvjson.Decode(bag, pvjson.Either, codec.Lenient())
		if err != nil {
			return
		}
		set, err := schema.NewSet(p)
		require.NoError(t, err)
		inputs, _ := set.Inputs("farm:index:Pump")
		outputs, _ := set.Outputs("a:b:R")
		result, _ := set.Result("farm:index:getLimits")
		isBroken := p.Validate() != nil
		for _, shape := range []schema.Shape{inputs, outputs, result, covered(set.Settings(p.Name()))} {
			if !isBroken {
				checkLaws(t, shape, v, schema.Strict)
			} else if _, err := shape.Check(v, schema.Strict); err != nil {
				require.ErrorIs(t, err, schema.ErrInvalid)
			}
		}
	})
}
