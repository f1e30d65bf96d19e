package form

import "bytes"

// AsWritten returns the same file, but does not mark the outputs that a stack reference lists in
// secretOutputNames. So it shows exactly what a program is sent. Its values must never be printed.
func (f *File) AsWritten() *File {
	return &File{File: f.File, Form: f.Form, IsList: f.IsList, reader: unmarking{f.reader, f}, notices: map[string]notice{}}
}

// unmarking wraps a reader. After that reader has marked a record's value, it decodes the value
// again from the text, which has no such marks.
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
