package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"

	pulumischema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/schema"
	"github.com/pvwire/pvwire/resourceref"
)

// cloudResources makes the generated schema 40 MB.
const cloudResources = 1390

// The stack that is checked has so many resources, of so many types.
const stackResources, stackTypes = 300, 40

// schema measures opening a schema and checking one stack, beside only parsing that schema into
// Pulumi's structs. It takes the named file, or else generates the schema of a large cloud.
func (r report) schema(file string) error {
	r.clock = cpuClock
	load := func() ([]byte, error) { return cloudSchema(cloudResources) }
	if file != "" {
		load = func() ([]byte, error) { return os.ReadFile(file) }
	}
	text, err := load()
	if err != nil {
		return err
	}
	c := schemaContest(text)
	result, err := r.hold(c)
	if err != nil {
		return err
	}
	ours, ourErr := allocated(c.ours)
	theirs, theirErr := allocated(c.theirs)
	size := float64(len(text))
	fmt.Fprintf(r.out, "a schema of %.1f MB\tCPU time\tthe file and all that is allocated\t\n", size/1e6)
	fmt.Fprintf(r.out, "pvwire opens it and checks %d resources\t%v, %.1f× faster\t%.2f× the file\t\n", stackResources, result.first, result.ratio, 1+ours/size)
	fmt.Fprintf(r.out, "json.Unmarshal into a PackageSpec\t%v\t%.2f× the file\t\n", result.second, 1+theirs/size)
	return errors.Join(ourErr, theirErr)
}

// allocated returns the bytes that one call allocates, which is an upper bound on its peak.
func allocated(op operation) (float64, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := op()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc), err
}

func schemaContest(text []byte) contest {
	var spec pulumischema.PackageSpec
	if err := json.Unmarshal(text, &spec); err != nil {
		return contest{err: err}
	}
	stack, err := stackFor(&spec)
	c := contest{
		ours:   func() error { return checkStack(text, stack) },
		theirs: func() error { return json.Unmarshal(text, new(pulumischema.PackageSpec)) },
	}
	c.err = errors.Join(err, c.ours())
	return c
}

type storedResource struct {
	typ             resourceref.Type
	inputs, outputs codec.Value
}

// checkStack fails unless each bag is covered, and has no value of a wrong type.
func checkStack(text []byte, stack []storedResource) error {
	pkg, err := schema.Parse(text)
	if err != nil {
		return err
	}
	set, err := schema.NewSet(pkg)
	if err != nil {
		return err
	}
	check := func(bag codec.Value, typ resourceref.Type, shapeOf func(resourceref.Type) (schema.Shape, bool)) error {
		shape, covered := shapeOf(typ)
		report, err := shape.Check(bag, schema.Stored)
		if err == nil && (!covered || len(report.Faults) > 0) {
			return fmt.Errorf("%s is not covered, or has faults: %v", typ, report.Faults)
		}
		return err
	}
	for _, r := range stack {
		if err := errors.Join(check(r.inputs, r.typ, set.Inputs), check(r.outputs, r.typ, set.Outputs)); err != nil {
			return err
		}
	}
	return nil
}

// stackFor makes up resources that fit a schema, with every property set down to four levels.
func stackFor(spec *pulumischema.PackageSpec) ([]storedResource, error) {
	tokens := slices.Sorted(maps.Keys(spec.Resources))
	if len(tokens) == 0 {
		return nil, errors.New("the schema has no resources")
	}
	stack := make([]storedResource, stackResources)
	for i := range stack {
		token := tokens[i%stackTypes*len(tokens)/stackTypes]
		inputs, inputsErr := codec.ValueOf(objectFor(spec, spec.Resources[token].InputProperties, 4))
		outputs, outputsErr := codec.ValueOf(objectFor(spec, spec.Resources[token].Properties, 4))
		if err := errors.Join(inputsErr, outputsErr); err != nil {
			return nil, err
		}
		stack[i] = storedResource{resourceref.Type(token), inputs, outputs}
	}
	return stack, nil
}

func objectFor(spec *pulumischema.PackageSpec, properties map[string]pulumischema.PropertySpec, levels int) map[string]any {
	object := map[string]any{}
	for name, property := range properties {
		if object[name] = dataFor(spec, property.TypeSpec, levels-1); property.Secret {
			object[name] = codec.Unknown().WithSecret()
		}
	}
	return object
}

func dataFor(spec *pulumischema.PackageSpec, typ pulumischema.TypeSpec, levels int) any {
	token, _ := url.PathUnescape(strings.TrimPrefix(typ.Ref, "#/types/")) // A bad one names no type.
	switch named := spec.Types[token]; {
	case named.Enum != nil:
		return named.Enum[0].Value
	case named.Type == "object" && levels > 0:
		return objectFor(spec, named.Properties, levels)
	case typ.Ref != "":
		return nil
	case typ.OneOf != nil:
		return dataFor(spec, typ.OneOf[len(typ.OneOf)-1], levels)
	case typ.Items != nil:
		return []any{dataFor(spec, *typ.Items, levels)}
	case typ.AdditionalProperties != nil:
		return map[string]any{"key": dataFor(spec, *typ.AdditionalProperties, levels)}
	}
	return map[string]any{"string": "text", "integer": 7, "number": 0.5, "boolean": true}[typ.Type]
}

// cloudSchema generates a schema as "pulumi package get-schema" prints it. Each resource has seven
// types of its own, and a description with an example in several languages.
func cloudSchema(resources int) ([]byte, error) {
	random := rand.New(rand.NewPCG(1, 1))
	const sentence, example = "The name of the `bucket` that holds the logs. ", "```go\nb, err := s3.NewBucket(ctx, \"logs\", nil)\n```\n"
	properties := func(count int, types []string) map[string]pulumischema.PropertySpec {
		all := map[string]pulumischema.PropertySpec{}
		for i := range count {
			typ := pulumischema.TypeSpec{Type: []string{"string", "string", "integer", "boolean", "object"}[random.IntN(5)]}
			if i < len(types) {
				typ = pulumischema.TypeSpec{Ref: "#/types/" + strings.ReplaceAll(types[i], "/", "%2F")}
			}
			if random.IntN(5) == 0 {
				typ = pulumischema.TypeSpec{Type: "array", Items: new(typ)}
			}
			all[fmt.Sprint("property", i)] = pulumischema.PropertySpec{TypeSpec: typ, Description: strings.Repeat(sentence, 1+random.IntN(4)), Secret: i == 12}
		}
		return all
	}
	spec := pulumischema.PackageSpec{Name: "cloud", Resources: map[string]pulumischema.ResourceSpec{}, Types: map[string]pulumischema.ComplexTypeSpec{}}
	for i := range resources {
		token := fmt.Sprintf("cloud:service%d/thing:Thing%d", i/10, i)
		var types []string
		for j := range 7 {
			types = append(types, fmt.Sprint(token, "Part", j))
		}
		for j, part := range types {
			// The types form a binary tree.
			spec.Types[part] = pulumischema.ComplexTypeSpec{ObjectTypeSpec: pulumischema.ObjectTypeSpec{
				Type: "object", Properties: properties(3+random.IntN(8), types[min(2*j+1, 7):min(2*j+3, 7)]),
			}}
		}
		spec.Resources[token] = pulumischema.ResourceSpec{
			ObjectTypeSpec:  pulumischema.ObjectTypeSpec{Description: strings.Repeat(sentence+example, 40+random.IntN(120)), Properties: properties(20, types[:1])},
			InputProperties: properties(15, types[:1]),
		}
	}
	return json.MarshalIndent(spec, "", "  ")
}
