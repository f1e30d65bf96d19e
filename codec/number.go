package codec

import (
	"math"
	"reflect"
	"regexp"
	"strconv"
)

// The doubles just past the ranges of int64 and uint64.
const (
	twoTo63 = 1 << 63
	twoTo64 = 1 << 64
)

func exactInt(i int64) (float64, bool) {
	f := float64(i)
	return f, f < twoTo63 && int64(f) == i
}

func exactUint(u uint64) (float64, bool) {
	f := float64(u)
	return f, f < twoTo64 && uint64(f) == u
}

// setNumber stores f in an integer or float, unless that would change it.
func setNumber(f float64, dst reflect.Value) bool {
	switch whole := f == math.Trunc(f); {
	case dst.CanInt():
		if !whole || f < -twoTo63 || f >= twoTo63 || dst.OverflowInt(int64(f)) {
			return false
		}
		dst.SetInt(int64(f))
	case dst.CanUint():
		if !whole || f < 0 || f >= twoTo64 || dst.OverflowUint(uint64(f)) {
			return false
		}
		dst.SetUint(uint64(f))
	default:
		if dst.Kind() == reflect.Float32 && float64(float32(f)) != f && !math.IsNaN(f) {
			return false
		}
		dst.SetFloat(f)
	}
	return true
}

// wholeNumber matches the text that parseInteger takes, whatever its size.
var wholeNumber = regexp.MustCompile(`^(0|-?[1-9][0-9]*)$`)

// parseInteger stores decimal text in an integer, if it would be written back
// as the same text.
func parseInteger(text string, dst reflect.Value) bool {
	if dst.CanInt() {
		i, err := strconv.ParseInt(text, 10, dst.Type().Bits())
		dst.SetInt(i)
		return err == nil && strconv.FormatInt(i, 10) == text
	}
	u, err := strconv.ParseUint(text, 10, dst.Type().Bits())
	dst.SetUint(u)
	return err == nil && strconv.FormatUint(u, 10) == text
}
