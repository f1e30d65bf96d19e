// Package reference holds tests only. They run pvwire beside Pulumi's own Go
// packages on generated input, and require the same result from both.
//
// Each deliberate difference is a row in docs/compatibility.md and a subtest of a
// Test…Differences function, which asserts what both sides do.
package reference
