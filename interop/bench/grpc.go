package main

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/propertyrpc"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvgrpc"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/workload"
	"github.com/pvwire/pvwire/pulumi/monitor"
)

func (r report) grpc() error {
	p, err := startPeer()
	if err != nil {
		return err
	}
	defer p.stop()
	if err := r.table("the time of a call, the peer's included", p.contests); err != nil {
		return err
	}
	r.clock = cpuClock
	return r.table("\nour side's CPU for a call", p.contests)
}

// contests are whole calls, in which our side encodes a bag and decodes the answer. Each is
// beside the same call with the stock stubs and propertyrpc.
func (p *peer) contests(w workload.Workload) ([]contest, error) {
	v, ourErr := ofStruct(w.Struct)
	properties, theirErr := propertyrpc.Unmarshal(w.Struct)
	request, requestErr := proto.Marshal(&pulumirpc.InvokeRequest{Tok: echo, Args: w.Struct})
	fast := grpc.ForceCodec(pvgrpc.Codec{})
	stock := p.propertyrpcCall(echo, properties)
	return []contest{
		newContest("pvwire, stock codec", p.pvwireCall(v), stock),
		newContest("pvwire, pvgrpc", p.pvwireCall(v, fast), stock),
		newContest("pvwire, pvgrpc, no network", serving(request, pvgrpc.Codec{}, echoWithPvwire), serving(request, stockCodec{}, echoWithPropertyrpc)),
		newContest("propertyrpc, pvgrpc", p.propertyrpcCall(echo, properties, fast), stock),
		newContest("fields as bytes", p.bytesCall(pulumirpc.ResourceProvider_Invoke_FullMethodName, v), stock),
		newContest("fields as bytes, on both ends", p.bytesCall("/bench.Bytes/Invoke", v), p.propertyrpcCall(recode, properties)),
		newContest("monitor", p.monitorCall(v), p.stockRegistration(properties)),
	}, errors.Join(ourErr, theirErr, requestErr)
}

func (p *peer) invoke(function string, args *structpb.Struct, opts []grpc.CallOption) (*structpb.Struct, error) {
	resp, err := pulumirpc.NewResourceProviderClient(p.conn).Invoke(context.Background(), &pulumirpc.InvokeRequest{Tok: function, Args: args}, opts...)
	return resp.GetReturn(), err
}

func (p *peer) propertyrpcCall(function string, properties property.Map, opts ...grpc.CallOption) side[property.Map] {
	return side[property.Map]{func() (property.Map, error) {
		result, err := p.invoke(function, propertyrpc.Marshal(properties), opts)
		if err != nil {
			return property.Map{}, err
		}
		return propertyrpc.Unmarshal(result)
	}, ofProperties}
}

func (p *peer) pvwireCall(v codec.Value, opts ...grpc.CallOption) side[codec.Value] {
	return side[codec.Value]{func() (codec.Value, error) {
		s, err := codec.Encode(v)
		if err == nil {
			s, err = p.invoke(echo, s, opts)
		}
		if err != nil {
			return codec.Value{}, err
		}
		return ofStruct(s)
	}, ofValue}
}

// An Invoke's two messages with the Struct declared as bytes, which is the same on the wire.
// These well-known types happen to have just those fields.
type (
	bytesRequest  = anypb.Any             // string tok = 1; bytes args = 2;
	bytesResponse = wrapperspb.BytesValue // bytes return = 1;
)

func (p *peer) bytesCall(method string, v codec.Value) side[codec.Value] {
	return side[codec.Value]{func() (codec.Value, error) {
		var resp bytesResponse
		wire, err := codec.EncodeBytes(v)
		if err == nil {
			err = p.conn.Invoke(context.Background(), method, &bytesRequest{TypeUrl: echo, Value: wire}, &resp)
		}
		if err != nil {
			return codec.Value{}, err
		}
		return ofBytes(resp.GetValue())
	}, ofValue}
}

// monitorCall registers a remote component, which sends every kind of value. Unlike its
// peer, it also works out the dependencies of each property.
func (p *peer) monitorCall(v codec.Value) side[monitor.Resource] {
	return side[monitor.Resource]{
		func() (monitor.Resource, error) {
			return p.monitor.RegisterResource(context.Background(), monitor.Remote, "a:b:C", "echo", v, monitor.Options{})
		},
		func(r monitor.Resource) (outputs codec.Value, err error) {
			if err := r.Into(&outputs); err != nil {
				return outputs, err
			}
			return outputs.Delete(codec.Path{}.Key("urn"))
		},
	}
}

func (p *peer) stockRegistration(properties property.Map) side[property.Map] {
	return side[property.Map]{
		func() (property.Map, error) {
			resp, err := pulumirpc.NewResourceMonitorClient(p.conn).RegisterResource(context.Background(),
				&pulumirpc.RegisterResourceRequest{Type: "a:b:C", Name: "echo", Remote: true, Object: propertyrpc.Marshal(properties)})
			if err != nil {
				return property.Map{}, err
			}
			return propertyrpc.Unmarshal(resp.GetObject())
		},
		func(m property.Map) (codec.Value, error) {
			outputs, err := ofProperties(m)
			if err != nil {
				return outputs, err
			}
			return sdk.Registration{URN: echoedURN, Outputs: outputs}.Resolve(slices.Collect(maps.Keys(m.AsMap()))...)
		},
	}
}

type messageCodec interface {
	Marshal(message any) ([]byte, error)
	Unmarshal(serialized []byte, message any) error
}

// stockCodec does what gRPC's own codec does.
type stockCodec struct{}

func (stockCodec) Marshal(m any) ([]byte, error)   { return proto.Marshal(m.(proto.Message)) }
func (stockCodec) Unmarshal(b []byte, m any) error { return proto.Unmarshal(b, m.(proto.Message)) }

// serving is a provider's work from the bytes of a request to those of its response.
func serving(request []byte, messages messageCodec, handle func(*structpb.Struct) (*structpb.Struct, error)) side[[]byte] {
	return side[[]byte]{
		func() ([]byte, error) {
			var req pulumirpc.InvokeRequest
			if err := messages.Unmarshal(request, &req); err != nil {
				return nil, err
			}
			result, err := handle(req.GetArgs())
			if err != nil {
				return nil, err
			}
			return messages.Marshal(&pulumirpc.InvokeResponse{Return: result})
		},
		func(response []byte) (codec.Value, error) {
			var resp pulumirpc.InvokeResponse
			if err := proto.Unmarshal(response, &resp); err != nil {
				return codec.Value{}, err
			}
			return ofStruct(resp.GetReturn())
		},
	}
}

func echoWithPvwire(args *structpb.Struct) (*structpb.Struct, error) {
	v, err := ofStruct(args)
	if err != nil {
		return nil, err
	}
	return codec.Encode(v)
}

func echoWithPropertyrpc(args *structpb.Struct) (*structpb.Struct, error) {
	properties, err := propertyrpc.Unmarshal(args)
	return propertyrpc.Marshal(properties), err
}
