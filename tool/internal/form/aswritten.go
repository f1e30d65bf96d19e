package form

import "bytes"

// AsWritten returns the same file without the marks that are added to the outputs which a stack
// reference lists as secret. It tells what a program is sent. Nothing in it may be printed.
func (f *File) AsWritten() *File {
	return &File{File: f.File, Form: f.Form, IsList: f.IsList, reader: unmarking{f.reader, f}, notices: map[string]notice{}}
}

// unmarking is a file's reader that takes a record's value from its text again, once it has been marked.
type unmarking struct {
	reader
	file *File
}

func (u unmarking) decode(r *Record) (err error) {
	if d, ok := u.reader.(decoder); ok {
		err = d.decode(r)
	} else if len(r.Piece.Text) > 0 {
		r.Value, err = u.file.decodeJSON(r)
	}
	return err
}

func (u unmarking) describe(r *Record) {
	if bytes.Contains(r.Piece.Text, []byte("OutputNames")) {
		_ = u.decode(r) // The same text has just been decoded without an error.
	}
	u.reader.describe(r)
}
