package main

import (
	"errors"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/mapper"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/propertyrpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/workload"
	"github.com/pvwire/pvwire/pulumi/bridge"
)

func (r report) bridge() error {
	r.clock = cpuClock
	return r.table("Pulumi's types, CPU time", bridgeContests)
}

// pulumiType is one of Pulumi's types for a property bag, with Pulumi's own codec for it.
type pulumiType[T any] struct {
	name      string
	unmarshal func(*structpb.Struct) (T, error)
	marshal   func(T) (*structpb.Struct, error)
}

var (
	olderType = pulumiType[resource.PropertyMap]{
		"resource.PropertyMap",
		func(s *structpb.Struct) (resource.PropertyMap, error) { return plugin.UnmarshalProperties(s, keepAll) },
		func(m resource.PropertyMap) (*structpb.Struct, error) { return plugin.MarshalProperties(m, keepAll) },
	}
	newerType = pulumiType[property.Map]{
		"property.Map",
		propertyrpc.Unmarshal,
		func(m property.Map) (*structpb.Struct, error) { return propertyrpc.Marshal(m), nil },
	}
)

func bridgeContests(w workload.Workload) ([]contest, error) {
	older, olderErr := olderType.contests(w.Struct)
	newer, newerErr := newerType.contests(w.Struct)
	all := slices.Concat(older, newer)
	if w.Name == "small" {
		all = append(all, mapperContests(w.Struct)...)
	}
	return all, errors.Join(olderErr, newerErr)
}

func (p pulumiType[T]) asValue(bag T) (codec.Value, error) {
	s, err := p.marshal(bag)
	if err != nil {
		return codec.Value{}, err
	}
	return ofStruct(s)
}

func (p pulumiType[T]) contests(s *structpb.Struct) ([]contest, error) {
	wire, wireErr := proto.Marshal(s)
	bag, bagErr := p.unmarshal(s)
	return []contest{
		newContest("Struct to "+p.name,
			side[T]{func() (T, error) { return codec.Decode[T](s, bridge.Types()) }, p.asValue},
			side[T]{func() (T, error) { return p.unmarshal(s) }, p.asValue}),
		newContest(p.name+" to Struct",
			side[*structpb.Struct]{func() (*structpb.Struct, error) { return codec.Encode(bag, bridge.Types()) }, ofStruct},
			side[*structpb.Struct]{func() (*structpb.Struct, error) { return p.marshal(bag) }, ofStruct}),
		newContest("bytes to "+p.name,
			side[T]{func() (T, error) { return codec.DecodeBytes[T](wire, bridge.Types()) }, p.asValue},
			side[T]{func() (none T, err error) {
				var s structpb.Struct
				if err := proto.Unmarshal(wire, &s); err != nil {
					return none, err
				}
				return p.unmarshal(&s)
			}, p.asValue}),
		newContest(p.name+" to bytes",
			side[[]byte]{func() ([]byte, error) { return codec.EncodeBytes(bag, bridge.Types()) }, ofBytes},
			side[[]byte]{func() ([]byte, error) {
				s, err := p.marshal(bag)
				if err != nil {
					return nil, err
				}
				return proto.Marshal(s)
			}, ofBytes}),
	}, errors.Join(wireErr, bagErr)
}

// mappedDatabase is the mapper's struct. The mapper cannot carry secrets, so it gets the two
// secrets as plain strings, which is less work than pvwire does.
type mappedDatabase = workload.Database[string]

// mapperContests measures the case of the migration guide: a PropertyMap into a Go struct, and back.
func mapperContests(s *structpb.Struct) []contest {
	// An error in these lines comes again in a contest.
	bag, _ := olderType.unmarshal(s)
	plainBag, _ := plugin.UnmarshalProperties(s, plugin.MarshalOptions{})
	ours, _ := ourMap(bag)
	theirs, _ := theirMap(plainBag)
	return []contest{
		newContest("resource.PropertyMap to a Go struct",
			side[ourDatabase]{func() (ourDatabase, error) { return ourMap(bag) }, revealed[ourDatabase]},
			side[mappedDatabase]{func() (mappedDatabase, error) { return theirMap(plainBag) }, revealed[mappedDatabase]}),
		newContest("Go struct to resource.PropertyMap",
			side[resource.PropertyMap]{func() (resource.PropertyMap, error) { return ourUnmap(&ours) }, revealed[resource.PropertyMap]},
			side[resource.PropertyMap]{func() (resource.PropertyMap, error) { return theirUnmap(&theirs) }, ofPropertyMap}),
	}
}

func revealed[T any](x T) (codec.Value, error) {
	v, err := codec.ValueOf(x, bridge.Types())
	return v.Reveal(), err
}

func ourMap(bag resource.PropertyMap) (db ourDatabase, err error) {
	v, err := codec.ValueOf(bag, bridge.Types())
	if err == nil {
		err = v.Into(&db)
	}
	return db, err
}

func ourUnmap(db *ourDatabase) (bag resource.PropertyMap, err error) {
	v, err := codec.ValueOf(db)
	if err == nil {
		err = v.Into(&bag, bridge.Types())
	}
	return bag, err
}

func theirMap(bag resource.PropertyMap) (db mappedDatabase, err error) {
	if err := mapper.Map(bag.Mappable(), &db); err != nil {
		return db, err
	}
	return db, nil
}

func theirUnmap(db *mappedDatabase) (resource.PropertyMap, error) {
	plain, err := mapper.Unmap(db)
	if err != nil {
		return nil, err
	}
	return resource.NewPropertyMapFromMap(plain), nil
}
