package input

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/jsontree"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/sig"
)

var errIsState = errors.New("this is a state file")

// stateSniffer reads only as far as it must. A stack may well have an output named
// "deployment", so it looks for what no other file has.
type stateSniffer struct {
	*jsontree.Scanner
	hasBody, hasVersion, hasManifest, hasOtherKeys bool
}

func isState(r io.Reader) bool {
	s := stateSniffer{Scanner: jsontree.NewScanner(r)}
	if s.Peek() != '{' {
		return false
	}
	err := s.object(0)
	return errors.Is(err, errIsState) || err == nil && s.hasBody && s.hasVersion && !s.hasOtherKeys
}

func (s *stateSniffer) object(level int) error {
	return s.Object("", func(rawKey []byte) error {
		switch key, next := string(rawKey), s.Peek(); {
		case (key == "deployment" || key == "checkpoint" || key == "latest") && level < 2 && (next == '{' || next == 'n'):
			s.hasBody = true
			return s.object(level + 1)
		case key == "secrets_providers", key == "pending_operations":
			return errIsState
		case key == "manifest" && level > 0 && next == '{':
			return s.stateIfItHas("magic")
		case key == "manifest":
			s.hasManifest = true
		case key == "resources" && next == '[' && (level > 0 || s.hasManifest):
			return s.Array("", func() error { return s.stateIfItHas("urn") })
		case key == "version" && level == 0:
			s.hasVersion = next == '0'
		case !slices.Contains([]string{"features", "stack", "config", "metadata"}, key):
			s.hasOtherKeys = true
		}
		return s.Skip()
	})
}

func (s *stateSniffer) stateIfItHas(wanted string) error {
	if s.Peek() != '{' {
		s.hasOtherKeys = true
		return s.Skip()
	}
	found, isEnvelope := false, false
	err := s.Object("", func(key []byte) error {
		found, isEnvelope = found || string(key) == wanted, isEnvelope || string(key) == sig.Key
		return s.Skip()
	})
	if found && !isEnvelope {
		return errIsState
	}
	s.hasOtherKeys = true
	return err
}

// isProtobuf goes by the tags of an entry and of its value. JSON may start with the
// first, which is a newline, but never holds the second.
func isProtobuf(contents []byte) bool {
	return bytes.HasPrefix(contents, []byte{0x0a}) && bytes.IndexByte(contents, 0x12) >= 0
}

var startsWithKey = regexp.MustCompile(`^\s*"(?:[^"\\]|\\.)*"\s*:`)

// completeFragment makes JSON of lines that were cut out of an object.
func completeFragment(contents []byte) []byte {
	if isProtobuf(contents) {
		return contents
	}
	trimmed, hadComma := bytes.CutSuffix(bytes.TrimRight(contents, " \t\r\n"), []byte(","))
	switch {
	case startsWithKey.Match(contents):
		return slices.Concat([]byte("{"), trimmed, []byte("}\n"))
	case hadComma && jsontree.ScanBytes(trimmed).Skip() == nil:
		return trimmed
	}
	return contents
}

func parse(contents []byte, opts []codec.Option) (codec.Value, Form, error) {
	if isProtobuf(contents) {
		_, properties := SplitResponse(contents)
		v, err := codec.DecodeBytes[codec.Value](properties, codec.Lenient())
		return v, Protobuf, err
	}
	s, r := jsontree.ScanBytes(contents), jsontree.NewReader(jsontree.Either, len(contents), opts)
	defer r.Release()
	var lines []tree.Node
	for more := true; more; {
		line, err := r.Read(s)
		if err == nil {
			more, err = s.More()
		}
		if err != nil {
			return codec.Value{}, "", err
		}
		lines = append(lines, line)
	}
	root := lines[0]
	if len(lines) > 1 || logForm(root) != Fragment {
		root = tree.NewList(lines...)
	}
	v, err := r.Check(root, codec.Path{})
	return v, formOf(root), err
}

// SplitResponse returns the URN and the properties of a ReadResourceResponse. Any
// other protobuf has no URN, and is all properties.
func SplitResponse(wire []byte) (urn string, properties []byte) {
	urn, size := protowire.ConsumeString(wire[1:])
	if size < 0 || !strings.HasPrefix(urn, "urn:pulumi:") || !bytes.HasPrefix(wire[1+size:], []byte{0x12}) {
		return "", wire
	}
	if properties, size := protowire.ConsumeBytes(wire[2+size:]); size >= 0 {
		return urn, properties
	}
	return "", wire
}

func formOf(root tree.Node) Form {
	for _, line := range root.Items() {
		if form := logForm(line); form != Fragment {
			return form
		}
	}
	steps, _ := root.Field("steps")
	switch {
	case has(root, "resourcePlans"):
		return Plan
	case has(root, "changeSummary", "duration") || len(steps.Items()) > 0 && has(steps.Child(0), "op", "urn"):
		return Preview
	}
	return Fragment
}

func logForm(line tree.Node) Form {
	switch method := line.TextField("method"); {
	case strings.HasPrefix(method, "/pulumirpc."), strings.HasPrefix(method, "/") && has(line, "progress"):
		return GRPCLog
	case has(line, "sequence", "timestamp"):
		return EventLog
	}
	return Fragment
}

func has(n tree.Node, keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool {
		_, found := n.Field(key)
		return !found
	})
}

// at follows keys through maps, and gives null where they lead nowhere.
func at(n tree.Node, keys ...string) tree.Node {
	for _, key := range keys {
		n, _ = n.Field(key)
	}
	return n
}
