package resourceref

import (
	"fmt"
	"strings"
)

// Type is a type token, package:module:Name, such as aws:s3/bucket:Bucket. A
// component's type may have fewer parts; the missing ones are empty.
type Type string

// The types that the engine itself defines.
const (
	// StackType is the root resource, whose outputs are the stack's outputs.
	StackType Type = "pulumi:pulumi:Stack"
	// StackReferenceType reads the outputs of another stack.
	StackReferenceType Type = "pulumi:pulumi:StackReference"
)

// ParseType checks that text has all three parts of a type token.
func ParseType(text string) (Type, error) {
	if strings.Count(text, ":") < 2 {
		return "", fmt.Errorf("%w: a type token is <package>:<module>:<name>", ErrSyntax)
	}
	return Type(text), nil
}

func (t Type) parts() (pkg, module, name string) {
	pkg, rest, _ := strings.Cut(string(t), ":")
	module, name, _ = strings.Cut(rest, ":")
	return pkg, module, name
}

// Package returns the first part.
func (t Type) Package() string {
	pkg, _, _ := t.parts()
	return pkg
}

// Module returns the second part.
func (t Type) Module() string {
	_, module, _ := t.parts()
	return module
}

// Name returns all that follows the module.
func (t Type) Name() string {
	_, _, name := t.parts()
	return name
}

// ProviderPackage returns P for the provider type pulumi:providers:P.
func (t Type) ProviderPackage() (string, bool) {
	if !strings.HasPrefix(string(t), providerPrefix) || t == providerPrefix {
		return "", false
	}
	return t.Name(), true
}
