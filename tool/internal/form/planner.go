package form

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
)

// Decision is what the engine's planner says that it will do with a resource, in a log of the CLI.
type Decision struct {
	URN resourceref.URN
	// Step is "create", "same", "update", "replace", "delete", "delete-replaced" or "refresh".
	Step string
	// Why is what the planner adds, such as "due to replacement".
	Why string
	// OldInputs and Inputs are null where the log lacks them. pulumi -v has them only as text.
	OldInputs, Inputs codec.Value
	// ReplaceKeys are the properties that force a replacement.
	ReplaceKeys []string

	// oldKey and newKey are the members that have the inputs.
	oldKey, newKey string
}

var (
	// decisionMessage matches the planner's message, as a format or with its arguments filled in.
	decisionMessage = regexp.MustCompile(`(?s)^Planner decided (not to update|to [a-z-]+)(?: replaced resource)? '(%v|urn:pulumi:.*?)'( [^(]*)?(?:$|\((?:same\) \()?(.*)\)$)`)
	decisionSteps   = map[string]string{
		"to create": "create", "to re-create": "replace", "not to update": "same", "to update": "update",
		"to replace": "replace", "to delete": "delete", "to refresh": "refresh",
	}
	decisionArgument = regexp.MustCompile(`(oldprops|inputs|replaceKeys)=(%v|<value\d+>|\[[^\]]*\]$)`)
	// bareDecision matches a message that has no text of the user's but a URN and names of properties.
	bareDecision = regexp.MustCompile(`^Planner decided [a-z -]+'(%v|urn:pulumi:[^']*)'[a-z ]*(\(same\) )?(\((\w+=(%v|<value\d+>|\[[\w .-]*\]) ?)+\))?$`)
)

// IsBareDecision reports whether a message is a decision that holds no value.
func IsBareDecision(message string) bool { return bareDecision.MatchString(message) }

// Decision returns the planner's decision that the record has, if any.
func (r *Record) Decision() (d Decision, ok bool) {
	entry := inspect.Of(r.Value)
	message := entry.Field("msg").Text()
	if !strings.HasPrefix(message, "Planner decided ") {
		return d, false
	}
	parts := decisionMessage.FindStringSubmatch(message)
	if parts == nil || decisionSteps[parts[1]] == "" {
		return d, false
	}
	// memberFor returns the key of the member that a placeholder stands for.
	arguments := 0
	memberFor := func(placeholder string) string {
		if placeholder != "%v" {
			return strings.Trim(placeholder, "<>")
		}
		arguments++
		return "pulumi.log.arg" + strconv.Itoa(arguments-1)
	}
	urn, why := parts[2], strings.TrimSpace(parts[3])
	if urn == "%v" {
		urn = entry.Field(memberFor(urn)).Text()
	}
	if before, after, has := strings.Cut(why, "%v"); has {
		why = before + entry.Field(memberFor("%v")).Text() + after
	}
	d = Decision{URN: resourceref.URN(strings.Clone(urn)), Step: decisionSteps[parts[1]], Why: strings.TrimPrefix(why, "after diff")}
	if why == "due to replacement" || strings.HasPrefix(why, "due to dependence") {
		d.Step = "delete-replaced"
	}
	for _, argument := range decisionArgument.FindAllStringSubmatch(parts[4], -1) {
		switch key := memberFor(argument[2]); argument[1] {
		case "oldprops":
			d.oldKey, d.OldInputs = key, mapAt(entry, key)
		case "inputs":
			d.newKey, d.Inputs = key, mapAt(entry, key)
		default:
			if d.ReplaceKeys = textsOf(entry.Field(key)); d.ReplaceKeys == nil {
				listed := cmp.Or(entry.Field(key).Text(), strings.TrimPrefix(argument[2], "%v"))
				d.ReplaceKeys = append(d.ReplaceKeys, strings.Fields(strings.Trim(listed, "[]"))...)
			}
		}
	}
	return d, d.URN != ""
}

func mapAt(entry inspect.Node, key string) (v codec.Value) {
	if member := entry.Field(key); member.Tag() == inspect.Map {
		return member.Value()
	}
	return v
}

var failedStep = regexp.MustCompile(`(?s)^(?:StepExecutor worker\(-?\d+\): )?step ([a-z-]+) on (urn:pulumi:.*?) failed with an error: (.*)`)

// FailedStep returns what a log of the CLI says of a step that failed. The URN is empty for any other record.
func (r *Record) FailedStep() (urn resourceref.URN, step, failure string) {
	entry := inspect.Of(r.Value)
	if message := entry.Field("msg").Text(); strings.HasPrefix(message, "StepExecutor") {
		if parts := failedStep.FindStringSubmatch(strings.Clone(cmp.Or(entry.Field("pulumi.log.arg1").Text(), message))); parts != nil {
			return resourceref.URN(parts[2]), parts[1], parts[3]
		}
	}
	return "", "", ""
}

// StartsRun reports whether the record of a CLI's log starts a preview or an update, and which.
func (r *Record) StartsRun() (isPreview, starts bool) {
	entry := inspect.Of(r.Value)
	rest, starts := strings.CutPrefix(entry.Field("msg").Text(), "*** Starting Update(preview=")
	isPreview, _ = entry.Field("pulumi.log.arg0").Value().AsBool()
	return isPreview || strings.HasPrefix(rest, "true"), starts
}
