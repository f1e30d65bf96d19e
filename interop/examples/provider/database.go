package main

import (
	"context"
	"net/url"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
)

// databaseArgs are the inputs of demo:index:Database. A program may make any input
// secret or unknown, so each is an Output or a Value, which keep both.
type databaseArgs struct {
	Password codec.Output[string]          `pulumi:"password,required,secret"`
	Port     codec.Output[uint16]          `pulumi:"port"`
	Schema   codec.Output[*asset.Asset]    `pulumi:"schema"`
	Primary  codec.Output[resourceref.Ref] `pulumi:"primary"`
	Settings codec.Value                   `pulumi:"settings,omitzero"` // Any shape, with each secret left in its place.
}

type databaseState struct {
	databaseArgs
	Host codec.Output[string] `pulumi:"host"`
	URL  codec.Output[string] `pulumi:"url"`
}

func (p *provider) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	args, err := codec.Decode[databaseArgs](req.GetNews(), codec.RefuseExtraKeys())
	if err != nil {
		return &pulumirpc.CheckResponse{Failures: failures(err)}, nil
	}
	if args.Port.IsAbsent() {
		args.Port = codec.KnownOutput[uint16](5432)
	}
	inputs, err := p.encode(args, true)
	return &pulumirpc.CheckResponse{Inputs: inputs}, err
}

func (*provider) Diff(_ context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	olds, err := codec.Decode[codec.Value](req.GetOldInputs())
	if err != nil {
		return nil, err
	}
	news, err := codec.Decode[codec.Value](req.GetNews())
	if err != nil {
		return nil, err
	}
	resp := &pulumirpc.DiffResponse{
		Changes: pulumirpc.DiffResponse_DIFF_NONE, HasDetailedDiff: true, DetailedDiff: map[string]*pulumirpc.PropertyDiff{},
	}
	for _, change := range codec.Diff(olds, news) {
		kind := pulumirpc.PropertyDiff_UPDATE
		switch change.What {
		case codec.Added:
			kind = pulumirpc.PropertyDiff_ADD
		case codec.Removed:
			kind = pulumirpc.PropertyDiff_DELETE
		}
		resp.Changes = pulumirpc.DiffResponse_DIFF_SOME
		resp.DetailedDiff[change.Path.String()] = &pulumirpc.PropertyDiff{Kind: kind, InputDiff: true}
	}
	return resp, nil
}

func (p *provider) Create(_ context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	// A real provider would call its service here, unless this is a preview.
	id := ""
	if !req.GetPreview() {
		id = "db-" + req.GetName()
	}
	state, err := p.state(id, req.GetProperties(), req.GetPreview())
	return &pulumirpc.CreateResponse{Id: id, Properties: state}, err
}

func (p *provider) Update(_ context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	state, err := p.state(req.GetId(), req.GetNews(), req.GetPreview())
	return &pulumirpc.UpdateResponse{Properties: state}, err
}

func (*provider) Delete(context.Context, *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

// state returns the outputs of a database, whose id is empty until it exists.
func (p *provider) state(id string, inputs *structpb.Struct, preview bool) (*structpb.Struct, error) {
	args, err := codec.Decode[databaseArgs](inputs)
	if err != nil {
		return nil, err
	}
	if id == "" {
		unknown := codec.UnknownOutput[string]()
		return p.encode(databaseState{args, unknown, unknown.WithSecret()}, preview)
	}
	host := id + ".example"
	// What Apply makes of a secret is secret, and of an unknown unknown.
	address := codec.Apply(args.Password, func(password string) string {
		return (&url.URL{Scheme: "db", User: url.UserPassword("admin", password), Host: host}).String()
	})
	return p.encode(databaseState{args, codec.KnownOutput(host), address}, preview)
}
