package codec

import (
	"encoding"
	"encoding/base64"
	"errors"
	"math"
	"reflect"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/internal/decimal"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

// data fills a plain Go type from a node that has no wrapper.
func (r *goReader) data(n tree.Node, dst reflect.Value, p *plan) {
	var fits bool
	switch n.Tag() {
	case tree.String, tree.Bytes:
		fits = r.text(n, dst, p)
	case tree.Number:
		fits = r.number(n.Float(), dst, p)
	case tree.Bool:
		if fits = p.read == shapeBool; fits {
			dst.SetBool(n.Bool())
		}
	case tree.Null:
		if fits = p.nillable || p.isAssetUnion(); fits {
			dst.SetZero()
		}
	case tree.List, tree.Map:
		fits = r.container(n, dst, p)
	case tree.Asset, tree.Archive:
		if p.isAssetUnion() {
			r.assetUnion(n, dst, p)
			return
		}
		fits = setMember(n, dst, p)
	case tree.Ref:
		fits = r.reference(n, dst, p)
	default:
		r.unreadable(n, dst, p)
		return
	}
	switch {
	case fits:
	case p.read == shapeUnsupported:
		r.add(ErrUnsupported, p.problem)
	default:
		r.wrongKind(p, Value(n).Kind())
	}
}

func (r *goReader) unreadable(n tree.Node, dst reflect.Value, p *plan) {
	switch {
	case n.Tag() == tree.Sealed:
		r.add(ErrSealed, sealedDetail)
	case n.Tag() == tree.Malformed:
		r.add(n.Reason().Cause, n.Reason().Detail)
	case r.inOutput:
		r.metUnknown = true
	case n.Same(standIn):
		dst.Set(emptyValue(p.typ))
	case p.read == shapeUnsupported && r.settings.OnUnknown != nil:
		r.add(ErrUnsupported, p.problem)
	case r.zeroes(n, dst):
	default:
		r.add(ErrUnknown, "the value is unknown, which the Go type "+typeName(p.typ)+" cannot say; use codec.Output[T], or sdk.DecodePlain")
	}
}

func (r *goReader) text(n tree.Node, dst reflect.Value, p *plan) bool {
	text, _ := n.Text()
	switch {
	case p.read == shapeString:
		dst.SetString(text)
	case p.read == shapeText:
		if err := as[encoding.TextUnmarshaler](fresh(dst)).UnmarshalText([]byte(text)); err != nil {
			r.addForeign(err, r.hidden, "the UnmarshalText of "+typeName(p.typ))
		}
	case p.read == shapeBytes && n.Tag() == tree.Bytes:
		dst.SetBytes([]byte(text))
	case p.read == shapeBytes:
		decoded, err := base64.StdEncoding.DecodeString(text)
		if dst.SetBytes(decoded); err != nil {
			r.mismatch(p, "a string that is not padded base64")
		}
	case p.isInteger() && (p.quoted || r.settings.JSONStrings):
		if !parseInteger(text, dst) {
			r.misfit(ErrNumber, "the string is not a decimal integer that fits the Go type "+typeName(p.typ), "expected the digits of "+p.expectedNumber(wholeNumber.MatchString(text)))
		}
	default:
		return false
	}
	return true
}

func (r *goReader) number(f float64, dst reflect.Value, p *plan) bool {
	var exact bool
	switch p.read {
	case shapeInt, shapeUint, shapeFloat:
		exact = setNumber(f, dst)
	case shapeJSONNumber:
		exact = !math.IsNaN(f) && !math.IsInf(f, 0)
		dst.SetString(string(decimal.Append(nil, f)))
	default:
		return false
	}
	if !exact {
		r.misfit(ErrNumber, "the Go type "+typeName(p.typ)+" cannot hold the number exactly", "expected "+p.expectedNumber(math.Mod(f, 1) == 0))
	}
	return true
}

func setMember(n tree.Node, dst reflect.Value, p *plan) bool {
	switch {
	case p.read == shapeMember:
		dst.Set(reflect.ValueOf(n.Member()))
	case p.read == shapeAsset && n.Tag() == tree.Asset:
		*as[*asset.Asset](dst) = *n.Asset()
	case p.read == shapeArchive && n.Tag() == tree.Archive:
		*as[*asset.Archive](dst) = *n.Archive()
	default:
		return false
	}
	return true
}

// rebuilds reports whether the registry, not the type itself, is to fill a
// pointer or an Unmarshaler.
func (r *goReader) rebuilds(n tree.Node, p *plan) bool {
	if r.settings.Registry == nil || n.Data().Tag() != tree.Ref {
		return false
	}
	if p.read == shapePointer {
		p = p.elem
		return p.read == shapeCustom || p.read == shapeStruct || p.read == shapeText || p.read == shapeUnsupported
	}
	return p.read == shapeCustom
}

func (r *goReader) reference(n tree.Node, dst reflect.Value, p *plan) bool {
	if p.read == shapeRef {
		*as[*resourceref.Ref](dst) = n.Ref()
		return true
	}
	if r.settings.Registry == nil {
		return false
	}
	before := len(r.list)
	rebuilt, known := r.rebuild(n)
	switch {
	case len(r.list) > before || known && assign(reflect.ValueOf(rebuilt), dst):
	case p.read == shapeCustom:
		r.custom(n, dst, p)
	case p.read == shapePointer && p.elem.read == shapeCustom:
		r.custom(n, renew(dst), p.elem)
	case !known && p.read == shapeString:
		r.unreadable(tree.NewUnknown(), dst, p)
	default:
		r.misfit(ErrType, "no constructor in the registry turns the reference into the Go type "+typeName(p.typ), "a resource of this type does not fit here")
	}
	return true
}

func (r *goReader) rebuild(n tree.Node) (rebuilt any, known bool) {
	rebuilt, err := r.settings.Registry.Rebuild(n.Ref())
	if errors.Is(err, resourceref.ErrUnknownID) {
		return nil, false
	}
	if err != nil {
		r.addForeign(err, r.hidden, "a constructor in the registry")
	}
	return rebuilt, true
}

// assign stores a constructor's result, with or without one level of pointer.
func assign(result, dst reflect.Value) bool {
	switch {
	case !result.IsValid():
		return false
	case result.Type().AssignableTo(dst.Type()):
		dst.Set(result)
	case result.Kind() == reflect.String && dst.Kind() == reflect.String:
		dst.SetString(result.String())
	case result.Kind() == reflect.Pointer && !result.IsNil() && result.Type().Elem() == dst.Type():
		dst.Set(result.Elem())
	case dst.Kind() == reflect.Pointer && dst.Type().Elem() == result.Type():
		renew(dst).Set(result)
	default:
		return false
	}
	return true
}
