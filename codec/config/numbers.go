package config

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pvwire/pvwire/codec"
)

// MisreadNumbers returns the paths of the settings in a Pulumi.<stack>.yaml that need quotes.
// The engine reads them as numbers, and so loses what makes them an ID or a version: 0123
// becomes 83, and 1.10 becomes 1.1. A number that was probably meant as one, such as 0.50 or
// 0x1F, is not listed. The paths are those of [File.Config], for an empty project.
func MisreadNumbers(text []byte) (paths []codec.Path, err error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, syntaxError(text, err)
	}
	for _, top := range document.Content {
		for i := 1; top.Kind == yaml.MappingNode && i < len(top.Content); i += 2 {
			if top.Content[i-1].Value == "config" {
				paths = appendMisread(paths, top.Content[i], codec.Path{}, "")
			}
		}
	}
	return paths, nil
}

var (
	// misread matches a leading zero, a plus sign as in a phone number, a minor version that
	// ends in 0, more digits than an integer has room for, and a commit's hash such as 1234e56.
	misread = regexp.MustCompile(`^(-?0\d+|\+\d+|[1-9]\d*\.[1-9]\d*0|\d{21,}|\d{3,}e\d+)$`)
	// misreadVersion matches what is misread only if it is a version.
	misreadVersion = regexp.MustCompile(`^\d+\.\d*0$`)
)

// appendMisread does not follow an alias, whose value is written elsewhere.
func appendMisread(paths []codec.Path, n *yaml.Node, path codec.Path, key string) []codec.Path {
	if n.Kind == yaml.ScalarNode && n.Style == 0 && (n.ShortTag() == "!!int" || n.ShortTag() == "!!float") &&
		(misread.MatchString(n.Value) || misreadVersion.MatchString(n.Value) && strings.Contains(strings.ToLower(key), "version")) {
		return append(paths, path)
	}
	for i, child := range n.Content {
		switch {
		case n.Kind == yaml.SequenceNode:
			paths = appendMisread(paths, child, path.Index(i), key)
		case i%2 == 0:
			key = child.Value
		case path.Len() == 0:
			paths = appendMisread(paths, child, path.Key(modernKey(key)), key)
		default:
			paths = appendMisread(paths, child, path.Key(key), key)
		}
	}
	return paths
}
