package form

import (
	"bytes"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/secret"
)

// markListed marks the values that a record calls secret by listing their names, as
// configSecretKeys and secretOutputNames do. Such a list may have been pasted anywhere, so this
// looks at any depth, in every form.
func (r *Record) markListed() {
	if bytes.Contains(r.Piece.Text, []byte("SecretKeys")) || bytes.Contains(r.Piece.Text, []byte("OutputNames")) {
		r.Value = r.withListedMarked(inspect.Of(r.Value)).Value()
	}
}

func (r *Record) withListedMarked(n inspect.Node) inspect.Node {
	if !n.Tag().IsPlainContainer() {
		return n
	}
	n = n.Rewrite(func(_ int, child inspect.Node) inspect.Node { return r.withListedMarked(child) })
	if names, isListed := stackref.SecretNames(n.Value()); isListed {
		n = markIn(n, "outputs", func(name string) bool { return names[name] })
	}
	if keys := secretConfigKeys(n); len(keys) > 0 {
		for key := range keys {
			r.SecretConfig = append(r.SecretConfig, fieldAt(n, "config", key).Value().WithSecret())
		}
		n = markIn(n, "config", func(key string) bool { return keys[key] })
	}
	return n
}

func secretConfigKeys(message inspect.Node) (keys map[string]bool) {
	for _, key := range message.Field("configSecretKeys").Children() {
		if keys == nil {
			keys = map[string]bool{}
		}
		keys[key.Text()] = true
	}
	return keys
}

// markIn marks the secret keys of the map at n[field].
func markIn(n inspect.Node, field string, isSecret func(key string) bool) inspect.Node {
	return rewriteMap(n, func(key string, bag inspect.Node) inspect.Node {
		if key != field {
			return bag
		}
		return markKeys(bag, isSecret)
	})
}

// markKeys leaves alone a value that already has its secrets marked, or masked.
func markKeys(bag inspect.Node, isSecret func(key string) bool) inspect.Node {
	return rewriteMap(bag, func(key string, value inspect.Node) inspect.Node {
		if !isSecret(key) || value.Value().ContainsSecret() || holdsMaskText(value) {
			return value
		}
		return inspect.Of(value.Value().WithSecret())
	})
}

// rewriteMap rewrites the values of a plain map, and leaves any other node as it is.
func rewriteMap(n inspect.Node, f func(key string, value inspect.Node) inspect.Node) inspect.Node {
	if n.Tag() != inspect.Map {
		return n
	}
	return n.Rewrite(func(i int, value inspect.Node) inspect.Node { return f(n.Key(i), value) })
}

func holdsMaskText(n inspect.Node) bool {
	for _, child := range n.Children() {
		if holdsMaskText(child) {
			return true
		}
	}
	return n.Text() == secret.Mask
}
