package state

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/internal/jsontree"
	"github.com/pvwire/pvwire/resourceref"
)

// ErrFormat is the cause when the JSON is not a state file of a version up to 4.
var ErrFormat = errors.New("not a supported state file")

const highestVersion = 4

// Reader reads one state file, once. Its memory does not grow with the file.
type Reader struct {
	scanner *jsontree.Scanner
	values  *jsontree.Reader
	options []codec.Option
	header  Header
	// started: the one reading has begun.
	started bool
	// recognised: the file has a key that only state files have.
	recognised bool
	wanted     func(resourceref.URN) bool
	// One of these receives what is read, for Resources or for Parts.
	yield     func(Resource, error) bool
	yieldPart func(Part, error) bool
}

// NewReader returns a Reader of an export or a checkpoint of up to 1 GiB.
func NewReader(input io.Reader, opts ...codec.Option) *Reader {
	return &Reader{scanner: jsontree.NewScanner(input), options: opts}
}

// Header returns what has been read of the header. Keys come in any order, so it
// is complete only when [Reader.Resources] has run to its end.
func (r *Reader) Header() Header { return r.header }

var (
	errStopped  = errors.New("the caller stopped iterating")
	errReadOnce = errors.New("the state file has been read already")
)

// Resources yields the resources and pending operations in file order. If wanted
// is not nil, it skips those whose URN it refuses, which is several times quicker.
//
// A resource with a bad value comes with an error, and the rest follow. Any other
// error, such as a repeated key, is the last thing yielded.
func (r *Reader) Resources(wanted func(resourceref.URN) bool) iter.Seq2[Resource, error] {
	return func(yield func(Resource, error) bool) {
		if r.started {
			yield(Resource{}, errReadOnce)
			return
		}
		r.wanted, r.yield = wanted, yield
		r.values = jsontree.NewReader(jsontree.State, 4096, r.options)
		defer r.values.Release()
		if err := r.file(); err != nil {
			yield(Resource{}, err)
		}
	}
}

func (r *Reader) file() error {
	r.started = true
	err := r.object("a state file", codec.Path{})
	if err == nil {
		err = r.scanner.End()
	}
	switch {
	case errors.Is(err, errStopped):
		return nil
	case err == nil && !r.recognised:
		return fmt.Errorf(`%w: it has no "deployment", "checkpoint" or "resources"`, ErrFormat)
	}
	return err
}

// object reads the file, a checkpoint or a deployment. Their keys do not clash,
// and old files start at the second or third.
func (r *Reader) object(what string, at codec.Path) error {
	s := r.scanner
	return s.Object(what, func(rawKey []byte) error {
		key := string(rawKey)
		path, member := at.Key(key), memberOf(key, at.Len())
		r.recognised = r.recognised || member >= memberBody
		switch member {
		case memberVersion:
			return r.headerPart(PartHeader, path, r.version)
		case memberFeatures:
			return r.headerPart(PartHeader, path, r.features)
		case memberConfig:
			return r.headerPart(PartConfig, path, s.Skip)
		case memberBody:
			return r.object(strconv.Quote(key), path)
		case memberStack:
			return r.headerPart(PartHeader, path, func() error { return readText(s, `"stack"`, &r.header.Stack, "") })
		case memberSecretsProvider:
			return r.headerPart(PartSecretsProvider, path, r.secretsProvider)
		case memberResources:
			return r.resources(key, path, r.readResource)
		case memberPendingOperations:
			return r.resources(key, path, r.readPendingOperation)
		}
		return r.headerPart(PartHeader, path, s.Skip)
	})
}

func (r *Reader) features() error {
	return r.scanner.Array(`"features"`, func() error {
		name, err := r.scanner.String("a feature")
		r.header.Features = append(r.header.Features, name)
		return err
	})
}

func (r *Reader) version() error {
	raw, err := r.scanner.Raw()
	if err != nil {
		return err
	}
	version, err := strconv.Atoi(string(raw))
	if err != nil {
		return fmt.Errorf("%w: its version is not a whole number", ErrFormat)
	}
	if r.header.Version = version; version < 0 || version > highestVersion {
		return fmt.Errorf("%w: it has version %d, and the highest known is %d", ErrFormat, version, highestVersion)
	}
	return nil
}

func (r *Reader) secretsProvider() error {
	s, p := r.scanner, &r.header.SecretsProvider
	fields := map[string]*string{"salt": &p.Salt, "url": &p.URL, "encryptedkey": &p.EncryptedKey}
	return s.Object(`"secrets_providers"`, func(key []byte) (err error) {
		switch string(key) {
		case "type":
			p.Type, err = s.String("the type of the secrets provider")
			return err
		case "state":
			return s.Object("the state of the secrets provider", func(key []byte) (err error) {
				field, known := fields[string(key)]
				if !known {
					return s.Skip()
				}
				*field, err = s.String("a field of the secrets provider")
				return err
			})
		}
		return s.Skip()
	})
}
