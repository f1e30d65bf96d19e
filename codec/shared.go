package codec

import "github.com/pvwire/pvwire/internal/tree"

// sharedParts remembers the nodes made from large containers. A value in memory can
// hold one container many times over, doubling at each level, and without this it would
// fill gigabytes before it reached the size limit. An Address must hold a real pointer, so
// that no other container can get it.
type sharedParts[Address comparable] map[Address]sharedPart

type sharedPart struct {
	node tree.Node
	// cost is what the node took of the size limit, and level is how deep it stood.
	cost, level int
}

const (
	// shareAfter is how many bytes of a value are converted before any is remembered, so
	// that ordinary values pay nothing.
	shareAfter = 4 << 20
	// leastShared is the cost below which converting again is cheaper than remembering.
	leastShared = 128
	mostShared  = 1 << 16
)

// find returns the node made earlier from a container. Deeper down the container must be
// converted again, as it may then pass the depth limit.
func (s sharedParts[Address]) find(address Address, level int) (sharedPart, bool) {
	part, found := s[address]
	return part, found && level <= part.level
}

func (s *sharedParts[Address]) remember(address Address, part sharedPart) {
	if part.cost < leastShared {
		return
	}
	if *s == nil || len(*s) == mostShared {
		*s = sharedParts[Address]{}
	}
	(*s)[address] = part
}
