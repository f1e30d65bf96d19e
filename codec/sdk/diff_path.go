package sdk

import (
	"strings"

	"github.com/pvwire/pvwire/codec"
)

// parseIgnored reads ignoreChanges as the engine does, which skips what it cannot parse.
func parseIgnored(texts []string) (patterns [][]codec.Step) {
	for _, text := range texts {
		if pattern, err := codec.ParseLegacyPath(text); err == nil && !strings.HasPrefix(text, ".") {
			patterns = append(patterns, pattern.Steps())
		}
	}
	return patterns
}

// canQuote reports whether the legacy dialect can put a key in quotes. Its only escape is \", so a
// backslash at the end would swallow the closing quote.
func canQuote(key string) bool { return !strings.HasSuffix(key, `\`) }

// legacyPath spells a path for the engine. Only its first key may be one that cannot be quoted.
func legacyPath(steps []codec.Step) string {
	var text strings.Builder
	for i, step := range steps {
		modern := codec.PathOf(step).String()
		switch {
		case step.Kind == codec.StepIndex || i == 0 && modern == step.Key:
			text.WriteString(modern)
		case modern == step.Key:
			text.WriteString("." + modern)
		case canQuote(step.Key):
			text.WriteString(`["` + strings.ReplaceAll(step.Key, `"`, `\"`) + `"]`)
		case !strings.ContainsAny(step.Key, ".["):
			text.WriteString(step.Key)
		default:
			// A property has no parent to report. With a space after it the change at least counts.
			text.WriteString(`["` + strings.ReplaceAll(step.Key, `"`, `\"`) + ` "]`)
		}
	}
	return text.String()
}
