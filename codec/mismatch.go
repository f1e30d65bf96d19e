package codec

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

// The faults of a value that does not fit its Go type are worded twice: for the
// programmer, who chose the type, and for a provider's users, who wrote the value and
// have never heard of it.

// misfit adds a fault in both wordings.
func (r *goReader) misfit(cause error, forProgrammers, forUsers string) {
	r.addError(&Error{Err: cause, Detail: forProgrammers, forUsers: forUsers})
}

// wordForUsers makes the faults so far speak to a provider's users.
func (r *goReader) wordForUsers() {
	for i := range r.list {
		r.list[i].detail = cmp.Or(r.list[i].forUsers, r.list[i].detail)
	}
}

// mismatch says that something else was found than the Go type needs.
func (r *goReader) mismatch(p *plan, found string) {
	r.misfit(ErrType, "found "+found+" where the Go type "+typeName(p.typ)+" is needed", "expected "+p.expected()+", found "+found)
}

// wrongKind is mismatch for a value of another kind.
func (r *goReader) wrongKind(p *plan, found Kind) {
	if found == KindString && p.readsJSON() {
		r.misfit(ErrType, "found a string where the Go type "+typeName(p.typ)+
			" is needed; if it is JSON text, as a provider's settings are, use the option JSONStrings", "expected "+p.expected()+", found a string")
		return
	}
	r.mismatch(p, found.withArticle())
}

func (k Kind) withArticle() string {
	switch k {
	case KindNull:
		return k.String()
	case KindAsset, KindArchive, KindUnknown:
		return "an " + k.String()
	}
	return "a " + k.String()
}

// expected says what the type takes, without naming it.
func (p *plan) expected() string {
	switch p = p.unwrapped(); p.read {
	case shapeBool:
		return "true or false"
	case shapeInt, shapeUint:
		return "a whole number"
	case shapeFloat, shapeJSONNumber:
		return "a number"
	case shapeString, shapeText:
		return "a string"
	case shapeBytes:
		return "a base64 string"
	case shapeSlice:
		return "a list"
	case shapeArray:
		return fmt.Sprintf("a list of length %d", p.typ.Len())
	case shapeMap, shapeStruct:
		if p.isAssetUnion() {
			return "an asset or an archive"
		}
		return "a map"
	case shapeAsset:
		return "an asset"
	case shapeArchive:
		return "an archive"
	case shapeMember:
		return "an asset or an archive"
	}
	return "a resource"
}

// expectedNumber says which numbers the type holds. The range of an integer is named only if the
// number that did not fit was whole, since otherwise the range is not what is wrong.
func (p *plan) expectedNumber(wasWhole bool) string {
	if p.isInteger() && !wasWhole {
		return p.expected()
	}
	switch p.read {
	case shapeInt:
		highest := int64(math.MaxInt64) >> (64 - p.typ.Bits())
		return fmt.Sprintf("a whole number from %d to %d", -highest-1, highest)
	case shapeUint:
		return fmt.Sprintf("a whole number from 0 to %d", uint64(math.MaxUint64)>>(64-p.typ.Bits()))
	case shapeFloat:
		return "a number that single precision holds exactly"
	}
	return "a finite number"
}

// noSuchProperty names the keys that a struct does take.
func noSuchProperty(keys []string) string {
	if len(keys) == 0 {
		return "there is no such property"
	}
	return "there is no such property; the properties are " + strings.Join(keys, ", ")
}

const requiredDetail = "a value is required"
