package view

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/tool/check"
)

// These types are the parts of SARIF 2.1.0 that code scanning needs.
type (
	sarifLog struct {
		Schema  string `json:"$schema"`
		Version string `json:"version"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID       lint.Rule    `json:"id"`
		Summary  sarifMessage `json:"shortDescription"`
		Cause    sarifMessage `json:"fullDescription"`
		Help     sarifMessage `json:"help"`
		Defaults struct {
			Level string `json:"level"`
		} `json:"defaultConfiguration"`
		Properties struct {
			Tags []string `json:"tags"`
			// SecuritySeverity is a score from 0 to 10. From 7, GitHub calls an alert high.
			SecuritySeverity string `json:"security-severity,omitempty"`
		} `json:"properties"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications"`
	}
	sarifNotification struct {
		Level   string       `json:"level"`
		Message sarifMessage `json:"message"`
	}
	sarifMessage struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID       lint.Rule         `json:"ruleId"`
		Level        string            `json:"level"`
		Message      sarifMessage      `json:"message"`
		Locations    []sarifLocation   `json:"locations"`
		Fingerprints sarifFingerprints `json:"partialFingerprints"`
	}
	// sarifFingerprints has the only key that GitHub reads. If it is missing, GitHub's upload
	// action fills it with a hash of the line, which may hold a secret.
	sarifFingerprints struct {
		Primary string `json:"primaryLocationLineHash"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

var sarifLevels = map[lint.Severity]string{lint.Error: "error", lint.Warning: "warning", lint.Info: "note"}

// SARIF prints the findings for code scanning. version is the command's.
func SARIF(p *render.Printer, report *check.Report, version string) error {
	runs := p.JSONListAfter(sarifLog{sarifSchema, "2.1.0"}, "runs")
	list := runs.ListAfter(sarifRunOf(report, version), "results")
	var at sarifLocation
	file := ""
	for f := range report.Findings() {
		if f.File != file {
			file, at.Physical.Artifact.URI = f.File, uriOf(f.File)
		}
		at.Physical.Region.StartLine = f.Line
		if !list.Add(sarifResult{f.Rule, sarifLevels[f.Severity], plainMessage(sentences(forUsers(f))), []sarifLocation{at}, sarifFingerprints{f.Fingerprint}}) {
			break
		}
	}
	if err := list.End(); err != nil {
		return err
	}
	return runs.End()
}

func sarifRunOf(report *check.Report, version string) (run sarifRun) {
	run.Tool.Driver = sarifDriver{"pvwire", version, []sarifRule{}}
	unlisted := check.Rules()
	for f := range report.Findings() {
		if i := slices.IndexFunc(unlisted, func(d check.Description) bool { return d.Rule == f.Rule }); i >= 0 {
			run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRuleOf(unlisted[i]))
			unlisted = slices.Delete(unlisted, i, i+1)
		}
	}
	var notifications []sarifNotification
	for _, gap := range report.Gaps {
		notifications = append(notifications, sarifNotification{"warning", plainMessage(render.WithFlags(gap.Reason))})
	}
	for _, err := range report.Unread {
		notifications = append(notifications, sarifNotification{"error", plainMessage(render.WithFlags(err.Error()))})
	}
	run.Invocations = []sarifInvocation{{len(report.Unread) == 0, append(notifications, sarifNotification{"note", plainMessage(report.String())})}}
	return run
}

func sarifRuleOf(d check.Description) sarifRule {
	rule := sarifRule{ID: d.Rule, Summary: plainMessage(d.Summary), Cause: plainMessage(d.Cause), Help: plainMessage(d.Cause + " " + d.Cure)}
	rule.Defaults.Level, rule.Properties.Tags = sarifLevels[d.Severity], []string{"correctness"}
	if d.IsLeak {
		rule.Properties.Tags, rule.Properties.SecuritySeverity = []string{"security"}, "7.5"
	}
	return rule
}

// sentences says all of a finding that its rule, file and line do not.
func sentences(f check.Finding) string {
	place := f.Path.String()
	if f.Resource != "" {
		place = strings.TrimPrefix(place+" of "+string(f.Resource), " of ")
	}
	if place != "" {
		place = "At " + place + ": "
	}
	return place + f.Message + ". Cure: " + f.Fix + "."
}

// In a message, braces are placeholders, and [text](target) is a link.
var messageEscapes = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func plainMessage(text string) sarifMessage { return sarifMessage{messageEscapes.Replace(text)} }

// uriOf makes a path relative to the working directory if it lies there, because that is how
// a pull request names its files.
func uriOf(name string) string {
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(name) {
		if relative, err := filepath.Rel(here, name); err == nil && filepath.IsLocal(relative) {
			name = relative
		}
	}
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(name))}
	if filepath.IsAbs(name) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
