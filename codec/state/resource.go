package state

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/internal/jsontree"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

// draft is a resource whose keys are still being read.
type draft struct {
	Resource
	hasURN, skipped bool
	values          [len(valueKeys)]tree.Node
	// before is the resource that was read last, which often has the same type, parent and provider.
	before Resource
}

var (
	valueKeys  = [...]string{"inputs", "outputs", "replacementTrigger"}
	valuePaths = [...]codec.Path{codec.Path{}.Key(valueKeys[0]), codec.Path{}.Key(valueKeys[1]), codec.Path{}.Key(valueKeys[2])}
)

// resources reads a list of resources or of pending operations, each with read.
func (r *Reader) resources(key string, path codec.Path, read func(*draft) error) error {
	i := -1
	var d draft
	return r.scanner.Array(strconv.Quote(key), func() error {
		i++
		d = draft{before: Resource{Type: d.Type, Parent: d.Parent, Provider: d.Provider}}
		readWhole := func() error {
			err := read(&d)
			if err == nil && !d.hasURN {
				err = fmt.Errorf(`%w: a resource has no "urn"`, ErrFormat)
			}
			return err
		}
		if r.yieldPart != nil {
			return r.part(PartResource, path.Index(i), &d.Resource, readWhole)
		}
		if err := readWhole(); err != nil || d.skipped {
			return err
		}
		return r.deliver(&d)
	})
}

func (r *Reader) readPendingOperation(d *draft) error {
	err := r.scanner.Object("a pending operation", func(key []byte) (err error) {
		switch string(key) {
		case "resource":
			return r.readResource(d)
		case "type":
			d.Pending, err = r.scanner.String("the type of a pending operation")
			return err
		}
		return r.scanner.Skip()
	})
	if err == nil && d.Pending == "" {
		return fmt.Errorf("%w: a pending operation has no type", ErrFormat)
	}
	return err
}

func (r *Reader) readResource(d *draft) error {
	s := r.scanner
	return s.Object("a resource", func(key []byte) (err error) {
		if d.skipped {
			return s.Skip()
		}
		switch string(key) {
		case "urn":
			err = readText(s, `a resource's "urn"`, &d.URN, "")
			d.hasURN, d.skipped = true, r.wanted != nil && !r.wanted(d.URN)
		case "type":
			err = readText(s, `a resource's "type"`, &d.Type, d.before.Type)
		case "id":
			err = readText(s, `a resource's "id"`, &d.ID, "")
		case "parent":
			err = readText(s, `a resource's "parent"`, &d.Parent, d.before.Parent)
		case "provider":
			err = readText(s, `a resource's "provider"`, &d.Provider, d.before.Provider)
		case "custom":
			d.Custom, err = s.Bool(`a resource's "custom"`)
		case "external":
			d.External, err = s.Bool(`a resource's "external"`)
		case "delete":
			d.Delete, err = s.Bool(`a resource's "delete"`)
		default:
			i := slices.Index(valueKeys[:], string(key))
			if i < 0 || r.yieldPart != nil {
				return s.Skip()
			}
			d.values[i], err = r.values.Read(s)
		}
		return err
	})
}

func readText[T string | resourceref.URN | resourceref.Type](s *jsontree.Scanner, what string, field *T, likely T) error {
	text, err := s.StringLike(what, string(likely))
	*field = T(text)
	return err
}

func (r *Reader) deliver(d *draft) error {
	var failure error
	for i, field := range []*codec.Value{&d.Inputs, &d.Outputs, &d.ReplacementTrigger} {
		v, err := r.values.Check(d.values[i], valuePaths[i])
		switch tag := tree.Node(v).Tag(); {
		case field == &d.ReplacementTrigger || tag == tree.Map:
		case tag == tree.Null:
			v = emptyBag
		default:
			v, err = emptyBag, &codec.Error{Path: valuePaths[i], Err: codec.ErrType, Detail: "a property bag is a plain map, found " + v.Kind().String()}
		}
		if *field = v; err != nil && failure == nil {
			failure = fmt.Errorf("resource %q: %w", d.URN, err)
		}
	}
	if !r.yield(d.Resource, failure) {
		return errStopped
	}
	return nil
}
