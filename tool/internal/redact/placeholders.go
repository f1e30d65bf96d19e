package redact

import (
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
)

// placeholders has, for each language, what its SDK prints in place of an Output's value.
var placeholders = []string{
	" Calling [toString] on an [Output<T>]", " Calling __str__ on an Output[T]", " Calling [ToString] on an [Output<T>]", " (*internal.OutputState=)",
	" Calling 'toString' on an 'Output<T>'",
}

// placeholderIn returns the placeholder that an SDK printed for an Output in a text, if any. It is
// added to the text's stand-in, so that check finds the same fault in the copy.
func placeholderIn(text string) string {
	if !strings.Contains(text, "Output") {
		return ""
	}
	findings := lint.Check(codec.String(text))
	for _, placeholder := range placeholders {
		message := lint.Check(codec.String(placeholder))[0].Message
		if slices.ContainsFunc(findings, func(f lint.Finding) bool { return f.Message == message }) {
			return placeholder
		}
	}
	return ""
}
