package tree

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

const highBits = 0x8080808080808080

// ValidUTF8 is utf8.ValidString, made quick for the short ASCII strings that most
// keys and values are: a few loads that overlap cover any of them.
func ValidUTF8(s string) bool {
	var all uint64
	switch n := len(s); {
	case n > 32:
		all = load32Bytes(s[n-32:])
		for rest := s; len(rest) > 32; rest = rest[32:] {
			all |= load32Bytes(rest)
		}
	case n >= 8:
		all = load64(s) | load64(s[n-8:]) | load64(s[min(8, n-8):]) | load64(s[min(16, n-8):])
	case n >= 4:
		all = uint64(load32(s) | load32(s[n-4:]))
	case n > 0:
		all = uint64(s[0] | s[n/2] | s[n-1])
	}
	return all&highBits == 0 || utf8.ValidString(s)
}

// ASCIIPrefix returns how many bytes at the start of s are ASCII.
func ASCIIPrefix(s string) int {
	rest := s
	for len(rest) >= 32 && load32Bytes(rest)&highBits == 0 {
		rest = rest[32:]
	}
	for ; len(rest) >= 8; rest = rest[8:] {
		if high := load64(rest) & highBits; high != 0 {
			return len(s) - len(rest) + bits.TrailingZeros64(high)/8
		}
	}
	for len(rest) > 0 && rest[0] < utf8.RuneSelf {
		rest = rest[1:]
	}
	return len(s) - len(rest)
}

// The compiler turns each of these into plain little-endian loads.

func load32(s string) uint32 {
	_ = s[3]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

func load64(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

func load32Bytes(s string) uint64 {
	_ = s[31]
	return load64(s) | load64(s[8:]) | load64(s[16:]) | load64(s[24:])
}
