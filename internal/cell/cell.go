// Package cell is the hook by which reflection reads and fills a secret.Value
// without an exported way in.
package cell

import "reflect"

// Cell is a pointer to a secret.Value, with its type parameter erased.
type Cell interface {
	// Load returns an addressable copy of the contents.
	Load() reflect.Value
	// Fill returns a new zero value that the secret holds from now on.
	Fill() reflect.Value
}

// Marker is the element type of the first field of every secret.Value.
type Marker func()

// Of turns a *secret.Value[T] into a Cell. Package secret sets it.
var Of func(pointer any) (Cell, bool)
