package lint

import (
	"regexp"
	"strings"

	"github.com/pvwire/pvwire/codec/inspect"
)

// absolute matches the start of an absolute path on Unix or Windows, whichever system reads it.
var absolute = regexp.MustCompile(`^(/|\\\\|[A-Za-z]:[\\/]|file:///)`)

func absolutePath(c *checker, data inspect.Node) {
	if absolute.MatchString(data.Field("path").Text()) || absolute.MatchString(data.Field("uri").Text()) {
		c.report(AbsolutePath, Info, "this asset or archive has an absolute path, which another machine will not have",
			"give the path relative to the project's folder")
	}
	for _, member := range data.Field("assets").Children() {
		absolutePath(c, member)
	}
}

// temporaryAsset finds the file into which a bridged provider copies an asset. A refresh may
// store that file's path in place of the asset.
func temporaryAsset(c *checker, data inspect.Node) {
	const name, hashLength = "pulumi-asset-", 64
	if text := data.Text(); len(text) > len(name)+hashLength && strings.HasSuffix(text[:len(text)-hashLength], name) && absolute.MatchString(text) {
		c.report(AbsolutePath, Info, "this is the absolute path of a provider's temporary copy of an asset, which another machine will not have",
			"run `pulumi up`, so that the asset is stored again in place of the path")
	}
}
