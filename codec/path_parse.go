package codec

import (
	"fmt"
	"strconv"
	"strings"
)

// ParsePath reads a property path in either of Pulumi's dialects: a chain of
// .key, [3] and ["quoted key"], with * or [*] as a wildcard. A bare key runs to
// the next dot or bracket, so it may hold hyphens. The empty text is the zero Path.
//
// The dialects disagree only inside quotes, and there the newer one wins: ["*"]
// is a plain key, and a backslash escapes as in Go wherever that is valid.
func ParsePath(text string) (Path, error) { return parsePath(text, unquoteKey) }

// ParseLegacyPath is [ParsePath] with the older dialect winning: ["*"] is a
// wildcard, and \" is the only escape.
func ParseLegacyPath(text string) (Path, error) { return parsePath(text, unquoteLegacyKey) }

// unquoter reads the quoted key that text starts with, and its closing bracket.
type unquoter func(text string) (step Step, rest string, ok bool)

func parsePath(text string, unquote unquoter) (Path, error) {
	var path Path
	for rest := text; rest != ""; {
		at := len(text) - len(rest)
		var step Step
		var problem string
		switch {
		case rest == ".":
			problem = "it ends in a dot"
		case rest[0] == '.':
			rest = rest[1:]
			continue
		case rest[0] == '[':
			step, rest, problem = parseBracket(rest[1:], unquote)
		default:
			end := strings.IndexAny(rest, ".[")
			if end < 0 {
				end = len(rest)
			}
			step, rest = keyOrWildcard(rest[:end]), rest[end:]
		}
		if problem != "" {
			return Path{}, &Error{Err: ErrSyntax, Detail: fmt.Sprintf("not a property path: %s (at byte %d)", problem, at)}
		}
		path = path.with(step)
	}
	return path, nil
}

func keyOrWildcard(key string) Step {
	if key == "*" {
		return Step{Kind: StepWildcard}
	}
	return Step{Key: key}
}

func parseBracket(text string, unquote unquoter) (step Step, rest, problem string) {
	if strings.HasPrefix(text, `"`) {
		step, rest, ok := unquote(text)
		if !ok {
			return step, rest, `a quoted key does not end in "]`
		}
		return step, rest, ""
	}
	inside, rest, closed := strings.Cut(text, "]")
	index, err := strconv.Atoi(inside)
	switch {
	case !closed:
		return step, rest, "a bracket is not closed"
	case inside == "*":
		return Step{Kind: StepWildcard}, rest, ""
	case err != nil:
		return step, rest, `brackets hold an index, * or a key in double quotes`
	}
	return Step{Kind: StepIndex, Index: index}, rest, ""
}

func unquoteKey(text string) (Step, string, bool) {
	if quoted, err := strconv.QuotedPrefix(text); err == nil {
		key, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it.
		if rest, closed := strings.CutPrefix(text[len(quoted):], "]"); closed {
			return Step{Key: key}, rest, true
		}
	}
	return unquoteLegacyKey(text)
}

func unquoteLegacyKey(text string) (Step, string, bool) {
	for i := 1; i < len(text); i++ {
		if text[i] == '"' && text[i-1] != '\\' {
			rest, closed := strings.CutPrefix(text[i+1:], "]")
			return keyOrWildcard(strings.ReplaceAll(text[1:i], `\"`, `"`)), rest, closed
		}
	}
	return Step{}, "", false
}
