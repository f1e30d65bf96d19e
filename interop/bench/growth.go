package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/sig"
)

type plainMap = map[string]any

func secretOf(x any) plainMap { return plainMap{sig.Key: sig.Secret, "value": x} }

func outputOf(x any, dependency int) plainMap {
	return plainMap{sig.Key: sig.Output, "value": x, "dependencies": []any{fmt.Sprint("urn:pulumi:s::p::a:b:C::", dependency)}}
}

func mixed(i, leaf int) plainMap {
	return plainMap{"n": leaf, "s": secretOf(fmt.Sprint("password-", i)), "o": outputOf([]any{leaf, sig.UnknownNumber}, i)}
}

// shapes make a bag of a scale, 1 or 10. Two bags with different leaves differ all over.
var shapes = []struct {
	name string
	make func(scale, leaf int) plainMap
}{
	{"wide", func(scale, leaf int) plainMap {
		bag := plainMap{}
		for i := range 300 * scale {
			bag[fmt.Sprint("key-", i)] = mixed(i, leaf)
		}
		return bag
	}},
	{"deep", func(scale, leaf int) plainMap { return chain(99*scale, leaf) }},
	{"deep in a secret", func(scale, leaf int) plainMap { return plainMap{"s": secretOf(chain(99*scale, leaf))} }},
	{"deep in outputs", func(scale, leaf int) plainMap {
		bag := mixed(0, leaf)
		for i := range 49 * scale {
			bag = plainMap{"n": leaf, "p": outputOf(bag, i)}
		}
		return bag
	}},
}

func chain(levels, leaf int) plainMap {
	bag := plainMap{}
	for i := range levels {
		next := mixed(i, leaf)
		next["p"], bag = bag, next
	}
	return bag
}

// operations returns every operation of the library on one bag.
func operations(bag, otherBag plainMap) (map[string]operation, error) {
	s, structErr := structpb.NewStruct(bag)
	v, decodeErr := ofStruct(s)
	other, otherErr := sdk.Repair(otherBag)
	wire, wireErr := codec.EncodeBytes(v)
	lossy := []codec.Option{codec.RevealSecrets(), codec.DropDependencies(), sdk.DropUnknowns()}
	text, textErr := pvjson.Encode(v, pvjson.State, lossy...)
	clone := v.Clone()
	plain, marks := v.RevealMarks()
	always := func(f func()) operation { return func() error { f(); return nil } }
	return map[string]operation{
		"Decode":        func() error { return discard(ofStruct(s)) },
		"DecodeBytes":   func() error { return discard(ofBytes(wire)) },
		"Encode":        func() error { return discard(codec.Encode(v)) },
		"EncodeBytes":   func() error { return discard(codec.EncodeBytes(v)) },
		"pvjson.Decode": func() error { return discard(pvjson.Decode(text, pvjson.State)) },
		"pvjson.Encode": func() error { return discard(pvjson.Encode(v, pvjson.State, lossy...)) },
		"Into any":      func() error { return v.Into(new(any), lossy...) },
		"Into Output":   func() error { return v.Into(new(codec.Output[any])) },
		"Downgrade":     func() error { return discard(sdk.Downgrade(v, sdk.Features{}.With(sdk.Secrets), lossy...)) },
		"Portable":      func() error { return discard(sdk.Portable(v)) },
		"Transform": func() error {
			return discard(v.Transform(func(codec.Path, codec.Value) (codec.Value, error) { return codec.Value{}, nil }))
		},
		"Diff":        always(func() { codec.Diff(v, other) }),
		"Equal":       always(func() { v.Equal(clone) }),
		"lint.Check":  always(func() { lint.Check(v) }),
		"String":      always(func() { _ = v.Reveal().String() }),
		"Marks.Apply": always(func() { marks.Apply(plain) }),
		"Walk": always(func() {
			for _, part := range v.Walk() {
				part.Kind()
			}
		}),
	}, errors.Join(structErr, decodeErr, otherErr, wireErr, textErr)
}

// growth prints how many times as long each operation takes on ten times the input.
func (r report) growth() error {
	rows := map[string]string{}
	fmt.Fprint(r.out, "time at 10× the input")
	r.rounds = min(r.rounds, 3)
	for _, shape := range shapes {
		fmt.Fprint(r.out, "\t", shape.name)
		small, smallErr := operations(shape.make(1, 1), shape.make(1, 2))
		large, largeErr := operations(shape.make(10, 1), shape.make(10, 2))
		if err := errors.Join(smallErr, largeErr); err != nil {
			return err
		}
		for name := range small {
			result, err := r.compare(small[name], large[name])
			if err != nil {
				return fmt.Errorf("%s on %s: %w", name, shape.name, err)
			}
			rows[name] += fmt.Sprintf("\t%.1f×", result.ratio)
		}
	}
	fmt.Fprintln(r.out)
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		fmt.Fprintln(r.out, name+rows[name])
	}
	return nil
}
