// Package pvfile reads any file that Pulumi writes: an export or checkpoint, a plan, a preview,
// a log, a stack's settings, or a pasted piece of one. It tells the form by the contents, and
// undoes compression and UTF-16.
//
// What it returns holds no secret. A marked secret stays a secret [codec.Value], and a plain
// copy of one is masked. To know those copies, the first method that returns values reads the
// file once for its secrets. [ShowSecrets] turns the masking off.
//
// A secret that cannot be decrypted has copies that cannot be known. [Group.Gaps] says so, and
// names all else that could not be read.
//
// The packages beside this one take its files: leak masks, finds and redacts; compare and
// trace explain changes; check finds faults; and refs explains stack references.
package pvfile
