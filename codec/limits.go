package codec

import (
	"fmt"

	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// Counting leastValueSize for each item and entry lets readers give up early on input
// that shares its subtrees.
const leastValueSize = tree.LeastValueSize

func tooDeep(s *settings.Settings) *Error {
	return &Error{Err: ErrTooDeep, Detail: fmt.Sprintf("nested deeper than the limit of %d levels", s.MaxDepth)}
}

func tooLarge(s *settings.Settings) *Error {
	return &Error{Err: ErrTooLarge, Detail: fmt.Sprintf("larger than the limit of %d bytes", s.MaxSize)}
}

// checkMessage returns an error if the node is over a limit or cannot be serialized. A bag must
// also be a plain map.
func checkMessage(n tree.Node, bag bool, s *settings.Settings) error {
	size := n.Size()
	if bag && n.Tag() == tree.Map {
		size = n.BodySize()
	}
	switch {
	case size > uint64(s.MaxSize):
		return tooLarge(s)
	case n.Height() > s.MaxDepth:
		err := tooDeep(s)
		for i, child := range n.Children() {
			if child.Height() >= s.MaxDepth {
				err.Path = err.Path.child(n, i)
				break
			}
		}
		return err
	case n.Has(tree.HasInvalid):
		return malformedError(n, tree.HasInvalid)
	case bag && n.Tag() != tree.Map:
		return notABag(n)
	}
	return nil
}

var highestLimits = settings.Settings{MaxDepth: settings.HighestMaxDepth, MaxSize: settings.HighestMaxSize}

// withinHighestLimits is for the edits that take no options. It refuses only what no
// option could allow, which is enough to keep every walk of the result within bounds.
func withinHighestLimits(n tree.Node) (Value, error) {
	switch {
	case n.Height() > highestLimits.MaxDepth:
		return Value{}, tooDeep(&highestLimits)
	case n.Size() > uint64(highestLimits.MaxSize):
		return Value{}, tooLarge(&highestLimits)
	}
	return Value(n), nil
}

func notABag(n tree.Node) error {
	if n.Tag() > tree.Map {
		return &Error{Err: ErrType, Detail: "a Struct is a property bag and cannot be an envelope, which the " +
			"engine would read as plain properties; use EncodeValue or DecodeValue, or mark each property"}
	}
	return &Error{Err: ErrType, Detail: "a Struct needs a struct or a map that is not nil, found " + Value(n).Kind().String()}
}

// checkRead is checkMessage for what was just read.
func checkRead(n tree.Node, bag bool, s *settings.Settings) error {
	if err := checkMessage(n, bag, s); err != nil || s.Lenient {
		return err
	}
	return Value(n).Err()
}

// checkWrite is checkMessage for what is about to go out in the RPC form.
func checkWrite(n tree.Node, bag bool, s *settings.Settings) error {
	if err := checkMessage(n, bag, s); err != nil || !n.Has(tree.HasSealed) {
		return err
	}
	path, _ := find(n, tree.HasSealed)
	return &Error{Path: path, Err: ErrSealed, Detail: sealedDetail}
}

const sealedDetail = "the secret is still encrypted; open it with pvjson.Unseal"

func malformedError(n tree.Node, flag tree.Flags) error {
	path, found := find(n, flag)
	return &Error{Path: path, Err: found.Reason().Cause, Detail: found.Reason().Detail}
}

// find follows a flag to the first sealed or malformed node that sets it. The
// path passes through outputs and stops at any other envelope.
func find(n tree.Node, flag tree.Flags) (Path, tree.Node) {
	var path Path
	for visible := true; !isSourceOf(n, flag); {
		at := 0
		for !n.Child(at).Has(flag) {
			at++
		}
		switch {
		case n.Tag() == tree.Output:
			visible = visible && !n.AddsSecrecy() && n.Entries()[at].Key() == "value"
		case n.Tag() > tree.Map:
			visible = false
		case visible:
			path = path.child(n, at)
		}
		n = n.Child(at)
	}
	return path, n
}

// isSourceOf reports whether a node has a flag for its own sake. A sealed or malformed
// envelope may also have it from one of its fields.
func isSourceOf(n tree.Node, flag tree.Flags) bool {
	if flag == tree.HasSealed {
		return n.Tag() == tree.Sealed
	}
	return n.Tag() == tree.Malformed && (flag == tree.HasMalformed || n.Len() == 0)
}
