// Package consumers tests the predictions of package stackref against the StackReference of
// Pulumi's Go SDK, and against a record of its Python SDK. Those for Node are in package node.
// It also compiles what pvwire types prints.
package consumers
