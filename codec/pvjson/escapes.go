package pvjson

import (
	"fmt"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/internal/jsontree"
	"github.com/pvwire/pvwire/codec/internal/visit"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// The state form writes a secret's contents as JSON inside a JSON string, so every
// level of secret doubles the quotes and backslashes within it. They may take
// escapeAllowance bytes, and escapesPerByte more for each byte of the value.
const (
	escapeAllowance = 32 << 20
	escapesPerByte  = 16
)

// checkEscapes refuses a value whose state form would grow out of bounds, before any
// of it is written.
func checkEscapes(n tree.Node, s *settings.Settings) error {
	limit := min(escapeAllowance+escapesPerByte*n.Size(), 2*uint64(s.MaxSize))
	counter := escapeCounter{limit: limit}
	counter.count(n, 0)
	if counter.tooDeep != nil {
		return counter.tooDeep
	}
	return counter.tooLarge
}

type escapeCounter struct {
	cursor            visit.Cursor
	total, limit      uint64
	tooDeep, tooLarge error
}

func (c *escapeCounter) count(n tree.Node, secrets int) {
	switch tag := n.Tag(); {
	case c.tooDeep != nil, secrets == 0 && !n.Has(tree.HasOpenSecret):
	case tag == tree.Secret && secrets == jsontree.MaxSecretNesting:
		c.tooDeep = c.cursor.Error(codec.ErrTooDeep, fmt.Sprintf("secrets are nested more than %d deep", secrets))
	case tag == tree.String || tag == tree.Unknown:
		c.countString(n.Raw(), secrets)
	case tag >= tree.List:
		for i := range n.Len() {
			c.cursor.Enter(n, i, false)
			c.countChild(n, i, secrets)
			c.cursor.Leave()
		}
	}
}

func (c *escapeCounter) countChild(n tree.Node, i, secrets int) {
	if n.Tag() != tree.List {
		key := n.Entries()[i].Key()
		c.countString(key, secrets)
		if n.Tag() == tree.Secret && key == "value" {
			secrets++
		}
	}
	c.count(n.Child(i), secrets)
}

func (c *escapeCounter) countString(text string, secrets int) {
	if secrets == 0 || c.tooLarge != nil {
		return
	}
	// The string's own quotes count too.
	escapes := uint64(2)
	for _, b := range []byte(text) {
		if b == '"' || b == '\\' {
			escapes += 2
		} else if b < ' ' {
			escapes++
		}
	}
	if c.total += min(escapes, c.limit) << min(secrets, 30); c.total > c.limit {
		c.tooLarge = c.cursor.Error(codec.ErrTooLarge,
			"each level of nested secrets doubles their escapes, which makes the text too large; sdk.Portable merges the levels")
	}
}
