// Package resourceref holds the names of Pulumi resources (URNs and type
// tokens), references to resources, and a [Registry] that rebuilds a reference
// into the caller's own type.
package resourceref

import (
	"errors"
	"fmt"
	"strings"
)

// ErrSyntax is the cause of every error about the form of a URN, type token,
// provider reference or version. Such errors never quote the text.
var ErrSyntax = errors.New("invalid syntax")

const (
	urnPrefix      = "urn:pulumi:"
	urnSeparator   = "::"
	typeSeparator  = "$"
	providerPrefix = "pulumi:providers:"
)

// URN names a resource: urn:pulumi:<stack>::<project>::<qualified type>::<name>.
// The wire does not check URNs, so any text can be one. The accessors of an
// invalid URN return nothing.
type URN string

// NewURN returns the URN of a resource. parent is empty, or the root stack,
// for a resource at the top. It is an error if a part would not read back.
func NewURN(stack, project string, parent URN, typ Type, name string) (URN, error) {
	qualified := string(typ)
	if parent != "" && parent.parts()[2] != string(StackType) {
		if _, err := ParseURN(string(parent)); err != nil {
			return "", fmt.Errorf("parent: %w", err)
		}
		qualified = parent.parts()[2] + typeSeparator + qualified
	}
	parts := [4]string{stack, project, qualified, name}
	urn := URN(urnPrefix + strings.Join(parts[:], urnSeparator))
	if urn.parts() != parts || urn.Type() != typ {
		return "", fmt.Errorf(`%w: only the name in a URN may hold "::" or end in ":", and a type cannot hold "$"`, ErrSyntax)
	}
	return urn, nil
}

// ParseURN checks that text is a URN. As in the engine, any part may be empty.
func ParseURN(text string) (URN, error) {
	if rest, ok := strings.CutPrefix(text, urnPrefix); !ok || strings.Count(rest, urnSeparator) < 3 {
		return "", fmt.Errorf("%w: a URN is %s<stack>::<project>::<type>::<name>", ErrSyntax, urnPrefix)
	}
	return URN(text), nil
}

func (u URN) parts() (parts [4]string) {
	rest, ok := strings.CutPrefix(string(u), urnPrefix)
	for i := 0; ok && i < 3; i++ {
		parts[i], rest, ok = strings.Cut(rest, urnSeparator)
	}
	if !ok {
		return [4]string{}
	}
	parts[3] = rest
	return parts
}

// Stack returns the stack's name.
func (u URN) Stack() string { return u.parts()[0] }

// Project returns the project's name.
func (u URN) Project() string { return u.parts()[1] }

// Type returns the resource's own type.
func (u URN) Type() Type {
	qualified := u.parts()[2]
	return Type(qualified[strings.LastIndex(qualified, typeSeparator)+1:])
}

// ParentTypes returns the types of the resource's ancestors, outermost first.
// The root stack is not among them.
func (u URN) ParentTypes() []Type {
	var types []Type
	for t := range strings.SplitSeq(u.parts()[2], typeSeparator) {
		types = append(types, Type(t))
	}
	return types[:len(types)-1]
}

// Name returns the resource's name, which may hold "::".
func (u URN) Name() string { return u.parts()[3] }
