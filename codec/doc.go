// Package codec translates Go values to and from the protobuf Structs that Pulumi uses for
// property values, with their secrets, assets, archives, outputs, unknowns and resource
// references.
//
// A resource's inputs and outputs, and a function's arguments and results, each travel as one
// Struct, which this package calls a bag. A Struct can hold only what JSON can. Pulumi writes
// everything else as an envelope: a map with a special key whose value says what the map
// stands for. This package reads and writes the envelopes, so that your code never sees one.
//
// # Encoding and decoding
//
// [Encode] turns a struct or a map into a Struct, and [Decode] does the reverse, much as
// encoding/json does with text:
//
//	type Args struct {
//		Name     string               `pulumi:"name"`
//		Size     *int                 `pulumi:"size"`
//		Password secret.Value[string] `pulumi:"password"`
//	}
//
//	args, err := codec.Decode[Args](request.GetProperties())
//
// [EncodeValue] and [DecodeValue] do the same for one value of any kind. [EncodeBytes] and
// [DecodeBytes] work on a serialized Struct, without building one. [ValueOf] lists what each Go
// type and struct tag becomes, and [Value.Into] what each accepts. A type can choose its own
// form with [Marshaler] and [Unmarshaler]. For a type that you do not own, use [Adapt].
//
// # Secrets, unknowns and dependencies
//
// A Pulumi program can make any value secret. In a preview any value can be unknown, because it
// comes from a resource that does not exist yet. And a value can depend on resources, which the
// engine must then create first. Secrecy and dependencies are called marks.
//
// A Go string or int cannot hold any of this, so decoding such a value into one is an error.
// Choose each field's type by what may arrive in it:
//
//	string, int, a struct     plain data only
//	secret.Value[T]           plain or secret data; always encoded as a secret
//	Output[T]                 also unknown, null or absent, and with dependencies
//	Value                     anything, with every mark kept in its place
//
// None of these prints a secret, whether through fmt, slog, encoding/json or a test's diff. To
// read one, call Reveal. [Apply] computes a new [Output] from another and keeps its marks.
// Providers that prefer plain structs can use package sdk, whose DecodePlain takes the marks
// off and puts them back on the outputs.
//
// # Values of any shape
//
// A [Value] holds a property value whose shape is not known in advance. It is immutable.
// Look into one with [Value.Get], [Value.Entries] or [Value.Walk], make a changed copy with
// [Value.Set] or [Value.Transform], and compare two with [Value.Equal] or [Diff]. A [Path] names
// a part in Pulumi's notation, such as rules[0].port.
//
// # Errors
//
// Every fault is an [*Error] with the path of the bad part, a sentence that says how to cure it,
// and a cause for errors.Is, such as [ErrSecret]. A call reports all the bad fields at once, and
// [Errors] lists them. A path stops at the edge of a secret, since the keys inside are secret too.
//
// # Guarantees
//
//   - Nothing is lost silently. What is decoded into a [Value] encodes to the same bytes. What a
//     Go type or the wire cannot hold is an error, such as 2.5 in an int, or an int64 that a double
//     would round. Each option that allows a loss says what it loses.
//   - Secrets stay secret. Nothing inside one reaches a printer, an error or a plain variable
//     unless you call Reveal, give [RevealSecrets] or tag the field secret.
//   - The package is pure. It does no I/O, has no global settings and changes no argument. All of
//     it is safe for concurrent use.
//   - No input causes a panic. A value past [MaxDepth] or [MaxSize] is refused early.
//
// # Input on which readers disagree
//
// Text that is not UTF-8, a broken envelope and an envelope of an unfamiliar kind are errors;
// [Lenient] keeps the last two for a debugger to show. Of repeated keys in protobuf bytes, the
// last counts, as in protobuf itself. A Go string that happens to equal one of Pulumi's markers
// for an unknown is encoded so that it stays a string. A Go map that holds the envelopes' key is
// an error, because every reader would take it for an envelope.
package codec
