package form

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
)

// Subject is what a bag of values belongs to, such as one resource or the stack's config. A
// property that is secret in one bag is secret in all bags of that subject. A resource is known by
// its type and name, because a registration has no URN until it succeeds.
type Subject struct{ Type, Name string }

var (
	// StackConfig is the subject of all stack config.
	StackConfig = Subject{Type: "config"}
	// ProviderSettings is the subject of the settings in a log. It stands for all providers at
	// once, since older engines do not say which one they configure.
	ProviderSettings = Subject{Type: "settings"}
)

// settingsCalls carry a provider's settings, mostly with their marks taken off.
var settingsCalls = []string{"CheckConfig", "CheckConfig2", "DiffConfig", "Configure"}

// SettingName returns a setting's name in a standard spelling, so that aws:config:region and
// aws:region are the same setting.
func SettingName(subject Subject, key string) string {
	if subject == StackConfig {
		return strings.Replace(key, ":config:", ":", 1)
	}
	return key[strings.LastIndex(key, ":")+1:]
}

// SubjectBag is a revealed map of properties or settings, and what it belongs to.
type SubjectBag struct {
	Subject Subject
	Node    inspect.Node
	// HasSettings says that its keys are to be read with [SettingName].
	HasSettings bool
	// IsProviders says that it belongs to a provider resource.
	IsProviders bool
	// SecretKeys are the keys that a pasted resource asks the engine to make secret.
	SecretKeys []string
}

func subjectOf(urn resourceref.URN) Subject { return Subject{string(urn.Type()), urn.Name()} }

func (s Subject) isProvider() bool {
	_, is := resourceref.Type(s.Type).ProviderPackage()
	return is
}

// Subject returns what the record is about: a resource, a function, the providers' settings,
// or only itself.
func (r *Record) Subject() Subject {
	request := inspect.Of(r.Value).Field("request")
	switch {
	case request.Has("tok"):
		return Subject{Type: request.Field("tok").Text()}
	case r.URN != "":
		return r.orSettings(subjectOf(r.URN))
	case request.Has("type"):
		return r.orSettings(Subject{request.Field("type").Text(), request.Field("name").Text()})
	case r.Call != nil:
		return r.orSettings(Subject{Type: r.Call.Method})
	}
	return Subject{inspect.Of(r.Value).Field("type").Text(), strconv.Itoa(r.Index)}
}

// orSettings returns ProviderSettings in a call that is about a provider.
func (r *Record) orSettings(subject Subject) Subject {
	if r.Call != nil && (subject.isProvider() || slices.Contains(settingsCalls, r.Call.Method)) {
		return ProviderSettings
	}
	return subject
}

// appendBag leaves out a value that is no map, or is empty.
func (f *Form) appendBag(bags []SubjectBag, subject Subject, v codec.Value) []SubjectBag {
	n := inspect.Reveal(f.WithMasksSealed(v))
	if n.Tag() != inspect.Map || n.Len() == 0 {
		return bags
	}
	return append(bags, SubjectBag{Subject: subject, Node: n, HasSettings: subject == StackConfig || subject == ProviderSettings, IsProviders: subject.isProvider()})
}

// AppendBags appends the record's bags. Where the form prints masks, those count as marks.
func (r *Record) AppendBags(bags []SubjectBag, f *Form) []SubjectBag {
	own := r.Subject()
	if r.Owner == OfNobody || r.Fields == nil && r.Call == nil {
		return f.appendPastedBags(bags, own, inspect.Reveal(r.Value), 0)
	}
	for _, field := range r.Fields {
		switch {
		case field.Role == Config || field.Role == Settings:
			bags = f.appendBag(bags, StackConfig, field.Value)
		case field.Role == Variables || r.configuresProviders:
			bags = f.appendBag(bags, ProviderSettings, field.Value)
		case field.Role == ID || field.Role == Trigger || !field.Role.IsProperty():
		case field.Resource != r.URN:
			bags = f.appendBag(bags, r.orSettings(subjectOf(field.Resource)), field.Value)
		default:
			bags = f.appendBag(bags, own, field.Value)
		}
	}
	return bags
}

// SecretOutputs returns the outputs that the program has asked the engine to make secret.
func (r *Record) SecretOutputs() []string {
	holder := inspect.Of(r.Value).Field("request")
	if r.hasOptions {
		holder = fieldAt(inspect.Of(r.Value), r.options...)
	}
	return textsOf(holder.Field("additionalSecretOutputs"))
}

// SecretConfigKeys returns the keys of stack config that a call lists as secret.
func (r *Record) SecretConfigKeys() []string {
	entry := inspect.Of(r.Value)
	return append(textsOf(fieldAt(entry, "request", "configSecretKeys")), textsOf(fieldAt(entry, "response", "configSecretKeys"))...)
}

// NamedPaths returns the property paths by which a provider's reply, or a step, names its
// changes and failures.
func (r *Record) NamedPaths() (paths []string) {
	holder := r.Message(Response)
	if r.Call == nil && len(r.options) > 0 {
		// A step has them beside the resource's new state.
		holder = fieldAt(inspect.Of(r.Value), r.options[:len(r.options)-1]...)
	}
	for i, member := range holder.Children() {
		switch holder.Key(i) {
		case "diffs", "replaces", "keys", "diffReasons", "replaceReasons":
			paths = append(paths, textsOf(member)...)
		case "detailedDiff":
			for j := range member.Children() {
				paths = append(paths, member.Key(j))
			}
		case "failures":
			for _, failure := range member.Children() {
				paths = append(paths, failure.Field("property").Text())
			}
		}
	}
	return paths
}

func textsOf(list inspect.Node) (texts []string) {
	for _, item := range list.Children() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Within returns the path of the field in its record's Value.
func (f Field) Within() codec.Path { return f.within }

// Key returns the key under which the field stands.
func (f Field) Key() string {
	if steps := f.within.Steps(); len(steps) > 0 {
		return steps[len(steps)-1].Key
	}
	return ""
}

// AllFields is Fields, also for a record that [Record.IsRepeated].
func (r *Record) AllFields() []Field {
	if !r.IsRepeated() {
		return r.Fields
	}
	full := *r
	full.addCallFields()
	return full.Fields
}

// SkipRepeated is a [Filter] that leaves out each record that [Record.IsRepeated].
func (f *File) SkipRepeated(r *Record) bool {
	log, isLog := f.reader.(*grpcReader)
	return !isLog || !log.survey().isRepeated(r.Index)
}

// HasComments reports whether the form's files may have text that is in no record's Value.
func (f *Form) HasComments() bool { return f.Rewrite != nil && !f.Is(Binary) }
