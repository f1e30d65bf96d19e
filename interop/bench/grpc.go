package main

import (
	"context"
	"errors"
	"net"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/propertyrpc"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/workload"
)

// echoProvider decodes an Invoke's arguments and encodes them as its result, behind
// the stock stubs. The token says with which codec.
type echoProvider struct {
	pulumirpc.UnimplementedResourceProviderServer
}

func (echoProvider) Invoke(_ context.Context, req *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	if req.GetTok() == "propertyrpc" {
		properties, err := propertyrpc.Unmarshal(req.GetArgs())
		return &pulumirpc.InvokeResponse{Return: propertyrpc.Marshal(properties)}, err
	}
	v, err := ofStruct(req.GetArgs())
	if err != nil {
		return nil, err
	}
	result, err := codec.Encode(v)
	return &pulumirpc.InvokeResponse{Return: result}, err
}

// The same two messages with the Struct declared as bytes, which is the same on the
// wire. These well-known types happen to have just those fields.
type (
	bytesRequest  = anypb.Any             // string tok = 1; bytes args = 2;
	bytesResponse = wrapperspb.BytesValue // bytes return = 1;
)

var bytesService = grpc.ServiceDesc{
	ServiceName: pulumirpc.ResourceProvider_ServiceDesc.ServiceName,
	Methods: []grpc.MethodDesc{{
		MethodName: "Invoke",
		Handler: func(_ any, _ context.Context, read func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
			var req bytesRequest
			if err := read(&req); err != nil {
				return nil, err
			}
			v, err := ofBytes(req.GetValue())
			if err != nil {
				return nil, err
			}
			result, err := codec.EncodeBytes(v)
			return &bytesResponse{Value: result}, err
		},
	}},
}

// serve starts a service on loopback, and connects to it.
func serve(service *grpc.ServiceDesc, implementation any) (conn *grpc.ClientConn, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	server := grpc.NewServer()
	server.RegisterService(service, implementation)
	go server.Serve(listener) //nolint:errcheck // A failure shows as a failed call.
	conn, err = grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	return conn, server.Stop, err
}

func invoke(conn *grpc.ClientConn, token string, args *structpb.Struct) (*structpb.Struct, error) {
	resp, err := pulumirpc.NewResourceProviderClient(conn).Invoke(context.Background(), &pulumirpc.InvokeRequest{Tok: token, Args: args})
	return resp.GetReturn(), err
}

// callContests are whole calls: the client encodes, the server decodes and encodes,
// and the client decodes.
func callContests(w workload.Workload, stock, asBytes *grpc.ClientConn) ([]contest, error) {
	v, ourErr := ofStruct(w.Struct)
	properties, theirErr := propertyrpc.Unmarshal(w.Struct)
	theirs := side[property.Map]{func() (property.Map, error) {
		result, err := invoke(stock, "propertyrpc", propertyrpc.Marshal(properties))
		if err != nil {
			return property.Map{}, err
		}
		return propertyrpc.Unmarshal(result)
	}, ofProperties}
	throughStubs := func(conn *grpc.ClientConn) side[codec.Value] {
		return side[codec.Value]{func() (codec.Value, error) {
			s, err := codec.Encode(v)
			if err == nil {
				s, err = invoke(conn, "pvwire", s)
			}
			if err != nil {
				return codec.Value{}, err
			}
			return ofStruct(s)
		}, ofValue}
	}
	bytesOnly := side[codec.Value]{func() (codec.Value, error) {
		var resp bytesResponse
		wire, err := codec.EncodeBytes(v)
		if err == nil {
			err = asBytes.Invoke(context.Background(), pulumirpc.ResourceProvider_Invoke_FullMethodName, &bytesRequest{TypeUrl: "pvwire", Value: wire}, &resp)
		}
		if err != nil {
			return codec.Value{}, err
		}
		return ofBytes(resp.GetValue())
	}, ofValue}
	// A stock client must not be able to tell the two servers apart.
	crossErr := newContest("", throughStubs(asBytes), theirs).err
	return []contest{newContest("stock stubs", throughStubs(stock), theirs), newContest("fields as bytes", bytesOnly, theirs)},
		errors.Join(ourErr, theirErr, crossErr)
}

func (r report) grpc() error {
	stock, stopStock, err := serve(&pulumirpc.ResourceProvider_ServiceDesc, echoProvider{})
	if err != nil {
		return err
	}
	defer stopStock()
	asBytes, stopBytes, err := serve(&bytesService, nil)
	if err != nil {
		return err
	}
	defer stopBytes()
	return r.table("a gRPC call on loopback", func(w workload.Workload) ([]contest, error) { return callContests(w, stock, asBytes) })
}
