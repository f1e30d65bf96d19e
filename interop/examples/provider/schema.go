package main

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pvwire/pvwire/codec/schema"
)

func (*provider) GetSchema(context.Context, *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	text, err := schema.Write(schema.Provider{
		Name: "demo", Version: version, Description: "Databases that exist only as files.",
		Settings: defaultSettings,
		Resources: map[string]schema.Resource{
			"demo:index:Database": {Description: "One database.", Inputs: databaseDefaults, Outputs: databaseState{}},
			"demo:index:Cluster": {
				Description: "A component with a database in it.", Component: true, Inputs: clusterArgs{}, Outputs: clusterState{},
				Methods: map[string]schema.Function{"login": {Arguments: loginArgs{}, Result: loginResult{}}},
			},
		},
		Functions: map[string]schema.Function{
			"demo:index:digest":      {Description: "Hashes a text.", Arguments: digestArgs{}, Result: digestResult{}},
			"demo:index:getSettings": {Description: "Returns the provider's settings.", Result: settings{}},
		},
	})
	return &pulumirpc.GetSchemaResponse{Schema: string(text)}, err
}
