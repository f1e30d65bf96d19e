package check

import (
	"slices"

	"github.com/pvwire/pvwire/codec/lint"
)

// Description explains a rule apart from any one finding.
type Description struct {
	Rule lint.Rule
	// Severity is the greatest that the rule's findings have.
	Severity lint.Severity
	// IsLeak says that the rule is about a secret that may be in the clear.
	IsLeak bool
	// Summary is a headline. Cause and Cure are whole sentences.
	Summary, Cause, Cure string
}

// Rules describes every rule that a check applies, the most severe first.
func Rules() []Description { return slices.Clone(descriptions) }

var descriptions = []Description{
	{
		lint.NestedSecret, lint.Error, false, "A secret holds another secret",
		"Node's SDK unwraps only the outer secret, so the program receives a raw envelope in place of the value.",
		"Mark the value secret only once. Where an apply on a secret returns secrets, return pulumi.all(...) of them.",
	},
	{
		lint.ElidedSecret, lint.Error, false, "A stack reference's secret arrived empty",
		"The engine could not decrypt the other stack's secret, and put an empty map in its place.",
		"Give this stack the other stack's passphrase or access to its KMS key, and update it.",
	},
	{
		lint.Malformed, lint.Error, false, "An envelope is broken",
		"A map has Pulumi's signature key, but is no valid secret, asset or reference.",
		"The program or provider that wrote the value has a bug. Report it to its authors.",
	},
	{
		lint.NoSecretsProvider, lint.Error, false, "A state has ciphertext but no secrets provider",
		"The file does not say how its secrets were encrypted, so Pulumi cannot load it.",
		"Copy secrets_providers from an earlier export of the stack.",
	},
	{
		ForeignCiphertext, lint.Error, false, "The stack's key does not decrypt a setting",
		"The secure value was copied from another stack, or is damaged, so Pulumi cannot load the config.",
		"Set it again with pulumi config set --secret, or copy it with pulumi config cp.",
	},
	{
		lint.OutputAsText, lint.Error, false, "An Output was turned into text",
		"A program formatted an Output as a string, and got the SDK's placeholder in place of the value.",
		"Build the text inside an apply, or with pulumi.interpolate or its like.",
	},
	{
		lint.ByteString, lint.Error, false, "A string is not UTF-8",
		"The string is sent as raw bytes, which Node and Python cannot read.",
		"Encode the bytes as text, such as base64.",
	},
	{
		lint.EmptyAsset, lint.Error, false, "An asset is empty or has no source",
		"Some SDKs cannot read such an asset through a stack reference.",
		"Use a file asset for empty contents, or a plain string.",
	},
	{
		lint.UnreadableOutput, lint.Error, false, "An SDK cannot read a stack's output",
		"A program that reads the output through a stack reference fails, panics or gets nil.",
		"Follow the cure in the finding, which depends on the value.",
	},
	{
		lint.SecretCopy, lint.Warning, true, "A secret also stands in plain text",
		"A plain value holds a secret, as it is or encoded, so the secret was stored in the clear.",
		"Mark the copy secret, and change the secret.",
	},
	{
		PlainOutput, lint.Warning, true, "A secret input is a plain output",
		"The property is secret in a resource's inputs, and plain in its outputs.",
		"Name it in additionalSecretOutputs, and change the secret.",
	},
	{
		PlainInput, lint.Warning, true, "A secret output is a plain input",
		"The property is secret in a resource's outputs, and plain in its inputs.",
		"Pass it in as a secret, and change the secret.",
	},
	{
		PlainCredential, lint.Warning, true, "A credential is not marked secret",
		"A plain value has a credential's name, or is a URL with a password.",
		"Mark it secret, and change the credential.",
	},
	{
		PrivateKey, lint.Warning, true, "A private key is not marked secret",
		"A plain value holds a private key in PEM form.",
		"Mark it secret, and replace the key.",
	},
	{
		SchemaSecret, lint.Warning, true, "A property that should be secret is plain",
		"The provider's schema calls the property secret, but its value is not marked.",
		"Mark it secret, and change the secret.",
	},
	{
		lint.EmbeddedEnvelope, lint.Warning, true, "A string holds an envelope",
		"The JSON of a secret or an asset is inside a string, where no SDK unwraps it and the engine does not encrypt it.",
		"Build the JSON text inside an apply, and keep the result secret.",
	},
	{
		SchemaType, lint.Warning, false, "A value does not fit its schema",
		"The value has another type than the provider's schema says, as when an older version of the provider stored it.",
		"Correct the program, or refresh the stack. Check against the schema of the version that you use.",
	},
	{
		MisreadNumber, lint.Warning, false, "A setting needs quotes",
		"The engine reads the setting as a number, so 0123 becomes 83, and 1.10 becomes 1.1.",
		"Put the setting in quotes.",
	},
	{
		DuplicateURN, lint.Warning, false, "Two resources have one URN",
		"Neither is marked for deletion, so Pulumi refuses the state.",
		"Run pulumi state repair, or remove one of the two from an export and import it.",
	},
	{
		lint.NullSecrets, lint.Warning, false, "Every secret is null",
		"The stack was probably exported with a wrong passphrase.",
		"Do not import the file. Export the stack again with the right passphrase.",
	},
	{
		lint.TypedUnknown, lint.Warning, false, "Only Go's SDK can read this unknown",
		"The other SDKs take Go's placeholder for an ordinary string.",
		"Write every unknown as an unknown string, as sdk.Portable does.",
	},
	{
		lint.TooDeep, lint.Warning, false, "A value is nested too deeply",
		"Java SDKs from before August 2026 stop at about 33 levels.",
		"Update the SDK, flatten the value, or pass it as JSON text.",
	},
	{
		lint.TooLarge, lint.Warning, false, "A resource's values are over 4 MiB",
		"A gRPC peer refuses larger messages by default.",
		"Move large contents into file assets.",
	},
	{
		lint.UnsafeInteger, lint.Warning, false, "An integer may have been rounded",
		"Pulumi keeps every number as a 64-bit float, which skips integers from 2^53 on.",
		"Carry it as a string.",
	},
	{
		lint.AbsolutePath, lint.Info, false, "An asset has an absolute path",
		"Another machine will not have this path.",
		"Give the path relative to the project's folder.",
	},
	{
		lint.Sealed, lint.Info, false, "Some secrets could not be checked",
		"They are encrypted or masked, so their values and their plain copies were not looked at.",
		"Give the stack's passphrase, or check an export that shows secrets.",
	},
}
