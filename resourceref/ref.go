package resourceref

import (
	"fmt"
	"strings"

	"github.com/pvwire/pvwire/sig"
)

// Ref is a reference to a resource. It is in one of three states: a component
// (no ID), a custom resource with an ID, or a custom resource whose ID is not
// known yet.
type Ref struct {
	URN URN
	// ID is empty for a component, and while IDUnknown is set.
	ID string
	// IDUnknown marks a custom resource that a preview has not created.
	IDUnknown bool
	// PackageVersion is the version of the resource's package, if stated.
	PackageVersion string
	// Name and Type repeat parts of the URN. Only Pulumi's Go codecs send them.
	Name string
	Type Type
}

// IsComponent reports whether the resource has no ID, known or unknown.
func (r Ref) IsComponent() bool { return r.ID == "" && !r.IDUnknown }

// ParseProvider reads a provider reference, <provider URN>::<id>, which is how
// requests and state files name a resource's provider.
func ParseProvider(text string) (Ref, error) {
	cut := strings.LastIndex(text, urnSeparator)
	urn := URN(text[:max(cut, 0)])
	if _, ok := urn.Type().ProviderPackage(); !ok {
		return Ref{}, fmt.Errorf("%w: a provider reference is <URN of a %s type>::<id>", ErrSyntax, providerPrefix)
	}
	id := text[cut+len(urnSeparator):]
	if id == "" || id == sig.Unknown {
		return Ref{URN: urn, IDUnknown: true}, nil
	}
	return Ref{URN: urn, ID: id}, nil
}

// FormatProvider is the reverse of [ParseProvider]. It is an error if r is not
// a provider, or its ID would not read back.
func FormatProvider(r Ref) (string, error) {
	text := string(r.URN) + urnSeparator + r.ID
	if r.IDUnknown {
		text += sig.Unknown
	}
	if back, err := ParseProvider(text); err != nil || back != (Ref{URN: r.URN, ID: r.ID, IDUnknown: r.IDUnknown}) {
		return "", fmt.Errorf(`%w: a provider reference needs a provider's URN, and an ID without "::"`, ErrSyntax)
	}
	return text, nil
}
