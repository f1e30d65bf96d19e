// Package decimal converts between doubles and the text of JSON numbers.
package decimal

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// Append writes a finite number, and a whole one below 1e21 with all its digits.
func Append(b []byte, f float64) []byte {
	switch abs := math.Abs(f); {
	case abs >= 1e21 || abs < 1e-6 && abs != 0:
		return strconv.AppendFloat(b, f, 'e', -1, 64)
	case abs >= 1<<53:
		return strconv.AppendFloat(b, f, 'f', 0, 64)
	}
	return strconv.AppendFloat(b, f, 'f', -1, 64)
}

// Parse reads a valid JSON number. It is not exact if it is out of range, or an
// integer that the double would change. An integer counts as unchanged when it is
// the double's own value or the way that Go and JavaScript print it, with zeros
// for the digits that do not matter.
func Parse(text []byte) (f float64, exact bool) {
	if whole, ok := smallInteger(text); ok {
		return whole, true
	}
	f, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return math.Copysign(math.MaxFloat64, f), false
	}
	return f, IsOwnValue(text, f) || digits(text) == digits(strconv.AppendFloat(nil, f, 'e', -1, 64))
}

// IsOwnValue reports whether f, which was parsed from text, is the number that text means. Only
// a fraction, or a number too large to be meant as an integer, may have been rounded.
func IsOwnValue(text []byte, f float64) bool {
	switch abs := math.Abs(f); {
	case abs == 0:
		return digits(text) == ""
	case abs < 1<<53, abs >= 1e21 && bytes.ContainsAny(text, "eE"):
		return true
	}
	return digits(text) == digits(strconv.AppendFloat(nil, f, 'f', 0, 64))
}

// digits returns the significant digits of a number.
func digits(text []byte) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(string(text)), "e")
	return strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
}

func smallInteger(text []byte) (float64, bool) {
	var n int64
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + int64(c-'0')
	}
	return float64(n), len(text) <= 15
}
