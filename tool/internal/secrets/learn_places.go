package secrets

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// learnPlaces notes where a record has secrets, and which of its plain values stand in such
// places. A mark that comes only later in the file is applied by [Finder.revisit].
func (f *File) learnPlaces(r *form.Record) {
	places := &f.finder.Known.places
	bags := f.bagsOf(r)
	for _, bag := range bags {
		subject := placeOf(bag.Subject)
		if !bag.HasSettings {
			places.mark(subject, subject, bag.Node)
			f.finder.Known.learnListed("", bag.Node, false)
			for _, key := range bag.SecretKeys {
				places.markKey(subject, key)
			}
			continue
		}
		// Settings lose their marks as a whole, because an object travels as JSON text.
		for i, setting := range bag.Node.Children() {
			if setting.Value().ContainsSecret() || copies.HoldsEnvelope(setting.Text()) || holdsSecureValue(setting) {
				places.markSetting(bag.Subject, bag.Node.Key(i))
			}
		}
	}
	if f.Schemas != nil {
		f.learnFromSchemas(r)
	}
	for _, key := range r.SecretConfigKeys() {
		places.markSetting(form.StackConfig, key)
	}
	for _, key := range r.SecretOutputs() {
		places.markKey(placeOf(r.Subject()), key)
	}
	for i, bag := range bags {
		if i == 0 || bag.Subject != bags[i-1].Subject {
			places.visits = append(places.visits, visit{placeOf(bag.Subject), int32(f.number), int32(r.Index)})
		}
	}
	f.learnBare(r, bags)
}

// markSetting also marks the provider's setting that a key of stack config may become.
func (p *places) markSetting(subject form.Subject, key string) {
	p.markKey(placeOf(subject), form.SettingName(subject, key))
	if subject == form.StackConfig {
		p.markKey(placeOf(form.ProviderSettings), form.SettingName(form.ProviderSettings, key))
	}
}

func holdsSecureValue(n inspect.Node) bool {
	for _, child := range n.Children() {
		if holdsSecureValue(child) {
			return true
		}
	}
	return IsSecureValue(n)
}

func (f *File) bagsOf(r *form.Record) []form.SubjectBag {
	f.bags = r.AppendBags(f.bags[:0], f.Form)
	return f.bags
}

func (f *File) learnBare(r *form.Record, bags []form.SubjectBag) {
	known, learn := &f.finder.Known, f.finder.Known.Texts.Learner(f.number, r.Index).MaskOnly()
	bare := func(key string, n inspect.Node) { known.learnBare(key, n, SamePlace, learn) }
	f.hasCredentials = false
	for _, bag := range bags {
		subject := placeOf(bag.Subject)
		scope := InResource
		if bag.IsProviders || bag.HasSettings {
			scope = InSettings
		}
		f.learnCredentials("", bag.Node.Value(), scope, learn)
		if !bag.HasSettings {
			known.places.eachMarked(subject, "", bag.Node, bare)
			continue
		}
		for i, setting := range bag.Node.Children() {
			// A setting that has marks of its own says exactly what is secret in it.
			if key := bag.Node.Key(i); !setting.Value().ContainsSecret() && !holdsSecureValue(setting) && !strings.Contains(setting.Text(), maskInJSON) {
				known.places.eachMarked(subject.key(form.SettingName(bag.Subject, key)), key, setting, bare)
			}
		}
	}
	for _, field := range r.Fields {
		switch n := inspect.Reveal(field.Value); field.Role {
		case form.Encoded:
			known.learnBare(field.Key(), n, Message, func(copies.Part) {})
		case form.Environment:
			known.learnEnvironment(field.Key(), n, learn)
		case form.Prose, form.ID, form.Trigger, form.Other:
			f.learnCredentials(field.Key(), field.Value, InText, learn)
		}
	}
	if r.Call != nil && r.Call.Errors != nil {
		f.learnCredentials("errors", inspect.Of(r.Value).Field("errors").Value(), InText, learn)
	}
	// A plugin's request may have been pasted by itself.
	if message := inspect.Reveal(r.Value); r.Owner == form.OfNobody && message.Has("pwd") {
		known.learnEnvironment("env", message.Field("env"), learn)
	}
	for _, path := range r.NamedPaths() {
		known.learnPath(r.Subject(), path)
	}
}

// learnCredentials takes the key that the value stands under.
func (f *File) learnCredentials(key string, v codec.Value, scope Scope, learn copies.Learner) {
	EachCredential(v, codec.Path{}, scope, func(g Guess, _ func() codec.Path) {
		g.Key, f.hasCredentials = cmp.Or(g.Key, key), true
		f.finder.Known.learnCredential(g, learn)
	})
}

// learnCredential hides the credentials inside a text where they stand. One that is too short
// to be recognised takes the whole text with it.
func (k *Known) learnCredential(g Guess, learn copies.Learner) {
	isWhole := g.Inside == nil
	for _, text := range g.Inside {
		learn.Password(text)
		isWhole = isWhole || !copies.IsCopyable(text)
	}
	if !isWhole || k.Bare(g.Key, g.Node) != NoReason {
		return
	}
	if k.bare.add(g.Key, g.Node, Credential); g.Inside == nil {
		learn.Value(tree.Node(g.Node.Value()))
	}
}

// learnListed notes the secret items of a list that are too short to search for, or are no strings.
// Their index is no help, because a provider may change a list's order. So any equal item under the
// same key is hidden.
func (k *Known) learnListed(key string, n inspect.Node, inList bool) {
	inList = inList || n.Tag() == inspect.List
	for i, child := range n.Children() {
		switch data := child.Data(); {
		case !child.HoldsOpenSecret():
		case !child.IsSecret():
			k.learnListed(KeyOf(n, i, key), data, inList)
		case inList && len(data.Text()) < copies.MinLength && !data.HoldsSealed():
			k.bare.add(KeyOf(n, i, key), inspect.Of(data.Value().Reveal()), SamePlace)
		}
	}
}

// learnPath notes a property path that leads into a secret. Such a path reveals the secret's keys.
func (k *Known) learnPath(subject form.Subject, text string) {
	path, err := codec.ParsePath(text)
	steps := path.Steps()
	outside, entersSecret := k.SecretFrom(subject, steps)
	if err != nil || !entersSecret || !slices.ContainsFunc(steps[outside:], func(s codec.Step) bool { return s.Kind == codec.StepKey }) {
		return
	}
	k.quotes().paths[strings.Clone(text)] = codec.PathOf(steps[:outside]...).Key(secret.Mask).String()
}

const maskInJSON = `"[secret]"`

// learnBare notes the plain parts of a value that stands in a secret place.
func (k *Known) learnBare(key string, n inspect.Node, why Reason, learn copies.Learner) {
	switch data := n.Data(); {
	case n.IsSecret():
	case n.Value().ContainsSecret():
		for i, child := range data.Children() {
			k.learnBare(KeyOf(data, i, key), child, why, learn)
		}
	case k.Bare(key, data) != why:
		k.bare.add(key, data, why)
		learn.Value(tree.Node(data.Value()))
	}
}

var (
	variableName   = regexp.MustCompile(`^[A-Za-z_][\w().-]*$`)
	secretVariable = regexp.MustCompile(`(?i)pass|secret|token|key|cred|auth|(^|_)(pw|pat|pin)($|_)|_pwd`)
)

// learnEnvironment hides every variable where it stands. Only values that may be credentials are
// also searched for elsewhere. The others are paths and names, which stand all over a log.
func (k *Known) learnEnvironment(key string, list inspect.Node, learn copies.Learner) {
	var config, secretKeys inspect.Node
	for i, variable := range list.Children() {
		if text, is := strings.CutPrefix(variable.Text(), "PULUMI_CONFIG="); is {
			config = decodeText(text)
		} else if text, is := strings.CutPrefix(variable.Text(), "PULUMI_CONFIG_SECRET_KEYS="); is {
			secretKeys = decodeText(text)
		}
		if k.Bare(KeyOf(list, i, key), variable) == Variable || variable.Value().ContainsSecret() {
			continue
		}
		k.bare.add(KeyOf(list, i, key), variable, Variable)
		switch name, value, _ := strings.Cut(variable.Text(), "="); {
		case copies.IsFilePath(value), strings.HasPrefix(name, "PULUMI_CONFIG") && name != "PULUMI_CONFIG_PASSPHRASE":
		case secretVariable.MatchString(name), copies.LooksRandom(value) && !strings.Contains(value, "://"):
			learn.Text(value)
		default:
			learn.PasswordsIn(value)
		}
	}
	for _, secretKey := range secretKeys.Children() {
		learn.Value(tree.Node(config.Field(secretKey.Text()).Value()))
	}
}

// revisit applies marks to the records that were read before those were known.
func (f *Finder) revisit() error {
	for number, stale := range f.Known.places.takeStale() {
		file, left := f.files[number], len(stale)
		for r, err := range file.Records(func(r *form.Record) bool { return stale[r.Index] }) {
			if err != nil {
				return err
			}
			file.learnBare(r, file.bagsOf(r))
			if left--; left == 0 {
				break
			}
		}
	}
	return nil
}
