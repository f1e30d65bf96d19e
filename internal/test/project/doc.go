// Package project has no code. Its tests hold the repository to its word: the
// transcripts and links in the docs, and what each package may import.
package project
