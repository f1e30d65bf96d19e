// Package state reads the property values in Pulumi's exports and checkpoints, of
// versions 0 to 4, one resource at a time.
//
// The input is plain UTF-8 JSON: undo compression or UTF-16 first. Its keys may be
// in any order. Encrypted secrets come as sealed values, for pvjson.Unseal. The
// options are those of pvjson.Decode, and apply to each property bag.
package state

import (
	"io"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

// Header is what a state file says apart from its resources.
type Header struct {
	// Version is 0 if the file states none.
	Version  int
	Features []string
	// Stack is the stack's name. Only checkpoints have it.
	Stack           string
	SecretsProvider SecretsProvider
}

// SecretsProvider says how the file's secrets are encrypted.
type SecretsProvider struct {
	// Type is "passphrase", "cloud", "service", or empty if there is none.
	Type string
	// Salt is for passphrase.Unlock.
	Salt string
	// URL names the key of a cloud provider, or the Pulumi Cloud service.
	URL string
	// EncryptedKey is a cloud provider's wrapped data key, in base64.
	EncryptedKey string
}

var familiarFeatures = []string{
	"byteString", "extensionParameterization", "hooks", "refreshBeforeUpdate", "replaceWith", "snippets-prototype", "taint", "views",
}

// UnfamiliarFeatures lists the features that this package does not know. The
// values are read all the same.
func (h Header) UnfamiliarFeatures() []string {
	return slices.DeleteFunc(slices.Clone(h.Features), func(name string) bool { return slices.Contains(familiarFeatures, name) })
}

// Resource is one resource of a deployment, or of a pending operation. A URN may
// come more than once.
type Resource struct {
	URN    resourceref.URN
	Type   resourceref.Type
	ID     string
	Parent resourceref.URN
	// Provider is a provider reference, for resourceref.ParseProvider.
	Provider string
	// Custom is false for a component, and External is true for a resource that
	// is read and not managed. Delete marks a superseded copy.
	Custom, External, Delete bool
	// Pending is empty, or the operation that was under way: "creating",
	// "updating", "deleting" or "reading".
	Pending string
	// Inputs and Outputs are maps, and empty if the file has none.
	Inputs, Outputs codec.Value
	// ReplacementTrigger is null if the file has none.
	ReplacementTrigger codec.Value
}

// IsStack reports whether this is the root resource, whose outputs are the stack's.
func (r Resource) IsStack() bool {
	return r.Type == resourceref.StackType && r.Parent == "" && r.Pending == ""
}

var emptyBag = codec.Value(tree.NewMap())

// ReadOutputs reads a whole file and returns the stack's outputs, which are empty
// if it has no resources yet. It decodes the values of no other resource.
func ReadOutputs(input io.Reader, opts ...codec.Option) (codec.Value, Header, error) {
	r := NewReader(input, opts...)
	outputs, found := emptyBag, false
	for resource, err := range r.Resources(func(urn resourceref.URN) bool { return urn.Type() == resourceref.StackType }) {
		if err != nil {
			return codec.Value{}, r.Header(), err
		}
		if resource.IsStack() && !found {
			outputs, found = resource.Outputs, true
		}
	}
	return outputs, r.Header(), nil
}
