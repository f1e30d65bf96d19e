package changes

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// trail is a path that remembers how it is masked, so that a long path is not masked
// anew for every change below it. The empty path is nil.
type trail struct {
	before *trail
	step   codec.Step
	length int
	path   codec.Path
}

func (t *trail) len() int {
	if t == nil {
		return 0
	}
	return t.length
}

func (t *trail) masked(masker secrets.Masker) codec.Path {
	if t == nil {
		return codec.Path{}
	}
	if t.path.Len() == 0 {
		t.path = t.before.masked(masker).Join(masker.Path(codec.PathOf(t.step)))
	}
	return t.path
}
