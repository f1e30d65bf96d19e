// Package engine runs the example provider and program under the real Pulumi engine,
// on a file backend. Run interop/setup first.
package engine
