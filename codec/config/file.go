package config

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
)

// File is what a Pulumi.<stack>.yaml holds.
type File struct {
	// Config maps each key to its setting. Every secure value, at any depth, is a
	// sealed secret that pvjson.Unseal opens. A setting that is a number or a bool is
	// its text, as a program would receive it; inside a list or map it keeps its type, unless it
	// is an integer too large for a double.
	Config codec.Value
	// Salt is for passphrase.Unlock. It is empty unless the stack uses a passphrase.
	Salt string
	// SecretsProvider is the URL of a KMS key, and EncryptedKey the data key that it
	// has wrapped, in base64.
	SecretsProvider, EncryptedKey string
	// UsesEnvironments says that the stack also takes settings from Pulumi ESC, which
	// Config therefore lacks.
	UsesEnvironments bool
}

// Parse reads a Pulumi.<stack>.yaml. A key with no namespace belongs to the project, and
// stays as it is if project is empty. The options are the limits. Errors quote no value.
func Parse(text []byte, project string, opts ...codec.Option) (File, error) {
	document, err := decodeYAML(text)
	if err != nil {
		return File{}, err
	}
	top, isMap := asMap(document)
	if !isMap {
		return File{}, &codec.Error{Err: codec.ErrType, Detail: `a stack's settings file is a YAML map, with its settings under "config"`}
	}
	file := File{UsesEnvironments: top["environment"] != nil}
	for _, field := range []struct {
		key  string
		text *string
	}{{"encryptedkey", &file.EncryptedKey}, {"encryptionsalt", &file.Salt}, {"secretsprovider", &file.SecretsProvider}} {
		var isText bool
		if *field.text, isText = top[field.key].(string); !isText && top[field.key] != nil {
			return File{}, &codec.Error{Path: codec.Path{}.Key(field.key), Err: codec.ErrType, Detail: "it is not a string"}
		}
	}
	if file.Config, err = readSettings(top["config"], project, opts); err != nil {
		return File{}, err
	}
	return file, nil
}

func readSettings(section any, project string, opts []codec.Option) (codec.Value, error) {
	settings, isMap := asMap(section)
	if !isMap {
		return codec.Value{}, &codec.Error{Path: codec.Path{}.Key("config"), Err: codec.ErrType, Detail: "it is not a map of settings"}
	}
	for key, setting := range settings {
		switch setting.(type) {
		case nil:
			settings[key] = ""
		case bool, int, int64, uint64, float64:
			text, err := json.Marshal(setting)
			if err != nil {
				return codec.Value{}, &codec.Error{Path: codec.Path{}.Key(key), Err: codec.ErrNumber, Detail: "a setting cannot be NaN or an infinity"}
			}
			settings[key] = string(text)
		default:
			settings[key] = withSealedSecrets(setting)
		}
	}
	all, err := codec.ValueOf(settings, opts...)
	if err != nil {
		return codec.Value{}, err
	}
	values := make(map[string]tree.Node, len(settings))
	for key, value := range all.Entries() {
		values[key] = tree.Node(value)
	}
	return byKey(values, func(key string) string {
		if project != "" && !strings.Contains(key, ":") {
			return project + ":" + key
		}
		return modernKey(key)
	}, opts)
}

// withSealedSecrets turns decoded YAML into what codec.ValueOf takes. As in the engine,
// a secret is a map whose only key is "secure", with a string.
func withSealedSecrets(x any) any {
	switch x := x.(type) {
	case nil:
		return nil
	case int, int64, uint64:
		if _, err := codec.ValueOf(x); err != nil {
			return fmt.Sprint(x)
		}
	case time.Time:
		return x.String() // The engine hands a YAML timestamp on in Go's own format.
	case []any:
		for i, item := range x {
			x[i] = withSealedSecrets(item)
		}
	}
	entries, isMap := asMap(x)
	if !isMap {
		return x
	}
	if ciphertext, isText := entries["secure"].(string); isText && len(entries) == 1 {
		return codec.Value(tree.NewSealedText(ciphertext))
	}
	for key, value := range entries {
		entries[key] = withSealedSecrets(value)
	}
	return entries
}

// asMap takes nothing at all for an empty map.
func asMap(x any) (map[string]any, bool) {
	if x == nil {
		return map[string]any{}, true
	}
	entries, isMap := x.(map[string]any)
	return entries, isMap
}
