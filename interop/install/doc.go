// Package install has no code. Its tests install the library and the command as
// users do, each time into an empty module cache.
package install
