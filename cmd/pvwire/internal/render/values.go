package render

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
)

// Values writes values whose plain copies of secrets have been masked already.
type Values struct {
	Terminal
	ShowSecrets bool
	// Full turns off the cutting of long text. Cut says that some was cut.
	Full bool
	Cut  bool
}

const (
	longestText  = 72
	shortHash    = 12
	widestKeyPad = 28
)

// Shorten cuts long text, unless all of it is wanted.
func (r *Values) Shorten(text string) (start, suffix string) {
	count := 0
	for i := range text {
		if count++; count > longestText && !r.Full {
			r.Cut = true
			return text[:i], fmt.Sprintf("… (%d bytes)", len(text))
		}
	}
	return text, ""
}

func (r *Values) quote(text string) string {
	start, suffix := r.Shorten(text)
	return strconv.Quote(start) + r.Paint(Faint, suffix)
}

// Tree writes a value with one line for each part, and its envelopes named.
func (r *Values) Tree(w io.Writer, n tree.Node) {
	label, parts := r.describe(n)
	if n.Tag() == tree.Map && n.Len() > 0 {
		r.parts(w, parts, "")
		return
	}
	fmt.Fprintln(w, label)
	r.parts(w, parts, "  ")
}

func (r *Values) parts(w io.Writer, container tree.Node, indent string) {
	if container.Tag() < tree.List {
		return
	}
	names, columns := make([]string, container.Len()), 0
	for i := range names {
		names[i] = "[" + strconv.Itoa(i) + "]"
		if container.Tag() != tree.List {
			names[i] = KeyName(container.Entries()[i].Key())
		}
		if width := Width(names[i]); width <= widestKeyPad {
			columns = max(columns, width)
		}
	}
	for i, name := range names {
		label, parts := r.describe(container.Child(i))
		fmt.Fprintf(w, "%s%s  %s\n", indent, Pad(r.Paint(Bold, name), columns), label)
		r.parts(w, parts, indent+"  ")
	}
}

// KeyName returns a key as it is, or quoted where it could be misread.
func KeyName(key string) string {
	if quoted := strconv.Quote(key); key == "" || len(quoted) != len(key)+2 || strings.ContainsAny(key, " [") {
		return quoted
	}
	return key
}

// describe returns a node's own line, and the container of the parts below it.
func (r *Values) describe(n tree.Node) (label string, parts tree.Node) {
	switch {
	case n.Tag() == tree.Malformed:
		if label = r.Paint(Red, "malformed") + "(" + n.Reason().Detail + ")"; r.ShowSecrets {
			parts = n
		}
		return label, parts
	case n.Tag() == tree.Sealed || n.IsSecret() && !r.ShowSecrets:
		return r.Paint(Magenta, Shape(n)) + r.dependencies(n), parts
	}
	label, parts = r.data(n.Data())
	var opening strings.Builder
	layers := 0
	for wrapper := n; wrapper.IsWrapper(); wrapper, layers = wrapper.Inner(), layers+1 {
		opening.WriteString(r.Paint(Magenta, wrapperName(wrapper)) + "(")
	}
	return opening.String() + label + strings.Repeat(")", layers) + r.dependencies(n), parts
}

func (r *Values) dependencies(n tree.Node) string {
	var names []string
	for _, urn := range n.Marks().URNs() {
		if r.Full || urn.Name() == "" {
			names = append(names, Safe(string(urn)))
		} else {
			names = append(names, Safe(urn.Name()))
		}
	}
	if names == nil {
		return ""
	}
	return r.Paint(Faint, "  depends on "+strings.Join(names, ", "))
}

func (r *Values) data(n tree.Node) (label string, parts tree.Node) {
	switch n.Tag() {
	case tree.String:
		return r.quote(n.Raw()), parts
	case tree.Bytes:
		text, _ := n.Text()
		return r.Paint(Cyan, "bytes") + "(" + r.quote(text) + ")", parts
	case tree.Unknown:
		return r.Paint(Yellow, KindName(n)), parts
	case tree.List, tree.Map:
		if n.Len() > 0 {
			return r.Paint(Faint, KindName(n)), n
		}
	case tree.Asset:
		return r.envelope(n, "text", "path", "uri", "hash"), parts
	case tree.Archive:
		parts, _ = n.Field("assets")
		return r.envelope(n, "path", "uri", "hash"), parts
	case tree.Ref:
		return r.envelope(n, "urn", "id", "packageVersion"), parts
	case tree.Malformed, tree.Sealed:
		return r.describe(n)
	}
	return codec.Value(n).String(), parts
}

func (r *Values) envelope(n tree.Node, keys ...string) string {
	var fields []string
	for _, key := range keys {
		text := n.TextField(key)
		switch {
		case key == "id" && n.Ref().IDUnknown:
			fields = append(fields, "id "+r.Paint(Yellow, "unknown"))
		case text == "":
		case key == "urn":
			fields = append(fields, Safe(text))
		case key == "hash" && len(text) > shortHash && !r.Full:
			fields = append(fields, r.Paint(Faint, "hash "+Safe(text[:shortHash])+"…"))
		default:
			fields = append(fields, key+" "+r.quote(text))
		}
	}
	members, _ := n.Field("assets")
	switch {
	case n.Tag() == tree.Ref || n.Tag() == tree.Archive && members.Len() > 0:
	case n.Member().Source() == asset.HashOnly:
		fields = append(fields, "contents left out")
	case n.Tag() == tree.Archive && n.Member().Source() == asset.Inline, n.LacksSource():
		fields = append(fields, "empty")
	}
	if fields == nil {
		return r.Paint(Cyan, KindName(n))
	}
	return r.Paint(Cyan, KindName(n)) + "(" + strings.Join(fields, ", ") + ")"
}

// Line returns a value on one line, with [secret] in place of each secret.
func (r *Values) Line(v codec.Value) string {
	if r.ShowSecrets {
		v = v.Reveal()
	}
	start, suffix := r.Shorten(v.String())
	return start + r.Paint(Faint, suffix)
}
