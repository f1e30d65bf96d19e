package bridge

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/direct"
	"github.com/pvwire/pvwire/resourceref"
)

// routes convert a whole tree of Pulumi's values at once. They must give what the adapters give,
// and leave every error to them. The adapters of PropertyValue and property.Value read a whole
// tree themselves.
var routes = []direct.Route{
	direct.For(writePropertyValue, nil),
	direct.For(writePropertyMap, readWhole(codec.KindMap, (*reader).propertyMap)),
	direct.For(writePropertyValues, readWhole(codec.KindList, (*reader).propertyValues)),
	direct.For(writeProperty, nil),
	direct.For(writeMap, readWhole(codec.KindMap, (*reader).newMap)),
	direct.For(writeArray, readWhole(codec.KindList, (*reader).newArray)),
}

func writePropertyValue(b *direct.Builder, v resource.PropertyValue) {
	switch data := v.V.(type) {
	case string:
		b.Text(data)
	case resource.PropertyMap:
		writePropertyMap(b, data)
	case float64:
		b.Number(data)
	case bool:
		b.Bool(data)
	case []resource.PropertyValue:
		writePropertyValues(b, data)
	case nil:
		b.Null()
	case resource.Computed:
		b.Unknown()
	case *resource.Secret:
		if data == nil {
			b.Null()
			return
		}
		b.Marked(true, nil, func() { writePropertyValue(b, data.Element) })
	case resource.Output:
		element := data.Element
		if !data.Known {
			element = resource.PropertyValue{V: resource.Computed{}}
		}
		marks{data.Secret, data.Dependencies}.write(b, func() { writePropertyValue(b, element) })
	case *resource.Asset, *resource.Archive:
		writeMember(b, data)
	case resource.ResourceReference:
		writeReference(b, data)
	default:
		b.Decline()
	}
}

func writePropertyMap(b *direct.Builder, m resource.PropertyMap) {
	b.Map(func() {
		left := len(m)
		for key, value := range m {
			b.Key(string(key))
			writePropertyValue(b, value)
			// The iterator is slow to find that nothing is left.
			if left--; left == 0 {
				break
			}
		}
	})
}

func writePropertyValues(b *direct.Builder, items []resource.PropertyValue) {
	b.List(func() {
		for _, item := range items {
			writePropertyValue(b, item)
		}
	})
}

func writeProperty(b *direct.Builder, v property.Value) {
	switch dependencies := v.Dependencies(); {
	case len(dependencies) > 0 || v.Secret():
		data := v.WithSecret(false).WithDependencies(nil)
		marks{v.Secret(), dependencies}.write(b, func() { writeProperty(b, data) })
	case v.IsString():
		b.Text(v.AsString())
	case v.IsMap():
		writeMap(b, v.AsMap())
	case v.IsNumber():
		b.Number(v.AsNumber())
	case v.IsBool():
		b.Bool(v.AsBool())
	case v.IsArray():
		writeArray(b, v.AsArray())
	case v.IsNull():
		b.Null()
	case v.IsComputed():
		b.Unknown()
	case v.IsResourceReference():
		writeReference(b, olderReference(v.AsResourceReference()))
	default:
		writeMember(b, dataOf(v))
	}
}

func writeMap(b *direct.Builder, m property.Map) {
	b.Map(func() {
		left := m.Len()
		m.All(func(key string, value property.Value) bool {
			b.Key(key)
			writeProperty(b, value)
			left--
			return left > 0
		})
	})
}

func writeArray(b *direct.Builder, a property.Array) {
	b.List(func() {
		for _, item := range a.All {
			writeProperty(b, item)
		}
	})
}

func (m marks) write(b *direct.Builder, data func()) {
	urns := make([]resourceref.URN, 0, 8) // Most lists fit, and this one stays on the stack.
	for _, urn := range m.dependencies {
		urns = append(urns, resourceref.URN(urn))
	}
	b.Marked(m.secret, urns, data)
}

func writeMember(b *direct.Builder, theirs any) {
	if member, err := (memberReader{}).read(theirs); err != nil {
		b.Decline()
	} else {
		b.Member(member)
	}
}

func writeReference(b *direct.Builder, theirs resource.ResourceReference) {
	if ref, err := fromResourceReference(theirs); err != nil {
		b.Decline()
	} else {
		b.Ref(ref)
	}
}
