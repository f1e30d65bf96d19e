package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/tool/internal/form"
)

// hop is one message on its way: the request of a call, or its response.
type hop struct {
	*form.Record
	message form.Message
	// time orders the hops. It is the index of a record.
	time int
}

// hopsOf puts the requests and responses of one resource's calls in the order in which they
// were sent.
func hopsOf(calls []*form.Record) (hops []hop) {
	firstCaused := -1
	for _, r := range calls {
		if isUnimplemented(r) && !isDiff(r) {
			continue
		}
		started := r.Call.Started
		switch {
		case isRegistration(r):
			// Older engines log a call only when it is complete, so after those that it caused.
			if started == r.Index && firstCaused >= 0 {
				started = firstCaused
			}
			firstCaused = -1
		case firstCaused < 0 && followsRegistration(r):
			firstCaused = started
		}
		hops = append(hops, hop{r, form.Request, started})
		if expectsReply(r) {
			hops = append(hops, hop{r, form.Response, r.Index})
		}
	}
	rank := func(h hop) int {
		if isRegistration(h.Record) && h.message == form.Request {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(hops, func(a, b hop) int { return cmp.Or(a.time-b.time, rank(a)-rank(b)) })
	return hops
}

func followsRegistration(r *form.Record) bool {
	_, hasOldInputs := r.Bag(form.Request, form.OldInputs)
	// A refresh reads with the old inputs, and before the program runs.
	return r.Call.Method == "Read" && !hasOldInputs || slices.Contains([]string{"Check", "CheckConfig", "CheckConfig2", "Construct"}, r.Call.Method)
}

// expectsReply is false if there was no reply, or only an acknowledgement.
func expectsReply(r *form.Record) bool {
	acknowledges := r.Call.Method == "Log" || r.Call.Method == "RegisterResourceOutputs"
	return r.Call.Completed >= 0 && (!acknowledges || len(r.Call.Errors) > 0)
}

// ends returns who sent the message, and to whom.
func (h hop) ends() (from, to string) {
	switch h.Call.Service {
	case form.Monitor:
		from, to = "program", "engine"
	case form.Provider:
		from, to = "engine", "provider"
	case "Analyzer":
		from, to = "engine", "policy"
	default:
		from, to = "plugin", "engine"
	}
	if h.message == form.Response {
		return to, from
	}
	return from, to
}

// secretTakers says of each plugin whether all of its instances accept secrets.
type secretTakers map[string]bool

func (t secretTakers) add(r *form.Record) {
	if r.Call.Service == form.Provider && r.Call.Method == "Configure" {
		others, isKnown := t[r.Call.Plugin]
		t[strings.Clone(r.Call.Plugin)] = acceptsSecrets(r, form.Response) && (others || !isKnown)
	}
}

func acceptsSecrets(r *form.Record, m form.Message) bool {
	accepts, _ := r.Message(m).Field("acceptSecrets").Value().AsBool()
	return accepts
}

// mayUnwrap reports whether the engine sends the message to a provider or program that is not
// known to accept secrets. It then takes their marks off as a matter of routine.
func (t secretTakers) mayUnwrap(h hop) bool {
	if h.Call.Service == form.Monitor {
		return h.message == form.Response && !acceptsSecrets(h.Record, form.Request)
	}
	// A provider's settings are checked before it has said what it accepts.
	return h.message == form.Request && (!t[h.Call.Plugin] || h.Subject() == form.ProviderSettings && h.Call.Method != "Configure")
}
