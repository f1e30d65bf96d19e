package inputtypes

import (
	"errors"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/secret"
)

// Lower is a string whose unmarshaler normalises it.
type Lower string

// UnmarshalProperty makes the string lower case.
func (l *Lower) UnmarshalProperty(v codec.Value) error {
	var text string
	err := v.Into(&text)
	*l = Lower(strings.ToLower(text))
	return err
}

// Tier is an enum.
type Tier string

// EnumValues lists the tiers.
func (Tier) EnumValues() []Tier { return []Tier{"free", "paid"} }

type (
	// Git is a member of a union.
	Git struct {
		URL    string               `pulumi:"url"             provider:"replaceOnChanges"`
		Branch Lower                `pulumi:"branch,optional"`
		Token  string               `pulumi:"token,optional"  provider:"secret"`
		Key    secret.Value[string] `pulumi:"key,optional"`
		Paths  []string             `pulumi:"paths"           provider:"set"`
	}
	// Image is the other member.
	Image struct {
		Tag  string `pulumi:"tag"`
		Tier *Tier  `pulumi:"tier"`
	}
)

// OneOf is the union as it travels.
type OneOf struct {
	Git   *Git   `pulumi:"git"`
	Image *Image `pulumi:"image"`
}

// Source is the union as a type with marshalers.
type Source struct{ members OneOf }

// MarshalProperty returns a [OneOf].
func (s Source) MarshalProperty() (any, error) { return s.members, nil }

// UnmarshalProperty needs exactly one member.
func (s *Source) UnmarshalProperty(v codec.Value) error {
	if err := v.Into(&s.members); err != nil {
		return err
	}
	if (s.members.Git == nil) == (s.members.Image == nil) {
		return errors.New("give either git or image")
	}
	return nil
}
