package codec

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/pvwire/pvwire/internal/tree"
)

// tag is what a struct field's tags say.
type tag struct {
	key                          string
	present, skip                bool
	optional, required, omitZero bool
	secret, quoted, extra        bool
	// omitEmpty differs from optional only in plain JSON.
	omitEmpty bool
	// replaces and set are the provider options replaceOnChanges and set.
	replaces, set bool
}

// ourTags finds a tag that is meant for us, even where its syntax is broken.
var ourTags = regexp.MustCompile(`(?:^|[\s",;])(pulumi|provider|json)\s*[:=]`)

func parseTag(f reflect.StructField) (tag, error) {
	for _, found := range ourTags.FindAllStringSubmatch(withoutQuotedText(string(f.Tag)), -1) {
		if _, ok := f.Tag.Lookup(found[1]); !ok {
			return tag{}, fmt.Errorf(`its %s tag is not of the form %[1]s:"..."`, found[1])
		}
	}
	text, isPulumi := f.Tag.Lookup("pulumi")
	provider, hasProvider := f.Tag.Lookup("provider")
	present := isPulumi
	if !isPulumi {
		text, present = f.Tag.Lookup("json")
	}
	switch {
	case hasProvider && !isPulumi:
		return tag{}, errors.New("it has a provider tag but no pulumi tag")
	case !present:
		return tag{}, new(tag).checkSpelling(f)
	case text == "-":
		return tag{present: true, skip: true}, nil
	}
	key, options, _ := strings.Cut(text, ",")
	// Pulumi's Go SDK collects the unclaimed outputs in a field tagged pulumi:"".
	t := tag{key: key, present: true, extra: isPulumi && text == ""}
	if key == "" && !isPulumi {
		t.key = f.Name
	}
	if err := t.parseOptions(options); err != nil {
		return t, err
	}
	t.parseProviderOptions(provider)
	if t.skip = t.skip || isPulumi && key == "-"; t.skip {
		return t, nil
	}
	return t, cmp.Or(t.check(), t.checkSpelling(f))
}

var quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

func withoutQuotedText(tag string) string { return quotedText.ReplaceAllString(tag, `""`) }

func (t *tag) parseOptions(options string) error {
	for option := range strings.SplitSeq(options, ",") {
		switch option {
		case "":
		case "optional":
			t.optional = true
		case "omitempty":
			t.optional, t.omitEmpty = true, true
		case "omitzero":
			t.optional, t.omitZero = true, true
		case "required":
			t.required = true
		case "secret":
			t.secret = true
		case "string":
			t.quoted = true
		case "extra":
			t.extra = true
		case "skip":
			t.skip = true
		default:
			return fmt.Errorf("its tag has the unknown option %q", option)
		}
	}
	return nil
}

// parseProviderOptions ignores unfamiliar options, as the provider framework does. It accepts secret
// in any case, and with spaces around it.
func (t *tag) parseProviderOptions(options string) {
	for option := range strings.SplitSeq(options, ",") {
		t.secret = t.secret || strings.EqualFold(strings.TrimSpace(option), "secret")
		t.replaces = t.replaces || option == "replaceOnChanges"
		t.set = t.set || option == "set"
	}
}

func (t *tag) check() error {
	switch {
	case t.optional && t.required:
		return errors.New("it is both optional and required")
	case t.extra && (t.required || t.secret || t.quoted):
		return errors.New("the option extra does not go with required, secret or string")
	case t.key == "" && !t.extra:
		return errors.New("its pulumi tag has no name")
	case tree.KeyProblem(t.key) != "":
		return errors.New("its name is the signature key, or not UTF-8; " + adaptCure)
	}
	return nil
}
