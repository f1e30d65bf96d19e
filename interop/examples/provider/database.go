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
	Password string           `pulumi:"password"        provider:"secret"`
	Port     uint16           `pulumi:"port"            description:"The TCP port to listen on."`
	Tier     tier             `pulumi:"tier,omitzero"   description:"What the database costs."`
	Zone     *string          `pulumi:"zone"            provider:"replaceOnChanges"`
	Public   bool             `pulumi:"public,omitzero" provider:"replaceOnChanges"`
	Clients  []string         `pulumi:"clients"         provider:"set"`
	Schema   *asset.Asset     `pulumi:"schema"          provider:"replaceOnChanges"`
	Primary  *resourceref.Ref `pulumi:"primary"         provider:"type=index:Database"`
	Settings map[string]any   `pulumi:"settings"`
}

var databaseDefaults = databaseArgs{Port: 5432}

type tier string

func (tier) EnumValues() []tier { return []tier{"free", "paid"} }

// An output that is left out of a preview is unknown to the program.
type databaseState struct {
	databaseArgs
	Host string `pulumi:"host,omitzero"`
	URL  string `pulumi:"url,omitzero"  provider:"secret" description:"The address, with the password."`
}

func (*provider) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return checkResponse(sdk.Check(req.GetNews(), databaseDefaults, codec.RefuseExtraKeys()))
}

func (*provider) Diff(_ context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	resp, err := diffResponse(sdk.Diff[databaseArgs](req.GetOldInputs(), req.GetNews(), req.GetIgnoreChanges()))
	// A database's ID comes from its name, so the old one and its replacement cannot both exist.
	resp.DeleteBeforeReplace = true
	return resp, err
}

func (p *provider) Create(_ context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	id := ""
	if !req.GetPreview() {
		id = "db-" + req.GetName()
	}
	state, err := p.save(id, req.GetProperties(), req.GetPreview())
	return &pulumirpc.CreateResponse{Id: id, Properties: state}, err
}

func (p *provider) Update(_ context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	state, err := p.save(req.GetId(), req.GetNews(), req.GetPreview())
	return &pulumirpc.UpdateResponse{Properties: state}, err
}

func (p *provider) save(id string, inputs *structpb.Struct, preview bool) (*structpb.Struct, error) {
	args, marks, err := sdk.DecodePlain[databaseArgs](inputs)
	if err != nil {
		return nil, err
	}
	// Encoding can fail, so it comes first: a database that Pulumi never hears of would be lost.
	state, err := p.state(id, args, marks)
	if err == nil && !preview {
		err = p.settings.Folder.put(id, args)
	}
	return state, err
}

// Read serves a refresh, which sends the old inputs, an import, which sends only the ID, and a
// program's get, for which older engines send what is known as properties only.
func (p *provider) Read(_ context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	known := req.GetInputs()
	if len(known.GetFields()) == 0 {
		known = req.GetProperties()
	}
	last, marks, err := sdk.DecodePlain[databaseArgs](known, codec.AllowMissing())
	if err != nil {
		return nil, err
	}
	args, found, err := p.settings.Folder.get(req.GetId(), last)
	if err != nil || !found {
		// A response with no ID says that the database is gone.
		return &pulumirpc.ReadResponse{}, err
	}
	inputs, err := sdk.ReadInputs(req, args, p.engine)
	if err != nil {
		return nil, err
	}
	state, err := p.state(req.GetId(), args, marks)
	return &pulumirpc.ReadResponse{Id: req.GetId(), Inputs: inputs, Properties: state}, err
}

func (p *provider) Delete(_ context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, p.settings.Folder.delete(req.GetId())
}

// state returns the outputs of a database, whose id is empty until it exists.
func (p *provider) state(id string, args databaseArgs, marks sdk.InputMarks) (*structpb.Struct, error) {
	state := databaseState{databaseArgs: args}
	if id != "" {
		state.Host = id + "." + p.settings.Domain
	}
	if id != "" && !marks.Field("password").HasUnknown() {
		state.URL = (&url.URL{Scheme: "db", User: url.UserPassword("admin", args.Password), Host: state.Host}).String()
	}
	return marks.Encode(state, p.engine)
}
