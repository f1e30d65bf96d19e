package main

import (
	"encoding/json"
	"errors"
	"fmt"

	vt "github.com/planetscale/vtprotobuf/types/known/structpb"
	"github.com/pulumi/pulumi/pkg/v3/resource/stack"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/mapper"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/propertyrpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/internal/test/workload"
	"github.com/pvwire/pvwire/secret"
)

// contest is one direction on one workload. Making it checks that the sides agree.
type contest struct {
	direction    string
	ours, theirs operation
	err          error
}

// side is one codec's way to do a job, and a way to compare its result.
type side[T any] struct {
	run     func() (T, error)
	asValue func(T) (codec.Value, error)
}

func (s side[T]) result() (codec.Value, error) {
	result, err := s.run()
	if err != nil {
		return codec.Value{}, err
	}
	return s.asValue(result)
}

func newContest[A, B any](direction string, ours side[A], theirs side[B]) contest {
	a, ourErr := ours.result()
	b, theirErr := theirs.result()
	err := errors.Join(ourErr, theirErr)
	if length, _ := a.Len(); err == nil && (length == 0 || !a.Equal(b)) {
		err = fmt.Errorf("the sides disagree: %v", codec.Diff(a, b))
	}
	return contest{direction, func() error { return discard(ours.run()) }, func() error { return discard(theirs.run()) }, err}
}

var keepAll = plugin.MarshalOptions{KeepUnknowns: true, KeepSecrets: true, KeepResources: true, KeepOutputValues: true}

func ofValue(v codec.Value) (codec.Value, error)       { return v, nil }
func ofStruct(s *structpb.Struct) (codec.Value, error) { return codec.Decode[codec.Value](s) }
func ofBytes(wire []byte) (codec.Value, error)         { return codec.DecodeBytes[codec.Value](wire) }
func ofProperties(m property.Map) (codec.Value, error) { return ofStruct(propertyrpc.Marshal(m)) }

func ofPropertyMap(m resource.PropertyMap) (codec.Value, error) {
	s, err := plugin.MarshalProperties(m, keepAll)
	if err != nil {
		return codec.Value{}, err
	}
	return ofStruct(s)
}

func contests(w workload.Workload) ([]contest, error) {
	// Without the deterministic option, the keys are in random order.
	wire, wireErr := proto.Marshal(w.Struct)
	v, ourErr := ofStruct(w.Struct)
	properties, theirErr := propertyrpc.Unmarshal(w.Struct)
	text, textErr := pvjson.Encode(v, pvjson.State, codec.RevealSecrets(), codec.DropDependencies())
	all := []contest{
		newContest("Struct to Value",
			side[codec.Value]{func() (codec.Value, error) { return codec.Decode[codec.Value](w.Struct) }, ofValue},
			side[property.Map]{func() (property.Map, error) { return propertyrpc.Unmarshal(w.Struct) }, ofProperties}),
		newContest("Value to Struct",
			side[*structpb.Struct]{func() (*structpb.Struct, error) { return codec.Encode(v) }, ofStruct},
			side[*structpb.Struct]{func() (*structpb.Struct, error) { return propertyrpc.Marshal(properties), nil }, ofStruct}),
		newContest("bytes to Value",
			side[codec.Value]{func() (codec.Value, error) { return codec.DecodeBytes[codec.Value](wire) }, ofValue},
			side[property.Map]{func() (property.Map, error) { return theirBytes(wire) }, ofProperties}),
		newContest("Value to bytes",
			side[[]byte]{func() ([]byte, error) { return codec.EncodeBytes(v) }, ofBytes},
			side[[]byte]{func() ([]byte, error) { return (*vt.Struct)(propertyrpc.Marshal(properties)).MarshalVT() }, ofBytes}),
		newContest("state JSON to Value",
			side[codec.Value]{func() (codec.Value, error) { return pvjson.Decode(text, pvjson.State) }, ofValue},
			side[resource.PropertyMap]{func() (resource.PropertyMap, error) { return theirState(text) }, ofPropertyMap}),
	}
	if w.Name == "small" {
		all = append(all, typedContests(w.Struct)...)
	}
	return all, errors.Join(wireErr, ourErr, theirErr, textErr)
}

func theirBytes(wire []byte) (property.Map, error) {
	var s structpb.Struct
	if err := (*vt.Struct)(&s).UnmarshalVT(wire); err != nil {
		return property.Map{}, err
	}
	return propertyrpc.Unmarshal(&s)
}

func theirState(text []byte) (resource.PropertyMap, error) {
	var plain map[string]any
	if err := json.Unmarshal(text, &plain); err != nil {
		return nil, err
	}
	return stack.DeserializeProperties(plain, config.NopDecrypter)
}

type (
	ourDatabase = workload.Database[secret.Value[string]]
	// The mapper has no secret type, so its struct holds the envelopes.
	theirDatabase = workload.Database[map[string]any]
)

func typedContests(s *structpb.Struct) []contest {
	ourDecode := func() (ourDatabase, error) { return codec.Decode[ourDatabase](s) }
	theirDecode := func() (db theirDatabase, err error) {
		if err := mapper.Map(s.AsMap(), &db); err != nil {
			return db, err
		}
		return db, nil
	}
	// An error here comes again in the first contest.
	ours, _ := ourDecode()
	theirs, _ := theirDecode()
	return []contest{
		newContest("Struct to a Go struct",
			side[ourDatabase]{ourDecode, func(db ourDatabase) (codec.Value, error) { return codec.ValueOf(db) }},
			side[theirDatabase]{theirDecode, func(db theirDatabase) (codec.Value, error) {
				return side[*structpb.Struct]{func() (*structpb.Struct, error) { return theirEncode(&db) }, ofStruct}.result()
			}}),
		newContest("Go struct to Struct",
			side[*structpb.Struct]{func() (*structpb.Struct, error) { return codec.Encode(&ours) }, ofStruct},
			side[*structpb.Struct]{func() (*structpb.Struct, error) { return theirEncode(&theirs) }, ofStruct}),
	}
}

func theirEncode(db *theirDatabase) (*structpb.Struct, error) {
	plain, err := mapper.Unmap(db)
	if err != nil {
		return nil, err
	}
	return structpb.NewStruct(plain)
}
