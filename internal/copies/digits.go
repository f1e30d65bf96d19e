package copies

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

// alphabet is an encoding that writes bytes as digits, as hex and base64 do. The standard decoders
// must be told where the digits start and end, and which alphabet they use. A search knows neither.
type alphabet struct {
	values [256]byte
	// bits is what one digit holds, and alignments is how many digits make whole bytes.
	bits, alignments int
}

const noDigit = 0xff

func newAlphabet(bits, alignments int, spellings ...string) *alphabet {
	a := &alphabet{values: [256]byte(bytes.Repeat([]byte{noDigit}, 256)), bits: bits, alignments: alignments}
	for _, digits := range spellings {
		for value := range len(digits) {
			a.values[digits[value]] = byte(value)
		}
	}
	return a
}

const alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

var (
	base64Digits = newAlphabet(6, 4, alphanumerics+"+/", alphanumerics+"-_")
	hexDigits    = newAlphabet(4, 2, "0123456789abcdef", "0123456789ABCDEF")
	alphabets    = []*alphabet{base64Digits, hexDigits}
)

// nextRun returns the next run of digits that is long enough for the given number of bytes, with
// its padding. A run continues on the next line if its own line is long enough to have been
// wrapped.
func (a *alphabet) nextRun(text []byte, from, holds int) (start, end int) {
	const shortestWrapped = 32
	least := (holds*8 + a.bits - 1) / a.bits
	for start = from; start+least <= len(text); start = end + 1 {
		// Look at the last byte that the run would need, and go backwards. That skips most of an
		// ordinary text.
		for end = start + least - 1; end >= start && a.values[text[end]] != noDigit; {
			end--
		}
		if end >= start {
			continue
		}
		end = a.endOfDigits(text, start+least)
		for line := start; end-line >= shortestWrapped && end < len(text) && (text[end] == '\n' || text[end] == '\r'); {
			line = len(text) - len(bytes.TrimLeft(text[end:], " \t\r\n"))
			if next := a.endOfDigits(text, line); next > line {
				end = next
			}
		}
		return start, len(text) - len(bytes.TrimLeft(text[end:], "="))
	}
	return 0, 0
}

func (a *alphabet) endOfDigits(text []byte, at int) int {
	for at < len(text) && a.values[text[at]] != noDigit {
		at++
	}
	return at
}

func (a *alphabet) digitsOf(digits, run []byte) []byte {
	for _, c := range run {
		if value := a.values[c]; value != noDigit {
			digits = append(digits, value)
		}
	}
	return digits
}

func (a *alphabet) decode(decoded, digits []byte) []byte {
	held, count, bits := uint(0), uint(0), uint(a.bits)&7
	for _, digit := range digits {
		if held, count = held<<bits|uint(digit), count+bits; count >= 8 {
			count -= 8
			decoded = append(decoded, byte(held>>(count&7)))
		}
	}
	return decoded
}

// nextReadable returns the next stretch of at least so many bytes of UTF-8 that has no
// control characters but white space.
func nextReadable(data []byte, from, least int) (start, end int) {
	for start, end = from, from; start+least <= len(data) && end < len(data); {
		size := 0
		switch c := data[end]; {
		case c >= 0xc2:
			if _, size = utf8.DecodeRune(data[end:]); size == 1 {
				size = 0
			}
		case c >= ' ' && c < 0x7f, c == '\n', c == '\r', c == '\t':
			size = 1
		}
		if end += size; size == 0 && end-start >= least {
			break
		} else if size == 0 {
			start, end = end+1, end+1
		}
	}
	if end-start < least {
		return 0, 0
	}
	return start, end
}

// IsBase64 reports whether all of a text is base64, in either alphabet.
func IsBase64(text string) bool {
	start, end := base64Digits.nextRun([]byte(text), 0, 1)
	return text != "" && end-start == len(text)
}

// fromUTF16 returns the ways to read data as UTF-16, in which PowerShell encodes a command.
// There are none unless the data has a few ASCII characters in a row in that encoding.
func fromUTF16(data []byte) (texts [][]byte) {
	at := 0
	for {
		next := bytes.IndexByte(data[at:], 0)
		if at += next + 1; next < 0 || at+6 > len(data) {
			return nil
		}
		if data[at] != 0 && data[at+1] == 0 && data[at+2] != 0 && data[at+3] == 0 && data[at+4] != 0 && data[at+5] == 0 {
			break
		}
	}
	for skip, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		var units []uint16
		for rest := data[(at+skip)%2:]; len(rest) > 1; rest = rest[2:] {
			units = append(units, order.Uint16(rest))
		}
		texts = append(texts, []byte(string(utf16.Decode(units))))
	}
	return texts
}

var gzipMagic = []byte("\x1f\x8b\x08")

// gunzip returns what gzip data holds, as a machine's user data often does, and nil for
// other data. isWhole is false if that is more than the limit.
func gunzip(data []byte, limit int64) (unpacked []byte, isWhole bool) {
	const mostUnpacked = 64 << 20
	if !bytes.HasPrefix(data, gzipMagic) {
		return nil, true
	}
	limit = min(limit, mostUnpacked)
	if reader, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		unpacked, _ = io.ReadAll(io.LimitReader(reader, limit)) // Damaged data gives what it can.
	}
	return unpacked, int64(len(unpacked)) < limit
}
