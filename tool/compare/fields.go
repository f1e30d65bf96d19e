package compare

import "strings"

// weight says how much it matters that two files differ in a field.
type weight uint8

const (
	// decisive is the weight of every field that the table does not list.
	decisive weight = iota
	// incidental fields may differ between two runs of one program. They are named in the
	// result, and are no difference.
	incidental
	// exempt fields are new in every run, and are never compared.
	exempt
)

// exceptions is the one table of the fields that are no difference. Ciphertext needs no row,
// because a secret is compared by its contents.
//
// A row is a path of keys that ignores list indexes, and "|" separates alternatives. It never
// leads into property values. Its first key is the kind of record:
//
//   - file: a member of the file's header
//   - resource: a resource of a state or plan, a step of a preview, or a state in such a step
//   - diagnostic: a line of the CLI's log that has no decision about a resource
//   - event: any other entry of a log that is no call
//   - call: any call; a service or method names only those calls
//   - provider: any record about a provider resource
var exceptions = map[weight][]string{
	exempt: {
		// Times.
		"file.manifest.time",
		"file.duration",
		"resource.created|modified",
		"event|call|diagnostic.time|timestamp|duration",
		"event.summaryEvent.durationSeconds",
		// Seeds.
		"resource.seed",
		"call.request.randomSeed",
	},
	incidental: {
		// Which stack this is. Resources are matched without that.
		"file.project|stack|backend",
		"resource.urn|name",
		"resource.goal.name",
		"call.request|response.urn|name|project|stack|organization",
		"ResourceProvider.request|response.type",
		"ResourceProvider.request|response.config|variables", // These repeat the stack's config as bare text.
		"Invoke.request.tok",                                 // A function's calls are matched by this.
		// How the file is stored and encrypted.
		"file.version|features|manifest|metadata",
		"file.secrets_providers|secretsProvider|secretsprovider|encryptionsalt|encryptedkey",
		"call.method|progress|metadata",
		"event.sequence",
		// Source positions.
		"resource.sourcePosition|stackTrace",
		"call.request.sourcePosition|stackTrace|stackTraceHandle|parentStackTraceHandle",
		// Diagnostics.
		"file.diagnostics",
		"diagnostic",
		"event.level|v",
		"event.diagnosticEvent|stdoutEvent|progressEvent|startDebuggingEvent",
		"Log|StartDebugging",
		// Addresses, folders, and the tokens and IDs that the engine makes up.
		"call.request.monitorAddress|monitorEndpoint|loaderTarget|mapperTarget|resolverTarget|parallel",
		"call.request.resourceStatusAddress|resourceStatusToken",
		"ResourceMonitor.request.callback|target|token|transforms|stateMigrations|packageRef",
		"ResourceStatus.request.token",
		"RegisterPackage.response.ref",
		"Run.request.pwd|program|args|info",
		"Configure.request|response.id",
		"provider.response.id",
		"provider.oldState|newState.id",
		"provider.resourcePreEvent|resOutputsEvent|resOpFailedEvent.metadata.old|new.id",
		"Callbacks", // Their messages are bytes in no fixed order. What a transform did shows in the next call.
		// The starting and stopping of plugins, their versions, and what they support.
		"Handshake|Attach|RunPlugin|Cancel|SignalAndWaitForShutdown|GetPluginInfo|About",
		"GetRequiredPlugins|GetRequiredPackages|GetProgramDependencies|GetSchema|GetMapping|GetMappings",
		"SupportsFeature|GetDeploymentInfo",
		"ResourceMonitor.request.acceptSecrets|acceptResources|acceptsByteString|acceptOutputValues|aliasSpecs",
		"ResourceMonitor.request.supportsPartialValues|supportsResultReporting|usesOutputValues",
	},
}

// rule is the part of the table that lies below one path.
type rule struct {
	weight weight
	below  map[string]*rule
}

var rules = func() *rule {
	root := new(rule)
	for w, rows := range exceptions {
		for _, row := range rows {
			root.add(strings.Split(row, "."), w)
		}
	}
	resource := root.below["resource"]
	for _, state := range []string{"resource", "oldState", "newState"} {
		resource.below[state] = resource
	}
	return root
}()

func (r *rule) add(keys []string, w weight) {
	if len(keys) == 0 {
		r.weight = w
		return
	}
	if r.below == nil {
		r.below = map[string]*rule{}
	}
	for key := range strings.SplitSeq(keys[0], "|") {
		if r.below[key] == nil {
			r.below[key] = new(rule)
		}
		r.below[key].add(keys[1:], w)
	}
}
