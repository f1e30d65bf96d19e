package form

import (
	"io"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// configList is what pulumi config --json prints. Each setting says whether it is secret,
// and a secret one has its value only with --show-secrets.
var configList = Form{
	Name:      "a list of config",
	Traits:    SpellsRPC,
	Spelling:  pvjson.Either,
	detect:    func(p *probe) bool { return isConfigList(p.document()) },
	newReader: func(*File, *probe) reader { return configListReader{} },
}

type configListReader struct{}

func (configListReader) split(text io.Reader, emit func(*Record) error) error {
	return splitDocument(text, OfConfig, emit)
}

func (configListReader) describe(r *Record) {
	r.Value = r.markConfigList(inspect.Of(r.Value)).Value()
	r.addWhole(Settings)
}

func isConfigList(n inspect.Node) bool {
	for _, setting := range n.Children() {
		if !isListedSetting(setting) {
			return false
		}
	}
	return hasConfigKeys(n)
}

func isListedSetting(n inspect.Node) bool {
	return n.Tag() == inspect.Map && n.Field("secret").Tag() == inspect.Bool
}

func (r *Record) markConfigList(list inspect.Node) inspect.Node {
	return rewriteMap(list, func(_ string, setting inspect.Node) inspect.Node { return r.markSetting(setting) })
}

func (r *Record) markSetting(setting inspect.Node) inspect.Node {
	if isSecret, _ := setting.Field("secret").Value().AsBool(); !isSecret {
		return setting
	}
	r.SecretConfig = append(r.SecretConfig, setting.Field("value").Value().WithSecret(), setting.Field("objectValue").Value().WithSecret())
	return markKeys(setting, func(key string) bool { return key != "secret" })
}
