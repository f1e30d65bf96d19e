package main

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// service stands for a cloud's API, and is the part to replace. It is a folder with a file for
// each database. The empty service keeps nothing, which is enough for programs that never refresh.
type service string

func (s service) file(id string) string { return filepath.Join(string(s), url.PathEscape(id)+".json") }

func (s service) put(id string, db databaseArgs) error {
	if s == "" {
		return nil
	}
	// Like many services, this one returns a list in an order of its own.
	db.Clients = slices.Clone(db.Clients)
	slices.Sort(db.Clients)
	v, err := codec.ValueOf(db)
	if err != nil {
		return err
	}
	text, err := pvjson.Encode(v.Reveal(), pvjson.RPC)
	if err != nil {
		return err
	}
	return os.WriteFile(s.file(id), text, 0o600)
}

// get returns the database as it is now. The empty service answers with what the caller last knew.
func (s service) get(id string, last databaseArgs) (db databaseArgs, found bool, err error) {
	if s == "" {
		return last, true, nil
	}
	text, err := os.ReadFile(s.file(id))
	if errors.Is(err, fs.ErrNotExist) {
		return db, false, nil
	} else if err != nil {
		return db, false, err
	}
	v, err := pvjson.Decode(text, pvjson.RPC)
	if err == nil {
		err = v.Into(&db)
	}
	return db, true, err
}

func (s service) delete(id string) error {
	if s == "" {
		return nil
	}
	// It is no error if the database is gone already.
	return os.RemoveAll(s.file(id))
}
