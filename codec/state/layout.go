package state

import (
	"errors"
	"io"

	"github.com/pvwire/pvwire/codec/internal/jsontree"
	"github.com/pvwire/pvwire/sig"
)

// member is what a key means in the file, in a checkpoint or in a deployment.
type member uint8

// From memberBody on, a member shows a Reader that it has a state file.
const (
	memberUnfamiliar member = iota
	memberVersion
	memberFeatures
	memberConfig
	memberManifest
	memberMetadata
	memberBody
	memberStack
	memberSecretsProvider
	memberResources
	memberPendingOperations
)

var members = map[string]member{
	"version": memberVersion, "features": memberFeatures, "config": memberConfig, "manifest": memberManifest,
	"metadata": memberMetadata, "deployment": memberBody, "checkpoint": memberBody, "latest": memberBody, "stack": memberStack,
	"secrets_providers": memberSecretsProvider, "resources": memberResources, "pending_operations": memberPendingOperations,
}

// memberOf takes the number of objects around the one that has the key.
func memberOf(key string, level int) member {
	m := members[key]
	if (m == memberVersion || m == memberFeatures) && level > 0 || m == memberBody && level >= 2 {
		return memberUnfamiliar
	}
	return m
}

// Detect reports whether JSON text is a state file, and reads only as far as it must.
// It is stricter than a [Reader], because a stack may well have an output named
// "deployment": it looks for what no other file has.
func Detect(input io.Reader) bool {
	d := detector{Scanner: jsontree.NewScanner(input)}
	d.Bound()
	if d.Peek() != '{' {
		return false
	}
	err := d.object(0)
	return errors.Is(err, errIsState) || err == nil && d.hasBody && d.hasVersion && d.otherKeys == 0
}

var errIsState = errors.New("this is a state file")

// mostOtherKeys is where Detect gives up on an object.
const mostOtherKeys = 1000

type detector struct {
	*jsontree.Scanner
	hasBody, hasVersion, hasManifest bool
	otherKeys                        int
}

func (d *detector) object(level int) error {
	return d.Object("", func(key []byte) error {
		switch m, next := memberOf(string(key), level), d.Peek(); {
		case m == memberBody && (next == '{' || next == 'n'):
			d.hasBody = true
			return d.object(level + 1)
		case m == memberSecretsProvider, m == memberPendingOperations:
			return errIsState
		case m == memberManifest && level > 0 && next == '{':
			return d.isStateIfItHas("magic")
		case m == memberManifest:
			d.hasManifest = true
		case m == memberResources && next == '[' && (level > 0 || d.hasManifest):
			return d.Array("", func() error { return d.isStateIfItHas("urn") })
		case m == memberVersion:
			d.hasVersion = next == '0'
		case m == memberUnfamiliar, m == memberBody, m == memberResources:
			return d.other()
		}
		return d.Discard()
	})
}

func (d *detector) other() error {
	if d.otherKeys++; d.otherKeys > mostOtherKeys {
		return errStopped
	}
	return d.Discard()
}

func (d *detector) isStateIfItHas(wanted string) error {
	if d.Peek() != '{' {
		return d.other()
	}
	found, isEnvelope := false, false
	err := d.Object("", func(key []byte) error {
		found, isEnvelope = found || string(key) == wanted, isEnvelope || string(key) == sig.Key
		return d.other()
	})
	if found && !isEnvelope {
		return errIsState
	}
	return err
}
