package check

import (
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// The rules that take a whole file, beside [lint.SecretCopy] and [lint.NoSecretsProvider].
const (
	// DuplicateURN: a state has two live resources with one URN.
	DuplicateURN lint.Rule = "duplicate-urn"
	// ForeignCiphertext: the stack's own key does not open a secure value of its config.
	ForeignCiphertext lint.Rule = "foreign-ciphertext"
	// MisreadNumber: a setting without quotes reaches the program as another number or text than was written.
	MisreadNumber lint.Rule = "misread-number"
	// PlainCredential: a value looks like a credential, and is not marked secret.
	PlainCredential lint.Rule = "plain-credential"
	// PlainInput: a property is secret in a resource's outputs, and plain in its inputs.
	PlainInput lint.Rule = "plain-input"
	// PlainOutput: a property is secret in a resource's inputs, and plain in its outputs.
	PlainOutput lint.Rule = "plain-output"
	// PrivateKey: a private key is not marked secret.
	PrivateKey lint.Rule = "private-key"
	// SchemaSecret: a property that its schema calls secret is plain. It needs pvfile.Schemas.
	SchemaSecret lint.Rule = "schema-secret"
	// SchemaType: a value has another type than its schema says. It needs pvfile.Schemas.
	SchemaType lint.Rule = "schema-type"
)

// fileRule is a rule that takes more than one value to apply.
type fileRule struct {
	// record, if it is set, sees each opened record, while the secrets are still being learned.
	record func(*examination, *form.Record)
	// end, if it is set, runs when the secrets of all the files are known.
	end func(*examination) error
}

// fileRules are all such rules. Those about single values are in package lint.
var fileRules = []fileRule{
	{record: foreignCiphertexts},
	{record: misreadNumbers},
	{record: duplicateURNs},
	{record: fitSchemas, end: addMisfits},
	{record: plainCredentials},
	{record: secretOnOneSide},
	{record: keepPlainTexts, end: copiesAndPrivateKeys},
	{end: noSecretsProvider},
}
