// Package node tests pvwire against Pulumi's Node SDK, which driver.js runs.
// Run interop/setup first.
package node
