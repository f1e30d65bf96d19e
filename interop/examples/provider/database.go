package main

import (
	"context"
	"net/url"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/resourceref"
)

// databaseArgs are the inputs of demo:index:Database. They are plain Go types, though a
// program may make any of them secret or unknown.
type databaseArgs struct {
	Password string           `pulumi:"password"      provider:"secret"`
	Port     uint16           `pulumi:"port"`
	Zone     *string          `pulumi:"zone"          provider:"replaceOnChanges"`
	Schema   *asset.Asset     `pulumi:"schema"        provider:"replaceOnChanges"`
	Primary  *resourceref.Ref `pulumi:"primary"`
	Settings map[string]any   `pulumi:"settings"`
}

// An output that is left out of a preview is unknown to the program.
type databaseState struct {
	databaseArgs
	Host string `pulumi:"host,omitzero"`
	URL  string `pulumi:"url,omitzero"  provider:"secret"`
}

func (*provider) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return checkResponse(sdk.Check(req.GetNews(), databaseArgs{Port: 5432}, codec.RefuseExtraKeys()))
}

func (*provider) Diff(_ context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return diffResponse(sdk.Diff[databaseArgs](req.GetOldInputs(), req.GetNews(), req.GetIgnoreChanges()))
}

func (p *provider) Create(_ context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	// A real provider would call its service here, unless this is a preview.
	id := ""
	if !req.GetPreview() {
		id = "db-" + req.GetName()
	}
	state, err := p.state(id, req.GetProperties())
	return &pulumirpc.CreateResponse{Id: id, Properties: state}, err
}

func (p *provider) Update(_ context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	state, err := p.state(req.GetId(), req.GetNews())
	return &pulumirpc.UpdateResponse{Properties: state}, err
}

func (p *provider) Read(_ context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	state, err := p.state(req.GetId(), req.GetProperties())
	return &pulumirpc.ReadResponse{Id: req.GetId(), Properties: state}, err
}

func (*provider) Delete(context.Context, *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

// state returns the outputs of a database, whose id is empty until it exists.
func (p *provider) state(id string, inputs *structpb.Struct) (*structpb.Struct, error) {
	args, marks, err := sdk.DecodePlain[databaseArgs](inputs)
	if err != nil {
		return nil, err
	}
	state := databaseState{databaseArgs: args}
	if id != "" {
		state.Host = id + "." + p.settings.Domain
	}
	if id != "" && !marks.HasUnknown() {
		state.URL = (&url.URL{Scheme: "db", User: url.UserPassword("admin", args.Password), Host: state.Host}).String()
	}
	return marks.Encode(state, p.engine)
}
