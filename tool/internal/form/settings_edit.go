package form

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/secret"
)

// yamlEditor changes the nodes of a YAML document, and makes the same changes in its text.
type yamlEditor struct {
	Editor
	text string
	// lineStarts has the offset of each line.
	lineStarts []int
	edits      []textEdit
	comments   map[string]string
}

type textEdit struct {
	start, end int
	text       string
}

// rewriteSettings edits the text in place, so that its layout stays. It then parses the result. If
// that is not the edited document, the YAML library writes the document anew. That happens if a
// changed scalar has a tag or an anchor.
func rewriteSettings(r *Record, edit Editor) ([]byte, error) {
	e := yamlEditor{Editor: edit, text: string(r.Piece.Text), comments: map[string]string{}}
	for offset, lines := 0, strings.SplitAfter(e.text, "\n"); len(lines) > 0; offset, lines = offset+len(lines[0]), lines[1:] {
		e.lineStarts = append(e.lineStarts, offset)
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(r.Piece.Text))
	if decoder.Decode(&document) != nil {
		return nil, errYAMLAgain
	} else if !errors.Is(decoder.Decode(&second), io.EOF) {
		return nil, errors.New("more follows the first YAML document; Pulumi does not read it, so take it out")
	}
	e.node(&document, nil)
	if edited := []byte(e.edited()); parsesTo(edited, &document) {
		return edited, nil
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if errors.Join(encoder.Encode(&document), encoder.Close()) != nil {
		return nil, errYAMLAgain
	}
	return text.Bytes(), nil
}

// errYAMLAgain stands in for the library's errors, which quote the file.
var errYAMLAgain = errors.New("the YAML cannot be written again")

// parsesTo reports whether text parses to the document, and has no other comments. The library drops
// some comments, and the editor has not seen those. So every # in the text must be in the document.
func parsesTo(text []byte, document *yaml.Node) bool {
	var reread yaml.Node
	if yaml.Unmarshal(text, &reread) != nil {
		return false
	}
	texts := textsIn(&reread)
	return slices.Equal(texts, textsIn(document)) && strings.Count(strings.Join(texts, ""), "#") == bytes.Count(text, []byte("#"))
}

// textsIn lists the scalars and the lines of comments of a node.
func textsIn(n *yaml.Node) []string {
	texts := append(strings.Fields(n.HeadComment+" "+n.LineComment+" "+n.FootComment), n.Value)
	for _, child := range n.Content {
		texts = append(texts, textsIn(child)...)
	}
	return texts
}

func (e *yamlEditor) node(n *yaml.Node, keys []string) {
	e.editComments(n)
	if n.Kind == yaml.ScalarNode {
		e.scalar(n, keys)
	}
	for i, child := range n.Content {
		switch {
		case n.Kind != yaml.MappingNode:
			e.node(child, keys)
		case i%2 == 0:
			e.editComments(child)
			below := slices.Concat(keys, []string{child.Value})
			if child.Value == "secure" && len(n.Content) > 2 && !slices.Contains(keys, environmentSecret) {
				// Beside other keys this is the user's own, so it is not shown as part of the config.
				below = below[len(keys):]
			}
			e.node(n.Content[i+1], below)
			e.setText(child, e.Key(child.Value, i/2))
		}
	}
}

func (e *yamlEditor) scalar(n *yaml.Node, keys []string) {
	const mostExactDigits = 15
	number, notNumber := strconv.ParseFloat(n.Value, 64)
	switch tag := n.ShortTag(); {
	case slices.Contains(keys, environmentSecret):
		// As a secret it is counted among the others.
		e.Value(keys, codec.String(n.Value).WithSecret())
		e.setText(n, secret.Mask)
	case tag == "!!bool" || tag == "!!null":
	case (tag == "!!int" || tag == "!!float") && notNumber == nil && len(keys) > 2 && len(n.Value) <= mostExactDigits:
		// Only inside a list or map, and only if a double holds it, is a setting read as a number.
		if after, _ := e.Value(keys, codec.Number(number)).AsNumber(); after != number {
			text := strconv.FormatFloat(after, 'f', -1, 64)
			e.replace(n, text)
			n.Value, n.Tag = text, ""
		}
	default:
		e.setText(n, e.Text(keys, n.Value))
	}
}

var plainScalar = regexp.MustCompile(`^[A-Za-z][\w:+/=-]*[\w=]$`)

func (e *yamlEditor) setText(n *yaml.Node, text string) {
	if text == n.Value {
		return
	}
	spelled, _ := json.Marshal(text) // A string always marshals, and JSON is YAML.
	if isJSON := strings.HasPrefix(strings.TrimSpace(e.text), "{"); !isJSON && n.Style == 0 && plainScalar.MatchString(text) {
		spelled = []byte(text)
	} else if !isJSON && n.Style != yaml.DoubleQuotedStyle && len(spelled) == len(text)+len(`""`) {
		spelled = []byte("'" + strings.ReplaceAll(text, "'", "''") + "'")
	}
	e.replace(n, string(spelled))
	n.SetString(text)
}

var quotedScalar = regexp.MustCompile(`^(?s:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)

// replace puts other text in place of that of a scalar.
func (e *yamlEditor) replace(n *yaml.Node, text string) {
	if n.Line > len(e.lineStarts) {
		return
	}
	start := e.lineStarts[n.Line-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(e.text[start:])
		start += size
	}
	e.edits = append(e.edits, textEdit{start, start + scalarLength(e.text[start:], n), text})
}

// scalarLength returns the length of the scalar at the start of text. The YAML library gives only
// where a scalar starts. A scalar without quotes has no escapes, so each word of its value stands
// in the text, and the scalar ends with the last word.
func scalarLength(text string, n *yaml.Node) (length int) {
	if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		return len(quotedScalar.FindString(text))
	}
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		length = max(strings.IndexAny(text, "\r\n"), 0)
	}
	for word := range strings.FieldsSeq(n.Value) {
		length += max(strings.Index(text[length:], word)+len(word), 0)
		length = min(length, len(text))
	}
	return length
}

// oldSecret matches ciphertext, or a salt, in a line that was turned into a comment.
var oldSecret = regexp.MustCompile(`(secure|encryptionsalt|encryptedkey): *["']?([\w:+/=]{16,})`)

func (e *yamlEditor) editComments(n *yaml.Node) {
	for _, comment := range []*string{&n.HeadComment, &n.LineComment, &n.FootComment} {
		lines := strings.Split(*comment, "\n")
		for i, line := range lines {
			before := strings.TrimSpace(strings.TrimLeft(line, "# \t"))
			after := before
			if old := oldSecret.FindStringSubmatch(before); old != nil {
				after = strings.Replace(before, old[2], e.Text([]string{"config", old[1]}, old[2]), 1)
			}
			if before != "" {
				lines[i] = strings.Replace(line, before, e.Text(nil, after), 1)
			}
			if lines[i] != line {
				e.comments[strings.TrimSpace(line)] = strings.TrimSpace(lines[i])
			}
		}
		*comment = strings.Join(lines, "\n")
	}
}

var commentStart = regexp.MustCompile(`(^|\s)#`)

func (e *yamlEditor) edited() string {
	slices.SortFunc(e.edits, func(a, b textEdit) int { return cmp.Compare(a.start, b.start) })
	var scalars, all strings.Builder
	done := 0
	for _, edit := range e.edits {
		if edit.start >= done {
			scalars.WriteString(e.text[done:edit.start] + edit.text)
			done = edit.end
		}
	}
	for line := range strings.Lines(scalars.String() + e.text[done:]) {
		const mostTries = 8
		for _, at := range commentStart.FindAllStringIndex(line, mostTries) {
			comment := strings.TrimSpace(line[at[1]-1:])
			if after, isEdited := e.comments[comment]; isEdited {
				line = line[:at[1]-1] + after + line[at[1]-1+len(comment):]
				break
			}
		}
		all.WriteString(line)
	}
	return all.String()
}
