package sdk

// These take the Go type as a value, so that tests can draw it.
var (
	CheckAs       = check
	DiffAs        = diff
	DecodePlainAs = decodePlain
)
