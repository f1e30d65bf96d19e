package pvfile

import (
	"bytes"
	"io"

	"github.com/pvwire/pvwire/codec/schema"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// Schemas makes each property that a schema calls secret hidden like a plain copy of a secret,
// in all the tool packages. Package check also compares the values with their schemas.
func Schemas(schemas *schema.Set) Option {
	return Option{func(f *secrets.Finder) { f.Schemas = schemas }}
}

// ReadSchemas reads files that pulumi package get-schema printed, for [Schemas]. Like any other
// file, they may be compressed or in UTF-16. Of the options, [Stdin], [Context] and [Progress] apply.
func ReadSchemas(names []string, opts ...Option) (*schema.Set, error) {
	sources := &secrets.FinderOf(NewGroup(opts...)).Sources
	packages := make([]*schema.Package, len(names))
	for i, name := range names {
		file, err := sources.Open(name)
		if err != nil {
			return nil, err
		}
		text := bytes.NewBuffer(make([]byte, 0, file.TextSize+bytes.MinRead))
		if err = file.Read(func(r io.Reader) error { _, err := text.ReadFrom(r); return err }); err == nil {
			packages[i], err = schema.Parse(text.Bytes())
		}
		if err != nil {
			return nil, file.Explain(err)
		}
	}
	return schema.NewSet(packages...)
}
