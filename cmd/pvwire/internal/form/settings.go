package form

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/config"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/secret"
)

// stackSettings is a Pulumi.<stack>.yaml, which package config reads. As a value it is a
// map with the settings under "config".
var stackSettings = Form{
	Name:      "a stack's settings",
	detect:    func(p *probe) bool { return !p.startsLikeJSON() && settingsKey.Match(p.head) },
	newReader: func(f *File, _ *probe) reader { return settingsReader{f} },
	Rewrite:   rewriteSettings,
}

var settingsKey = regexp.MustCompile(`(?m)^(config|encryptionsalt|encryptedkey|secretsprovider|environment):(\s|$)`)

// maxSettings is low because parsed YAML takes about 200 times the memory of its text.
const maxSettings = 4 << 20

type settingsReader struct{ file *File }

func (s settingsReader) split(_ io.Reader, emit func(*Record) error) error {
	whole, err := readWhole(s.file.File, maxSettings)
	if err != nil {
		return err
	}
	return emit(&Record{Owner: OfConfig, Piece: whole, lineOf: func(steps []codec.Step) int { return lineInYAML(whole.Text, steps) }})
}

func (s settingsReader) decode(r *Record) error {
	settings, err := config.Parse(r.Piece.Text, "", codec.MaxSize(16*maxSettings))
	if settings.UsesEnvironments {
		s.file.notice("environments", func() string {
			return s.file.Name + " also takes settings from Pulumi ESC, which were not read; pulumi config --json lists them all"
		})
	}
	r.Value = inspect.NewMap(map[string]inspect.Node{"config": inspect.Of(settings.Config)}).Value()
	return err
}

var settingsPlaces = []place{at("config", Settings)}

func (settingsReader) describe(r *Record) { r.addFields(settingsPlaces) }

func (s settingsReader) secretsProvider() (state.SecretsProvider, error) {
	whole, err := readWhole(s.file.File, maxSettings)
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

func lineInYAML(text []byte, steps []codec.Step) int {
	var document yaml.Node
	if yaml.Unmarshal(text, &document) != nil || len(document.Content) == 0 {
		return 1
	}
	n, line := document.Content[0], document.Content[0].Line
	for _, step := range steps {
		parent := n
		for i, child := range parent.Content {
			if parent.Kind == yaml.SequenceNode && step.Kind == codec.StepIndex && i == step.Index {
				n, line = child, child.Line
			} else if parent.Kind == yaml.MappingNode && step.Kind == codec.StepKey && i%2 == 0 && child.Value == step.Key {
				n, line = parent.Content[i+1], child.Line
			}
		}
		if n == parent {
			break
		}
	}
	return line
}

// rewriteSettings keeps comments and the order of keys, and indents as Pulumi does.
func rewriteSettings(r *Record, edit Editor) ([]byte, error) {
	var document yaml.Node
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := yaml.Unmarshal(r.Piece.Text, &document)
	if err == nil {
		editYAML(&document, nil, edit)
		err = errors.Join(encoder.Encode(&document), encoder.Close())
	}
	if err != nil {
		// The library's errors quote the file.
		return nil, errors.New("the YAML cannot be written again")
	}
	return text.Bytes(), nil
}

func editYAML(n *yaml.Node, keys []string, edit Editor) {
	editComments(n, edit)
	switch {
	case n.Kind != yaml.ScalarNode:
	case slices.Contains(keys, "fn::secret"):
		// An environment that is written out in the file has its secrets under this key.
		setScalar(n, secret.Mask)
	default:
		setScalar(n, edit.Text(keys, n.Value))
	}
	for i, child := range n.Content {
		switch {
		case n.Kind != yaml.MappingNode:
			editYAML(child, keys, edit)
		case i%2 == 0:
			editComments(child, edit)
			value := n.Content[i+1]
			editYAML(value, append(keys, child.Value), edit)
			setScalar(child, edit.Key(child.Value, i/2))
		}
	}
}

func editComments(n *yaml.Node, edit Editor) {
	for _, comment := range []*string{&n.HeadComment, &n.LineComment, &n.FootComment} {
		*comment = edit.Text(nil, *comment)
	}
}

func setScalar(n *yaml.Node, text string) {
	if text != n.Value {
		n.SetString(text)
	}
}
