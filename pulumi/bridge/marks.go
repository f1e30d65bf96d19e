package bridge

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

// marks are what both of Pulumi's value types say about their data.
type marks struct {
	secret       bool
	dependencies []resource.URN
}

// mostDependents bounds values with dependencies inside one another. Each is converted in
// a call of its own, where the codec's depth limit starts afresh.
const mostDependents = 100

// around returns what encodes as data with the marks. dependents counts the values with
// dependencies that it stands in.
func (m marks) around(data any, dependents int) (any, error) {
	switch {
	case len(m.dependencies) == 0 && m.secret:
		return secret.New(data), nil
	case len(m.dependencies) == 0:
		return data, nil
	case dependents == mostDependents:
		return nil, &codec.Error{Err: codec.ErrTooDeep, Detail: fmt.Sprintf("values with dependencies are nested more than %d deep", mostDependents)}
	case m.secret:
		data = secret.New(data)
	}
	v, err := codec.ValueOf(data, types(dependents+1))
	return v.WithDependencies(convert.All[resourceref.URN](m.dependencies)...), err
}
