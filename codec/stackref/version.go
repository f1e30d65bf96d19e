package stackref

import (
	"strings"

	"golang.org/x/mod/semver"
)

// parsesVersion reports whether the SDK accepts a reference's package version. Python
// wants semver to the letter. Node also takes a leading v and space around it, and Go also
// takes 1 and 1.2.
func (l Language) parsesVersion(version string) bool {
	if version == "" {
		return true
	}
	if l != Python {
		version = strings.TrimPrefix(strings.TrimSpace(version), "v")
	}
	return semver.IsValid("v"+version) && (l == Go || strings.Count(version, ".") >= 2)
}
