package check

import (
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// keepPlainTexts keeps a record's plain texts until all secrets are known.
func keepPlainTexts(e *examination, r *form.Record) {
	l := e.leaks
	if name, isNamed := nameOf(e.file, r); isNamed {
		l.plain.AddAll(r.Index, tree.Node(name.Value))
	}
	for _, field := range r.Fields {
		if !isStored(r, field) {
			continue
		}
		l.plain.AddAll(r.Index, tree.Node(field.Value))
		if r.Call != nil && field.Final && !l.registered[r.Subject()] {
			l.registered[form.Subject{Type: strings.Clone(r.Subject().Type), Name: strings.Clone(r.Subject().Name)}] = true
		}
	}
}

// nameOf returns a resource's name as a field. The engine never encrypts a name.
func nameOf(file *secrets.File, r *form.Record) (name form.Field, isNamed bool) {
	if r.URN == "" || !file.Form.Is(form.StartsAtOutputs) {
		return name, false
	}
	return form.Field{Role: form.Prose, Bag: lint.Bag{Resource: r.URN, Path: urnPath, Value: codec.String(r.URN.Name())}}, true
}

var urnPath = codec.Path{}.Key("urn")

// copiesAndPrivateKeys reads the file again only if some text in it leaks.
func copiesAndPrivateKeys(e *examination) error {
	mayLeak := e.leaks.plain.RecordsWith(e.file.MayLeak)
	if mayLeak == nil {
		return nil
	}
	found := map[int]copies.Leak{}
	for r, err := range e.file.Records(func(r *form.Record) bool { return mayLeak(r.Index) }) {
		if err != nil {
			return err
		}
		if name, isNamed := nameOf(e.file, r); isNamed {
			e.copiesIn(r, name, found)
		}
		for _, field := range r.Fields {
			if isStored(r, field) && (r.Call == nil || field.Final || !e.leaks.registered[r.Subject()]) {
				e.copiesIn(r, field, found)
			}
		}
	}
	return e.nameOriginals(found)
}

// copiesIn adds to found what each copy repeats, by the position of its finding.
func (e *examination) copiesIn(r *form.Record, field form.Field, found map[int]copies.Leak) {
	inspect.Of(field.Value).Walk(field.Path, func(n inspect.Node, path func() codec.Path) bool {
		switch leak := e.file.LeakAt(n); {
		case leak.Secret == 0 && !leak.HasPrivateKey:
		case r.Call != nil && !field.Final && e.file.IsSecretPlace(r.Subject(), path().Steps()[field.Path.Len():]):
			// The engine marks an output that is named like a secret input.
		case leak.Secret == 0:
			e.leaks.report(field, byPrivateKey, path(), "this plain string holds a private key", cureOfLeak(field))
		default:
			why := byCopy
			if leak.IsWhole {
				why = byWholeCopy
			}
			if i := e.leaks.report(field, why, path(), "", cureOfLeak(field)); i >= 0 {
				found[i] = leak
			}
		}
		return !n.IsSecret()
	})
}

func (e *examination) nameOriginals(found map[int]copies.Leak) error {
	places := map[copies.ID]secrets.Place{}
	for _, leak := range found {
		places[leak.Secret] = secrets.Place{}
	}
	err := e.file.PlacesOf(places)
	for i, leak := range found {
		finding, original := &e.leaks.findings[i], places[leak.Secret]
		finding.Message = leak.Cause(original.Path.String())
		if original.Resource != finding.Resource && original.Resource != "" {
			finding.Message += " of " + string(original.Resource)
		}
		if original.File != nil && original.File != e.file {
			finding.Message += " in " + original.File.Name
		}
	}
	return err
}
