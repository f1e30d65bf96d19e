// Package interop is a module of its own, so that nobody who imports pvwire
// inherits Pulumi. It tests and measures pvwire against Pulumi's Go codecs, its
// Node SDK and its engine.
package interop
