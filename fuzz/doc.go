// Package fuzz helps to test code that handles Pulumi property values. It has
// rapid generators that lean toward awkward input, and checks of pvwire's four
// laws. Import it from tests only.
//
// That a type of your own survives the wire is one line:
//
//	func TestArgs(t *testing.T) { fuzz.RoundTrip[Args](t) }
package fuzz
