package pvjson

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/internal/jsontree"
	"github.com/pvwire/pvwire/codec/internal/visit"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/secret"
)

// Unseal decrypts the sealed secrets in v, which stay secret and keep their
// nesting. To decrypt only what is needed, pass only that part. If one cannot be
// opened the error has its path, and wraps the Decrypter's. It also opens the
// secure values that package config reads.
func Unseal(v codec.Value, key secret.Decrypter, opts ...codec.Option) (codec.Value, error) {
	n := tree.Node(v)
	if !n.Has(tree.HasSealed) {
		return v, nil
	}
	r := jsontree.NewReader(jsontree.State, 64, opts)
	defer r.Release()
	var c visit.Cursor
	opened, err := replaceOutermost(&c, n, tree.HasSealed, tree.Sealed, func(sealed tree.Node) (tree.Node, error) {
		switch {
		case sealed.IsMask():
			return sealed, c.Error(codec.ErrSealed, "the file holds only the mask "+secret.Mask+", not the secret")
		case key == nil:
			return sealed, c.Error(codec.ErrSealed, "there is no key to open the secret with")
		}
		plaintext, err := key.Decrypt(sealed.TextField("ciphertext"))
		if err != nil {
			return sealed, c.Error(err, "cannot decrypt the secret: "+err.Error())
		}
		if sealed.IsSealedText() {
			return tree.Conceal(tree.NewString(string(plaintext))), nil
		}
		return r.Open(sealed, plaintext, 1), nil
	})
	if err != nil {
		return codec.Value{}, err
	}
	return r.Check(opened, codec.Path{})
}

// Seal encrypts the open secrets in v as the engine does, each outermost one as a
// whole, so that [Encode] can write the [State] form with nothing in the clear. It
// treats dependencies as Encode does.
func Seal(v codec.Value, key secret.Encrypter, opts ...codec.Option) (codec.Value, error) {
	w := writer{form: State, settings: settings.Of(opts), reveal: true, secretField: "ciphertext"}
	v, err := codec.ValueOf(v, opts...)
	if err == nil {
		v, err = fitState(v, w.settings)
	}
	if err == nil {
		err = checkEscapes(tree.Node(v), w.settings)
	}
	if err != nil {
		return codec.Value{}, err
	}
	seal := func(open tree.Node) (tree.Node, error) {
		plaintext := w.plaintext(open)
		if key == nil {
			w.fail(codec.ErrSecret, "there is no key to seal the secret with")
		}
		if w.err != nil {
			return open, w.err
		}
		ciphertext, err := key.Encrypt(plaintext)
		if err != nil {
			return open, w.cursor.Error(codec.ErrWithheld, "the Encrypter failed on a secret; its error is withheld")
		}
		sealed := tree.NewSealed(w.stateFields(open, "ciphertext", ciphertext))
		return sealed, w.err
	}
	n, err := replaceOutermost(&w.cursor, tree.Node(v), tree.HasOpenSecret, tree.Secret, seal)
	if err != nil {
		return codec.Value{}, err
	}
	return codec.Value(n), nil
}

// replaceOutermost replaces each outermost node with a tag, and looks only where
// a flag says that there is one.
func replaceOutermost(c *visit.Cursor, n tree.Node, flag tree.Flags, tag tree.Tag, f func(tree.Node) (tree.Node, error)) (tree.Node, error) {
	switch {
	case n.Tag() == tag:
		return f(n)
	case !n.Has(flag):
		return n, nil
	}
	var failure error
	n = tree.MapChildren(n, func(i int, child tree.Node) tree.Node {
		if failure == nil {
			c.Enter(n, i, false)
			child, failure = replaceOutermost(c, child, flag, tag, f)
			c.Leave()
		}
		return child
	})
	return n, failure
}
