package form

import (
	"io"
	"strings"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// configList is what pulumi config --json prints. Each setting says whether it is secret,
// and a secret one has its value only with --show-secrets.
var configList = Form{
	Name:     "a list of config",
	Traits:   SpellsRPC,
	Spelling: pvjson.Either,
	detect: func(p *probe) bool {
		top := p.document()
		for i, setting := range top.Children() {
			if !strings.Contains(top.Key(i), ":") || setting.Tag() != inspect.Map || setting.Field("secret").Tag() != inspect.Bool {
				return false
			}
		}
		return top.Tag() == inspect.Map && top.Len() > 0
	},
	newReader: func(*File, *probe) reader { return configListReader{} },
}

type configListReader struct{}

func (configListReader) split(text io.Reader, emit func(*Record) error) error {
	return splitDocument(text, OfConfig, emit)
}

func (configListReader) describe(r *Record) {
	r.Value = rewriteMap(inspect.Of(r.Value), func(_ string, setting inspect.Node) inspect.Node {
		if isSecret, _ := setting.Field("secret").Value().AsBool(); !isSecret {
			return setting
		}
		r.SecretConfig = append(r.SecretConfig, setting.Field("value").Value().WithSecret(), setting.Field("objectValue").Value().WithSecret())
		return markKeys(setting, func(key string) bool { return key != "secret" })
	}).Value()
	r.addWhole(Settings)
}
