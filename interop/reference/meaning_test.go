package reference

import (
	"cmp"
	"math"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumiarchive "github.com/pulumi/pulumi/sdk/v3/go/common/resource/archive"
	pulumiasset "github.com/pulumi/pulumi/sdk/v3/go/common/resource/asset"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
)

// meaning is what a value says, whatever its spelling. Each side's values become
// meanings through that side's accessors alone, so neither judges itself.
type meaning struct {
	marks
	// Data is nil, a bool, a string, a []meaning, a map[string]meaning, or one of
	// the types below.
	Data any
}

// marks include those of the containers around a value.
type marks struct {
	Secret       bool
	Dependencies []string
}

type (
	unknown struct{}
	// numberBits tells apart NaNs, and the two zeros.
	numberBits uint64
	reference  struct {
		URN, ID, Version, Name, Type string
		IDUnknown                    bool
	}
	// contents is an asset or archive, with only the source that wins.
	contents struct {
		Archive, HashOnly     bool
		Hash, Text, Path, URI string
		Members               map[string]contents
	}
)

func addMarks[URN ~string](m marks, secret bool, urns []URN) marks {
	all := slices.Clone(m.Dependencies)
	for _, urn := range urns {
		all = append(all, string(urn))
	}
	slices.Sort(all)
	return marks{m.Secret || secret, slices.Compact(all)}
}

// completed fills in what the URN implies, since only some writers repeat it.
func (r reference) completed() reference {
	if urn := resource.URN(r.URN); urn.IsValid() {
		r.Name, r.Type = cmp.Or(r.Name, urn.Name()), cmp.Or(r.Type, string(urn.Type()))
	}
	return r
}

// withoutDependencies is what the state form keeps of a meaning.
func (m meaning) withoutDependencies() meaning {
	switch data := m.Data.(type) {
	case []meaning:
		m.Data = listMeaning(data, meaning.withoutDependencies)
	case map[string]meaning:
		m.Data = mapMeaning(data, meaning.withoutDependencies)
	}
	m.Dependencies = nil
	return m
}

func listMeaning[V any](items []V, of func(V) meaning) []meaning {
	list := []meaning{}
	for _, item := range items {
		list = append(list, of(item))
	}
	return list
}

func mapMeaning[K ~string, V any](entries map[K]V, of func(V) meaning) map[string]meaning {
	m := map[string]meaning{}
	for key, value := range entries {
		m[string(key)] = of(value)
	}
	return m
}

func ourMeaning(v codec.Value) meaning { return ourMeaningInside(marks{}, v) }

func ourMeaningInside(around marks, v codec.Value) meaning {
	m := meaning{marks: addMarks(around, v.IsSecret(), v.Dependencies())}
	if v.IsSecret() {
		v = v.Reveal()
	}
	switch v.Kind() {
	case codec.KindNull:
	case codec.KindBool:
		m.Data, _ = v.AsBool()
	case codec.KindNumber:
		number, _ := v.AsNumber()
		m.Data = numberBits(math.Float64bits(number))
	case codec.KindString:
		m.Data, _ = v.AsString()
	case codec.KindList:
		list := []meaning{}
		for _, item := range v.Items() {
			list = append(list, ourMeaningInside(m.marks, item))
		}
		m.Data = list
	case codec.KindMap:
		entries := map[string]meaning{}
		for key, value := range v.Entries() {
			entries[key] = ourMeaningInside(m.marks, value)
		}
		m.Data = entries
	case codec.KindAsset:
		a, _ := v.AsAsset()
		m.Data = ourContents(a)
	case codec.KindArchive:
		a, _ := v.AsArchive()
		m.Data = ourContents(a)
	case codec.KindRef:
		r, _ := v.AsRef()
		m.Data = reference{string(r.URN), r.ID, r.PackageVersion, r.Name, string(r.Type), r.IDUnknown}.completed()
	case codec.KindUnknown:
		m.Data = unknown{}
	default:
		m.Data = v.Kind() // Pulumi has no such kind, so this equals nothing of theirs.
	}
	return m
}

func ourContents(member asset.Member) contents {
	c := contents{Hash: member.Hash(), HashOnly: member.Source() == asset.HashOnly, Members: map[string]contents{}}
	c.Path, _ = member.Path()
	c.URI, _ = member.URI()
	switch member := member.(type) {
	case *asset.Asset:
		c.Text, _ = member.Text()
	case *asset.Archive:
		c.Archive = true
		members, _ := member.Members()
		for name, inner := range members {
			c.Members[name] = ourContents(inner)
		}
	}
	return c
}

func bagMeaning(bag resource.PropertyMap) meaning {
	return pluginMeaning(marks{}, resource.NewProperty(bag))
}

func pluginMeaning(around marks, v resource.PropertyValue) meaning {
	m := meaning{marks: around}
	child := func(v resource.PropertyValue) meaning { return pluginMeaning(around, v) }
	switch {
	case v.IsSecret():
		return pluginMeaning(marks{true, around.Dependencies}, v.SecretValue().Element)
	case v.IsOutput():
		output := v.OutputValue()
		if m.marks = addMarks(around, output.Secret, output.Dependencies); output.Known {
			return pluginMeaning(m.marks, output.Element)
		}
		m.Data = unknown{}
	case v.IsComputed():
		m.Data = unknown{}
	case v.IsNumber():
		m.Data = numberBits(math.Float64bits(v.NumberValue()))
	case v.IsArray():
		m.Data = listMeaning(v.ArrayValue(), child)
	case v.IsObject():
		m.Data = mapMeaning(v.ObjectValue(), child)
	case v.IsAsset(), v.IsArchive():
		m.Data = theirContents(v.V)
	case v.IsResourceReference():
		r := v.ResourceReferenceValue()
		id, _ := r.IDString()
		m.Data = reference{string(r.URN), id, r.PackageVersion, r.Name, r.Type, r.ID.IsComputed()}.completed()
	default:
		m.Data = v.V
	}
	return m
}

func propertyMeaning(around marks, v property.Value) meaning {
	m := meaning{marks: addMarks(around, v.Secret(), v.Dependencies())}
	child := func(v property.Value) meaning { return propertyMeaning(m.marks, v) }
	switch {
	case v.IsComputed():
		m.Data = unknown{}
	case v.IsBool():
		m.Data = v.AsBool()
	case v.IsNumber():
		m.Data = numberBits(math.Float64bits(v.AsNumber()))
	case v.IsString():
		m.Data = v.AsString()
	case v.IsArray():
		m.Data = listMeaning(v.AsArray().AsSlice(), child)
	case v.IsMap():
		m.Data = mapMeaning(v.AsMap().AsMap(), child)
	case v.IsAsset():
		m.Data = theirContents(v.AsAsset())
	case v.IsArchive():
		m.Data = theirContents(v.AsArchive())
	case v.IsResourceReference():
		r := v.AsResourceReference()
		id, _ := r.IDString()
		m.Data = reference{string(r.URN), id, r.PackageVersion, r.Name, r.Type, r.ID.IsComputed()}.completed()
	}
	return m
}

// theirContents takes an asset or archive, for which Pulumi has no common type.
func theirContents(member any) contents {
	c := contents{Members: map[string]contents{}}
	switch a := member.(type) {
	case *pulumiasset.Asset:
		c.Hash, c.Path, c.HashOnly = a.Hash, a.Path, !a.HasContents()
		c.Text, _ = a.GetText()
		if !a.IsPath() {
			c.URI = a.URI
		}
	case *pulumiarchive.Archive:
		c.Archive, c.Hash, c.Path, c.URI, c.HashOnly = true, a.Hash, a.Path, a.URI, !a.HasContents()
		for name, inner := range a.Assets {
			c.Members[name] = theirContents(inner)
		}
	}
	return c
}
