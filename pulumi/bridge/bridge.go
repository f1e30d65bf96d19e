// Package bridge lets the codec read and write the types of Pulumi's Go SDK, so that
// existing code can move to pvwire one function at a time.
package bridge

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/direct"
)

// Types returns the option with which codec.ValueOf, Into, Encode and Decode understand
// these types, at any depth:
//
//	resource.PropertyValue, and so resource.PropertyMap
//	property.Value, property.Map and property.Array
//	resource.Asset and resource.Archive; pulumi.Asset, pulumi.Archive and pulumi.AssetOrArchive
//	resource.ResourceReference and property.ResourceReference
//	auto.OutputValue, and so auto.OutputMap
//	apitype.ResourceV3, DeploymentV3, UntypedDeployment, CheckpointV3 and SecretV1
//
// Secrets, unknowns and dependencies are kept in both directions, and one that a type
// cannot hold is an error. Nested secrets merge into one, and all unknowns are alike.
// Pulumi's types print their secrets, so take care with what you decode into them.
//
// The inputs and outputs in apitype's structs are plain Go maps in the state form. So
// with this option, an envelope or the unknown sentinel in any map[string]any or []any
// is encoded as what it stands for. An encrypted secret becomes a sealed one.
//
// Whole trees of resource.PropertyValue and property.Value take a direct route, which is several
// times as fast. It is off in a call that also adapts a type that those trees may hold, such as
// string or resource.Asset.
//
// A pulumi.Output and a pulumi.Resource are asynchronous, and so an error.
func Types() codec.Option { return typesWithRoutes }

var typesWithRoutes = direct.Option([]codec.Option{types(0)}, routes...)

// types returns the option for what lies inside that many values with dependencies.
func types(dependents int) codec.Option {
	return join(
		propertyValues(dependents), properties(dependents), assets, programAssets, automationOutputs,
		looseStateData, stateSecrets, stateStruct[apitype.ResourceV3](), stateStruct[apitype.DeploymentV3](),
		stateStruct[apitype.UntypedDeployment](), stateStruct[apitype.CheckpointV3](),
		asynchronous[pulumi.Resource]("a pulumi.Resource learns its URN and ID asynchronously; use a resourceref.Ref"),
		asynchronous[pulumi.Output]("a pulumi.Output is asynchronous; convert its value inside ApplyT, or use codec.Output"),
	)
}

// join makes one option of several.
func join[Option ~func(Settings), Settings any](options ...Option) Option {
	return func(s Settings) {
		for _, apply := range options {
			apply(s)
		}
	}
}

func asynchronous[T any](detail string) codec.Option {
	refusal := func() error { return &codec.Error{Err: codec.ErrUnsupported, Detail: detail} }
	return codec.Adapt(
		func(T) (any, error) { return nil, refusal() },
		func(codec.Value) (none T, err error) { return none, refusal() },
	)
}
