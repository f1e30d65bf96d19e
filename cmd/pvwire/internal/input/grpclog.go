package input

import (
	"crypto/sha256"
	"path"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/mask"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

var (
	messageKeys = []string{"request", "response"}
	// bagFields are the fields of Pulumi's messages that hold property values.
	bagFields = []string{
		"args", "configPropertyMap", "inputs", "newInputs", "news", "object", "oldInputs", "oldOutputs", "olds", "outputs",
		"properties", "query", "replacementTrigger", "return", "state",
	}
	// settingsCalls carry a provider's settings with their marks taken off.
	settingsCalls = []string{"CheckConfig", "CheckConfig2", "DiffConfig", "Configure"}
	// finalBags says which bags are a resource's inputs and outputs as the program has them.
	finalBags = map[string]Side{
		"RegisterResource request object": Inputs, "RegisterResource response object": Outputs,
		"ReadResource request properties": Inputs, "ReadResource response properties": Outputs,
		"RegisterResourceOutputs request outputs": Outputs,
	}
)

func methodOf(line tree.Node) string { return path.Base(line.TextField("method")) }

// logSecrets names the provider settings that are secret.
type logSecrets struct {
	// settings is for all providers at once, which at worst hides too much.
	settings map[string]bool
}

// markSettings marks secret provider settings, wherever the log has them bare.
func markSettings(log codec.Value) codec.Value {
	found := logSecrets{map[string]bool{}}
	for _, line := range tree.Node(log).Items() {
		for _, key := range messageKeys {
			found.note(line, at(line, key))
		}
	}
	return codec.Value(tree.MapChildren(tree.Node(log), func(_ int, line tree.Node) tree.Node {
		return mapFields(line, func(key string, message tree.Node) tree.Node {
			if !slices.Contains(messageKeys, key) || !slices.Contains(settingsCalls, methodOf(line)) {
				return message
			}
			return found.mark(message)
		})
	}))
}

func (s logSecrets) note(line, message tree.Node) {
	for _, key := range at(message, "configSecretKeys").Items() {
		name, _ := key.Text()
		s.settings[settingName(name)] = true
	}
	_, isProvider := resourceref.Type(at(line, "request").TextField("type")).ProviderPackage()
	if !isProvider && !slices.Contains(settingsCalls, methodOf(line)) {
		return
	}
	for _, field := range bagFields {
		for _, e := range at(message, field).Entries() {
			if text, _ := e.Value.Text(); e.Value.Has(tree.HasSecret) || mask.HoldsEnvelope(text) {
				s.settings[e.Key()] = true
			}
		}
	}
}

// settingName is the key of aws:key or aws:config:key.
func settingName(key string) string { return key[strings.LastIndex(key, ":")+1:] }

func (s logSecrets) mark(message tree.Node) tree.Node {
	return mapFields(message, func(field string, bag tree.Node) tree.Node {
		if field != "variables" && !slices.Contains(bagFields, field) {
			return bag
		}
		return markKeys(bag, func(key string) bool { return s.settings[key] || s.settings[settingName(key)] })
	})
}

func mapFields(n tree.Node, f func(key string, value tree.Node) tree.Node) tree.Node {
	if n.Tag() != tree.Map {
		return n
	}
	return tree.MapChildren(n, func(i int, value tree.Node) tree.Node { return f(n.Entries()[i].Key(), value) })
}

func (c *bagCollector) grpcLog(log tree.Node) {
	completed, hasLosses := map[[sha256.Size]byte]bool{}, slices.ContainsFunc(log.Items(), lostItsMessage)
	for _, line := range log.Items() {
		if line.TextField("progress") == "response_completed" {
			completed[fingerprint(line)] = true
		}
	}
	for i, line := range log.Items() {
		// The line that completes a call repeats its request.
		if line.TextField("progress") == "request_started" && completed[fingerprint(line)] {
			continue
		}
		urn := at(line, "response").TextField("urn")
		if urn == "" {
			urn = at(line, "request").TextField("urn")
		}
		for _, key := range messageKeys {
			for _, field := range bagFields {
				side, role := finalBags[methodOf(line)+" "+key+" "+field], lint.Inputs
				if side == Outputs || key == "response" && field != "inputs" {
					role = lint.Properties
				}
				// What was lost may have filled a bag that now looks empty.
				if hasLosses && at(line, key, field).Len() == 0 {
					side = ""
				}
				c.add(urn, side, role, codec.Path{}.Index(i), line, key, field)
			}
		}
	}
}

func fingerprint(line tree.Node) [sha256.Size]byte {
	request, _ := codec.EncodeBytes(codec.Value(at(line, "request"))) // A request that is lost has no bags.
	return sha256.Sum256(append(request, methodOf(line)...))
}

// lostItsMessage is true for a call that the engine could not write down.
func lostItsMessage(line tree.Node) bool {
	return has(line, "method", "progress") && slices.ContainsFunc(at(line, "errors").Items(), func(message tree.Node) bool {
		text, _ := message.Text()
		return strings.Contains(text, "google.protobuf.Value.number_value")
	})
}

// LostMessages counts the calls of a gRPC log that the engine could not write down.
func (f *File) LostMessages() (count int) {
	for _, line := range tree.Node(f.Root).Items() {
		if lostItsMessage(line) {
			count++
		}
	}
	return count
}
