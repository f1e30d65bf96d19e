// Package sdk holds what a Pulumi provider or SDK does around the codec, as pure
// functions. It imports no gRPC: the caller copies the results into Pulumi's messages.
//
// For a provider:
//
//	Handshake, Configure   [FromMessages], and codec.JSONStrings for the settings
//	Check                  [Check]
//	Diff                   [Diff]
//	Create, Update         [DecodePlain] and [InputMarks.Encode], or [Apply] and [Encode]
//	Read                   [ReadInputs], and for the outputs [InputMarks.Encode]
//	Construct, Call        [MergeDependencies] and [SplitDependencies]
//	a cloud's API          [PlainJSON]
//
// For an SDK, [FromDeploymentInfo] learns what the engine accepts, [ResourceInputs]
// prepares a registration, and [Registration.Resolve] settles its outputs. [Downgrade]
// and [Portable] rewrite any value for its reader.
package sdk
