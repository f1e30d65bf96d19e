package redact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// These members of Pulumi's own messages stay when all text is replaced. Every other member gets a
// stand-in, so a member that Pulumi adds later is safe.
var (
	// wordMembers hold a type, a method or one of a fixed set of words.
	wordMembers = []string{
		"method", "progress", "type", "tok", "op", "steps", "kind", "diffKind", "mode", "changes", "result", "severity", "color",
		"features", "supportedFeatures", "runtime", "level",
	}
	word = regexp.MustCompile(`^[\w:/.$-]*$`)
	// pathMembers hold the keys or paths of properties.
	pathMembers = []string{
		"diffs", "replaces", "stables", "keys", "deletes", "diffReasons", "replaceReasons", "property", "additionalSecretOutputs",
		"ignoreChanges", "replaceOnChanges", "hideDiffs", "configSecretKeys",
	}
	// urnMember matches the members that hold URNs. A message may start with one too.
	urnMember     = regexp.MustCompile(`(?i)(urns?|dependencies)$|^(parent|providers?|aliases|deletedWith|replaceWith|dependsOn|viewOf|nameTable|pulumi\.log\.arg\d)$`)
	timeMembers   = []string{"time", "timestamp", "created", "modified"}
	numberMembers = []string{"version", "sequence", "timestamp", "duration", "durationSeconds", "parallel", "changeSummary", "resourceChanges", "summary", "v"}

	// statusCode starts the text of a gRPC error.
	statusCode = regexp.MustCompile(`^rpc error: code = \w+ desc = `)
)

const zeroTime = "0001-01-01T00:00:00Z"

func isURN(text string) bool {
	if !strings.HasPrefix(text, "urn:pulumi:") {
		return false
	}
	_, err := resourceref.ParseURN(text)
	return err == nil
}

// isURNMember reports whether a member holds URNs. It also looks at the parent's key, because some
// maps of URNs have keys that a user chose.
func (r *redactor) isURNMember(key string) bool {
	keys := r.at.keys()
	return urnMember.MatchString(key) || len(keys) > 1 && urnMember.MatchString(keys[len(keys)-2])
}

func (r *redactor) isProtocolNumber(key string) bool {
	if r.at.role() != "" {
		return false
	}
	keys := r.at.keys()
	return slices.Contains(numberMembers, key) || len(keys) > 1 && slices.Contains(numberMembers, keys[len(keys)-2])
}

// standInFor returns what replaces a string when all text is replaced.
func (r *redactor) standInFor(key, before string) string {
	switch role := r.at.role(); {
	case key == "secretOutputNames" && r.at.around(2).Field("outputs").Has(before),
		key == "configSecretKeys" && r.at.around(2).Field("config").Has(before):
		return r.copies(before)
	case key == "msg" && r.file.Form.Is(form.HasDecisions) && form.IsBareDecision(before):
		return r.copies(before)
	case before == "" && (role == "" || role == form.ID):
		return before
	case role != "":
		return r.standIns.text(before)
	case isURN(before) && r.isURNMember(key):
		// A provider is named by its URN and its ID.
		if cut := strings.LastIndex(before, "::"); (key == "provider" || slices.Contains(r.at.keys(), "providers")) && isURN(before[:cut]) {
			id := before[cut+len("::"):]
			if !sig.IsUnknown(id) {
				id = r.standIns.text(id)
			}
			return r.copies(before[:cut]) + "::" + id
		}
		return r.copies(before)
	case protocolWord.MatchString(before) && slices.Contains(wordMembers, key):
		return before
	case slices.Contains(wordMembers, key) && word.MatchString(before), key == "name", key == "version" && version.MatchString(before):
		return r.copies(before)
	case slices.Contains(pathMembers, key):
		return r.copies(r.path(before))
	case slices.Contains(timeMembers, key):
		return zeroTime
	case key == "errors" && strings.Contains(before, form.LostMessage):
		return form.LostMessage
	case key == "errors":
		return statusCode.FindString(before) + r.standIns.text(before)
	}
	return r.standIns.text(before)
}

// path gives stand-ins to the keys of a property path that lie inside a secret. A provider that
// gets a secret unmarked names those keys when it reports a change.
func (r *redactor) path(text string) string {
	path, err := codec.ParsePath(text)
	steps := path.Steps()
	outside, entersSecret := r.known.SecretFrom(r.at.record.Subject(), steps)
	if err != nil || !entersSecret || outside == len(steps) {
		return text
	}
	for i := outside; i < len(steps); i++ {
		if steps[i].Kind == codec.StepKey {
			steps[i].Key = r.standIns.text(steps[i].Key)
		}
	}
	return codec.PathOf(steps...).String()
}
