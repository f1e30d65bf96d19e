package form

import (
	"io"
	"path"
	"strings"
	"sync"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// grpcLog is what the engine writes to PULUMI_DEBUG_GRPC, and what provider tests replay.
var grpcLog = Form{
	Name:     "a gRPC log",
	Traits:   HasResources | SpellsRPC | HasResourceSecrets | HasConfigSecrets,
	Lacks:    DefaultProviders | SomeSides | SomeOptions,
	Spelling: pvjson.Either,
	detect: func(p *probe) bool {
		return p.hasEntry(func(entry inspect.Node) bool {
			method := entry.Field("method").Text()
			return strings.HasPrefix(method, "/pulumirpc.") || strings.HasPrefix(method, "/") && entry.Has("progress")
		})
	},
	newReader: func(f *File, _ *probe) reader {
		f.IsList = true
		return &grpcReader{file: f, survey: sync.OnceValue(func() *logSurvey { return surveyLog(f) })}
	},
}

// Call is what a gRPC log says of one call. The engine writes one entry when a call
// starts and another, which repeats the request, when it is complete.
type Call struct {
	// Service and Method are as in /pulumirpc.ResourceProvider/Check: "ResourceProvider"
	// and "Check".
	Service, Method string
	// Plugin names the provider or other plugin that was called, if the log says.
	Plugin string
	// Started is the index of the call's first record, and Completed that of the one with
	// its response. Completed is -1 if there is none. A log with one entry for each call
	// has the same index in both.
	Started, Completed int
	// Errors are the call's errors as the log has them, so they may hold secrets.
	Errors []string
	// Lost says that the engine could not write a message down, because it held NaN or an
	// infinity.
	Lost bool
}

// IsRepeated reports whether the record starts a call that a later record completes. The later one
// repeats the request, so this record has no Fields.
func (r *Record) IsRepeated() bool { return r.Call != nil && r.Call.Completed > r.Index }

// callPlaces has every Struct and Value of Pulumi's messages, which a test in the interop
// module checks against their descriptors, and the other places that may hold secrets.
var callPlaces = []place{
	at("request.args", Inputs, "Configure"),
	at("request.args", Arguments),
	at("request.config", Other, "StartDebugging"),
	at("request.config", Config),
	at("request.configPropertyMap", Settings),
	at("request.env", Environment),
	at("request.info.options", Other),
	at("request.inputs", OldInputs, "Read"),
	at("request.inputs", Inputs),
	at("request.message", Prose, "Log"),
	at("request.newInputs", Inputs),
	at("request.news", Inputs),
	side("request.object", Inputs, "RegisterResource"),
	at("request.object", Inputs),
	at("request.oldInputs", OldInputs),
	at("request.oldOutputs", OldOutputs),
	at("request.oldViews.*.inputs", OldInputs),
	at("request.oldViews.*.outputs", OldOutputs),
	at("request.olds", OldInputs, "Check", "CheckConfig"),
	at("request.olds", OldOutputs),
	side("request.outputs", Outputs, "RegisterResourceOutputs"),
	at("request.outputs", Outputs),
	at("request.policyConfig.*.properties", Other),
	side("request.properties", Inputs, "ReadResource"),
	at("request.properties", OldOutputs, "Read", "Delete"),
	at("request.properties", Inputs),
	at("request.provider.properties", Other),
	at("request.query", Arguments),
	at("request.replacementTrigger", Trigger),
	at("request.request", Encoded),
	at("request.resources.*.properties", Other),
	at("request.resources.*.provider.properties", Other),
	at("request.steps.*.new.inputs", Inputs),
	at("request.steps.*.new.outputs", Outputs),
	at("request.steps.*.old.inputs", OldInputs),
	at("request.steps.*.old.outputs", OldOutputs),
	at("request.variables", Variables),

	at("response.config", Config),
	at("response.initialConfig.*.properties", Other),
	at("response.inputs", Inputs),
	side("response.object", Outputs, "RegisterResource"),
	at("response.object", Outputs),
	at("response.outputs", Outputs),
	at("response.policies.*.configSchema.properties", Other),
	side("response.properties", Outputs, "ReadResource"),
	at("response.properties", Outputs),
	at("response.remediations.*.properties", Inputs),
	at("response.resources.*.inputs", Inputs),
	at("response.resources.*.outputs", Outputs),
	at("response.response", Encoded),
	at("response.return", Result),
	at("response.state", Outputs),
	at("response.stderr", Encoded),
	at("response.stdout", Encoded),
}

// placesByMember has callPlaces by their first two keys, since a call has few of them.
var placesByMember = func() map[Message]map[string][]place {
	places := map[Message]map[string][]place{Request: {}, Response: {}}
	for _, p := range callPlaces {
		members := places[Message(p.keys[0])]
		members[p.keys[1]] = append(members[p.keys[1]], p)
	}
	return places
}()

func (r *Record) addCallFields() {
	for _, half := range []Message{Request, Response} {
		message, places := r.Message(half), placesByMember[half]
		for i := range message.Len() {
			if candidates := places[message.Key(i)]; candidates != nil {
				r.addFields(candidates)
			}
		}
	}
}

type grpcReader struct {
	file   *File
	survey func() *logSurvey
}

func (g *grpcReader) split(text io.Reader, emit func(*Record) error) error {
	return g.survey().split(text, emit)
}

func (g *grpcReader) describe(r *Record) {
	entry, survey := inspect.Of(r.Value), g.survey()
	if entry.Field("method").Text() == "" {
		r.Owner = OfNobody
		r.addWhole(Other)
		return
	}
	r.Call = callOf(entry)
	r.Call.Started, r.Call.Completed = survey.pair(r.Index, entry.Field("progress").Text())
	for _, keys := range [][]string{{"response", "urn"}, {"request", "urn"}, {"request", "args", "__self__", "urn"}} {
		if r.URN == "" {
			r.URN = urnAt(entry, keys...)
		}
	}
	if r.IsRepeated() {
		return
	}
	r.addCallFields()
	for i := range r.Fields {
		field := &r.Fields[i]
		// A request reaches no program, so what an SDK would make of it does not matter. The
		// exception is a program's own outputs.
		if !field.Final && requestPath.Covers(field.within) {
			field.Bag.Role = lint.Inputs
		}
		// The engine failed to log a message, so a bag that looks empty may not be.
		if survey.lost > 0 && inspect.Of(field.Value).Len() == 0 {
			field.Final = false
		}
	}
	if r.isFinal() && r.Call.Method != "RegisterResourceOutputs" {
		r.optionsAt("request")
	}
}

var requestPath = codec.Path{}.Key(string(Request))

func callOf(entry inspect.Node) *Call {
	service, method := path.Split(entry.Field("method").Text())
	call := &Call{
		Service: strings.Trim(service[strings.LastIndex(service, ".")+1:], "/"), Method: method,
		Plugin: fieldAt(entry, "metadata", "name").Text(),
	}
	for _, message := range entry.Field("errors").Children() {
		call.Errors = append(call.Errors, message.Text())
		call.Lost = call.Lost || entry.Has("progress") && strings.Contains(message.Text(), LostMessage)
	}
	return call
}

// LostMessage is in the error that protojson gives the engine for NaN or an infinity.
const LostMessage = "google.protobuf.Value.number_value"
