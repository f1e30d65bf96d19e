// Package config reads a stack's configuration, as a program receives it in a run or
// as it is saved in Pulumi.<stack>.yaml.
//
// Either way the result is a [codec.Value]: a map from keys such as "aws:region" to
// settings, in which the secrets are marked. [Into] fills a struct from it.
package config

import (
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
)

// FromRun returns the config that the engine hands to a program, a component or a
// policy: the Config and ConfigSecretKeys of its request.
//
// The engine sends every setting as a string, with JSON text for any other type, and
// calls a setting secret as a whole if any part of it is.
func FromRun(settings map[string]string, secretKeys []string) (codec.Value, error) {
	isSecret := map[string]bool{}
	for _, key := range secretKeys {
		isSecret[modernKey(key)] = true
	}
	values := make(map[string]tree.Node, len(settings))
	for key, text := range settings {
		values[key] = tree.Wrap(tree.NewString(text), tree.Marks{Secret: isSecret[modernKey(key)]})
	}
	return byKey(values, modernKey, nil)
}

// Into decodes the settings of one namespace into a struct or map, by the rules of
// [codec.Value.Into] with [codec.JSONStrings]. The namespace is the project's name, or a
// provider's; the fields are named without it. The paths of errors start with the whole key.
func Into(config codec.Value, namespace string, ptr any, opts ...codec.Option) error {
	if tree.Node(config).Tag() != tree.Map {
		return &codec.Error{Err: codec.ErrType, Detail: "config is a map with no marks of its own, as FromRun and Parse return it"}
	}
	prefix := namespace + ":"
	var settings []tree.Entry
	for key, value := range config.Entries() {
		if name, found := strings.CutPrefix(key, prefix); found {
			settings = append(settings, tree.NewEntry(name, tree.Node(value)))
		}
	}
	err := codec.Value(tree.Classify(tree.NewMap(settings...))).Into(ptr, append(slices.Clip(opts), codec.JSONStrings())...)
	for _, e := range codec.Errors(err) {
		if steps := e.Path.Steps(); len(steps) > 0 {
			steps[0].Key = prefix + steps[0].Key
			e.Path = codec.PathOf(steps...)
		}
	}
	return err
}

// modernKey turns the old spelling ns:config:name into ns:name.
func modernKey(key string) string {
	if parts := strings.Split(key, ":"); len(parts) == 3 && parts[1] == "config" {
		return parts[0] + ":" + parts[2]
	}
	return key
}

// byKey returns the map of the settings under their normalised keys.
func byKey(settings map[string]tree.Node, normalise func(string) string, opts []codec.Option) (codec.Value, error) {
	values := make(map[string]codec.Value, len(settings))
	var repeated []string
	for spelling, n := range settings {
		key := normalise(spelling)
		if _, taken := values[key]; taken {
			repeated = append(repeated, key)
		}
		values[key] = codec.Value(n)
	}
	if len(repeated) > 0 {
		return codec.Value{}, &codec.Error{
			Path: codec.Path{}.Key(slices.Min(repeated)), Err: codec.ErrMalformed, Detail: "the setting is given twice, under two spellings of its key",
		}
	}
	return codec.ValueOf(values, opts...)
}
