package compare

import (
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
)

// trail is a path that remembers its masked text, so that a long path is not masked and
// spelled anew for every change below it. The empty path is nil.
type trail struct {
	before *trail
	step   codec.Step
	length int
	text   string
}

func (t *trail) len() int {
	if t == nil {
		return 0
	}
	return t.length
}

func (t *trail) print(p *render.Printer) string {
	if t == nil {
		return ""
	}
	if t.text == "" {
		t.text = render.JoinPath(t.before.print(p), p.Path(codec.PathOf(t.step)))
	}
	return t.text
}
