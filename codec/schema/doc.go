// Package schema checks property values against Pulumi package schemas, and writes such schemas.
//
// A package schema is the JSON that "pulumi package get-schema" prints. It gives the types
// of a provider's resources, functions and settings. [Parse] opens one schema, and [NewSet]
// joins several, so that one package's references to another's types are followed. Nothing
// is ever fetched.
//
// A [Set] has a [Shape] for each property bag that its schemas describe:
//
//	a resource's inputs and outputs       [Set.Inputs], [Set.Outputs]
//	a function's arguments and result     [Set.Arguments], [Set.Result]
//	a provider's settings                 [Set.Settings]
//
// [Shape.Check] lists what does not fit, and [Shape.MarkSecrets] makes secret what the schema
// calls secret. [Write] makes a provider's schema from the structs and defaults that sdk.Check takes.
//
// A type is parsed when a value first reaches it, so opening a large schema costs little
// more than reading it. For a given schema, a check takes time in proportion to the size of
// the value, however its unions and recursive types are nested. Everything here is safe for
// concurrent use.
package schema
