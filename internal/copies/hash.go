package copies

import (
	"math/bits"
	"math/rand/v2"
)

// The hash is a polynomial modulo a prime, at a random point. Two texts collide with a
// chance of about their length in 2^61, and a collision only hides too much.
const hashPrime = 1<<61 - 1

var hashBase = 256 + rand.Uint64N(hashPrime-256)

func multiply(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return reduce((high<<3 | low>>61) + low&hashPrime)
}

func reduce(x uint64) uint64 {
	if x >= hashPrime {
		return x - hashPrime
	}
	return x
}

func extendHash[T string | []byte](hash uint64, text T) uint64 {
	for i := range len(text) {
		hash = reduce(multiply(hash, hashBase) + uint64(text[i]) + 1)
	}
	return hash
}

func powerOfBase(exponent int) uint64 {
	power := uint64(1)
	for square := hashBase; exponent > 0; exponent, square = exponent/2, multiply(square, square) {
		if exponent%2 == 1 {
			power = multiply(power, square)
		}
	}
	return power
}

// prefixHashes gives the hash of any stretch of a text in constant time. It keeps the hash
// of every stride-th prefix, as far as it has been asked.
type prefixHashes struct {
	text []byte
	kept []uint64
}

const stride = 8

func (p *prefixHashes) upTo(end int) uint64 {
	if p.kept == nil {
		p.kept = make([]uint64, 1, len(p.text)/stride+1)
	}
	for last := len(p.kept) - 1; last < end/stride; last++ {
		p.kept = append(p.kept, extendHash(p.kept[last], p.text[last*stride:][:stride]))
	}
	return extendHash(p.kept[end/stride], p.text[end/stride*stride:end])
}

func (p *prefixHashes) of(at int, l length) uint64 {
	return reduce(p.upTo(at+l.bytes) + hashPrime - multiply(p.upTo(at), l.power))
}
