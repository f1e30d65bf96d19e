package tree

import (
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
		all = load32Bytes(s, n-32)
		for at := 0; at < n-32; at += 32 {
			all |= load32Bytes(s, at)
		}
	case n >= 16:
		all = load64(s, 0) | load64(s, 8) | load64(s, n-16) | load64(s, n-8)
	case n >= 8:
		all = load64(s, 0) | load64(s, n-8)
	case n >= 4:
		all = uint64(load32(s) | load32(s[n-4:]))
	case n > 0:
		all = uint64(s[0] | s[n/2] | s[n-1])
	}
	return all&highBits == 0 || utf8.ValidString(s)
}

// ASCIIPrefix returns how many bytes at the start of s are ASCII.
func ASCIIPrefix(s string) int {
	at := 0
	for at+32 <= len(s) && load32Bytes(s, at)&highBits == 0 {
		at += 32
	}
	for ; at+8 <= len(s); at += 8 {
		if high := load64(s, at) & highBits; high != 0 {
			return at + bits.TrailingZeros64(high)/8
		}
	}
	for at < len(s) && s[at] < utf8.RuneSelf {
		at++
	}
	return at
}

func load32(s string) uint32 {
	_ = s[3]
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

// load32Bytes ORs the four words from a place on.
func load32Bytes(s string, at int) uint64 {
	return load64(s, at) | load64(s, at+8) | load64(s, at+16) | load64(s, at+24)
}
