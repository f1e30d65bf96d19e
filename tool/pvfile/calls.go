package pvfile

import (
	"iter"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// Call is one call in a gRPC log, put together from the entries that start and complete it.
type Call struct {
	// Service and Method are as in /pulumirpc.ResourceProvider/Check: "ResourceProvider" and "Check".
	Service, Method string
	// Plugin names the provider or other plugin that was called, if the log says.
	Plugin string
	// URN is the resource that the call is about, if any.
	URN resourceref.URN
	// Line is where the last entry about the call starts.
	Line int
	// Request and Response are maps, with the field names of protobuf's JSON. Either is null
	// if the log lacks it.
	Request, Response codec.Value
	// Errors are those that the log has for the call.
	Errors []string
	// Completed is false if the log ends before the reply.
	Completed bool
}

// Calls yields the calls in a gRPC log, in the order of their last entries. For a file with no
// calls it yields an error. An error is the last thing yielded.
func (f *File) Calls() iter.Seq2[Call, error] {
	return streamed(f, func(file *secrets.File, m secrets.Masker, emit func(Call) bool) error {
		for r, err := range file.Calls() {
			if err != nil {
				return err
			}
			entry := inspect.Of(m.Value(r.Value))
			call := Call{
				Service: m.Text(r.Call.Service), Method: m.Text(r.Call.Method), Plugin: m.Text(r.Call.Plugin), URN: m.URN(r.URN), Line: r.Piece.Line,
				Request: entry.Field(string(form.Request)).Value(), Response: entry.Field(string(form.Response)).Value(),
				Errors: m.Texts(r.Call.Errors), Completed: r.Call.Completed >= 0,
			}
			if !emit(call) {
				break
			}
		}
		return nil
	})
}
