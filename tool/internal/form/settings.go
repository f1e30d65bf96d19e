package form

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"go.yaml.in/yaml/v3"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/config"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/state"
)

// stackSettings is a Pulumi.<stack>.yaml, which package config reads. As a value it is a
// map with the settings under "config".
var stackSettings = Form{
	Name:   "a stack's settings",
	Traits: HasConfigSecrets,
	detect: func(p *probe) bool {
		return !p.startsLikeJSON() && settingsKey.Match(p.head) || quotedSettingsKey.Match(p.head)
	},
	newReader: func(f *File, _ *probe) reader { return settingsReader{f} },
	Rewrite:   rewriteSettings,
}

// settingsInJSON is a Pulumi.<stack>.json. JSON is YAML, so it has the same reader. A member named
// config is not enough to recognise it, because a stack may have an output of that name.
var settingsInJSON = Form{
	Name:   stackSettings.Name,
	Traits: HasConfigSecrets,
	detect: func(p *probe) bool {
		top := p.documentWith("config", "encryptionsalt", "encryptedkey")
		return hasOnlyKeys(top, settingsKeys...) && (top.Has("encryptionsalt") || top.Has("secretsprovider") || settingsName.MatchString(p.file.Name))
	},
	newReader: stackSettings.newReader,
	Rewrite:   rewriteSettings,
}

var (
	settingsKeys = []string{"config", "encryptionsalt", "encryptedkey", "secretsprovider", "environment"}
	settingsKey  = regexp.MustCompile(`(?m)^["']?(` + strings.Join(settingsKeys, "|") + `)["']?:(\s|$)`)
	// quotedSettingsKey matches YAML that starts as JSON does, with a quoted key over a block or a bare text.
	quotedSettingsKey = regexp.MustCompile(`^\s*"(` + strings.Join(settingsKeys, "|") + `)":[ \t]*(\r?\n\s*[^\s{\[]|[a-z])`)
	settingsName      = regexp.MustCompile(`(^|[/\\])Pulumi\.[^/\\]+\.json$`)
)

// readSettings returns the text of the file. JSON may escape a character as a surrogate pair, which
// YAML refuses, so such escapes are replaced by their characters.
func readSettings(file *File) (pvjson.Piece, error) {
	whole, err := readWhole(file.File, maxSettings)
	if text := jsontext.Value(bytes.Clone(whole.Text)); bytes.Contains(bytes.ToLower(text), []byte(`\ud`)) &&
		text.Indent(jsontext.PreserveRawStrings(false), jsontext.WithIndent("  ")) == nil {
		whole.Text = text
	}
	return whole, err
}

var markdownFence = regexp.MustCompile("(?m)^(```|~~~)")

// maxSettings is low because parsed YAML takes about 200 times the memory of its text.
const maxSettings = 4 << 20

type settingsReader struct{ file *File }

func (s settingsReader) split(_ io.Reader, emit func(*Record) error) error {
	whole, err := readSettings(s.file)
	if err != nil {
		return err
	}
	return emit(&Record{Owner: OfConfig, Piece: whole, findLines: func(wanted *lineTree) {
		if document := new(yaml.Node); yaml.Unmarshal(whole.Text, document) == nil && len(document.Content) > 0 {
			wanted.findInYAML(document.Content[0], document.Content[0].Line)
		}
	}})
}

func (s settingsReader) decode(r *Record) error {
	settings, err := config.Parse(r.Piece.Text, "", codec.MaxSize(16*maxSettings))
	if fence := markdownFence.FindIndex(r.Piece.Text); err != nil && fence != nil {
		return fmt.Errorf("invalid YAML: a Markdown fence at line %d", 1+bytes.Count(r.Piece.Text[:fence[0]], []byte("\n")))
	}
	if settings.UsesEnvironments {
		s.file.notice("environments", func() string {
			return s.file.Name + " also takes settings from Pulumi ESC, which were not read; pulumi config --json lists them all"
		})
	}
	if document := new(yaml.Node); bytes.Contains(r.Piece.Text, []byte(environmentSecret)) && yaml.Unmarshal(r.Piece.Text, document) == nil {
		r.addEnvironmentSecrets(document, false)
	}
	r.Value = inspect.NewMap(map[string]inspect.Node{"config": inspect.Of(settings.Config)}).Value()
	return err
}

// environmentSecret is the key of a secret in an ESC environment that is written out in the file.
const environmentSecret = "fn::secret"

func (r *Record) addEnvironmentSecrets(n *yaml.Node, isSecret bool) {
	if isSecret && n.Kind == yaml.ScalarNode {
		r.SecretConfig = append(r.SecretConfig, codec.String(n.Value).WithSecret())
	}
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode || i%2 == 1 {
			r.addEnvironmentSecrets(child, isSecret || n.Kind == yaml.MappingNode && n.Content[i-1].Value == environmentSecret)
		}
	}
}

var settingsPlaces = []place{at("config", Settings)}

func (settingsReader) describe(r *Record) { r.addFields(settingsPlaces) }

func (s settingsReader) secretsProvider() (state.SecretsProvider, error) {
	whole, err := readSettings(s.file)
	if err != nil {
		return state.SecretsProvider{}, err
	}
	switch settings, err := config.Parse(whole.Text, ""); {
	case settings.Salt != "":
		return state.SecretsProvider{Type: "passphrase", Salt: settings.Salt}, nil
	case settings.SecretsProvider != "" && settings.SecretsProvider != "passphrase":
		return state.SecretsProvider{Type: "cloud", URL: settings.SecretsProvider, EncryptedKey: settings.EncryptedKey}, nil
	default:
		return state.SecretsProvider{}, err
	}
}

// findInYAML takes the line of a node's key, or else its own.
func (t *lineTree) findInYAML(n *yaml.Node, line int) {
	if t == nil {
		return
	}
	t.line = line
	for i, child := range n.Content {
		if n.Kind == yaml.SequenceNode {
			t.below[codec.Step{Kind: codec.StepIndex, Index: i}].findInYAML(child, child.Line)
		} else if i%2 == 0 {
			t.below[codec.Step{Key: child.Value}].findInYAML(n.Content[i+1], child.Line)
		}
	}
}
