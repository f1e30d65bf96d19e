package secrets

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/source"
)

// An encrypted log of the CLI has a key of its own, wrapped with its stack's key. It has no
// salt, so the stack's key has to come from another file.

var (
	errNoStackForLog = NoKeyError{"name its stack's export or Pulumi.<stack>.yaml with " + secretsFromOption}
	errOtherStack    = errors.New("it is of another stack, or its stack has changed its key since")
)

// errSealedLog is in the error of a log for which there is no key, or only another stack's.
var errSealedLog = errors.New("the log is encrypted")

// IsSealedLog reports whether an error says that a log of the CLI could not be opened.
func IsSealedLog(err error) bool { return errors.Is(err, errSealedLog) }

// unwrapLogKey tries the key of each stack that the log may be of.
func (f *File) unwrapLogKey(wrapped string) ([]byte, error) {
	if !passphrase.LooksEncrypted(wrapped) {
		return nil, fmt.Errorf("%w, and only Pulumi Cloud has its key; give the output of `pulumi logs decrypt`", errSealedLog)
	}
	var why error = errNoStackForLog
	for key, err := range f.keysForLog {
		if err != nil {
			why = err
		} else if logKey, err := key.Decrypt(wrapped); err == nil {
			return logKey, nil
		} else if isNoKey(why) {
			why = errOtherStack
		}
	}
	return nil, sealedLogError{why}
}

type sealedLogError struct{ why error }

func (e sealedLogError) Error() string   { return errSealedLog.Error() + "; " + Cure(e.why) }
func (e sealedLogError) Unwrap() []error { return []error{errSealedLog, e.why} }

// keysForLog yields the keys that may open a log: one that the file was lent, those of SecretsFrom,
// and those of the stacks that have the name in the log's file name.
func (f *File) keysForLog(yield func(secret.Decrypter, error) bool) {
	if key, err := f.Key(); err == nil && !yield(key, nil) {
		return
	}
	try := func(other *form.File) bool {
		provider, err := other.SecretsProvider()
		return err != nil || provider.Type == "" || yield(f.keys.For(provider))
	}
	for _, other := range f.finder.files {
		// In a folder there may be hundreds of stacks, and each key takes long.
		if (other.isBorrowed || f.finder.folders == nil) && !try(other.File) {
			return
		}
	}
	for _, name := range f.finder.stacksFor(f.Name) {
		if other, err := f.finder.openForm(name); err == nil && !try(other) {
			return
		}
	}
}

// logName matches organization+project+stack-TIME.log, and takes the project and the stack.
var logName = regexp.MustCompile(`^(?:(?:[^+]*\+)?([^+]*)\+)?([^+]+)-\d{8}T\d{6}`)

// stacksFor returns the files in the finder's folders that may have the key of a log's stack: those
// with the stack's name, and then a few that were saved outside a backend, such as export.json.
func (f *Finder) stacksFor(log string) []string {
	if f.stackFiles == nil {
		f.listStackFiles()
	}
	var ofProject, others []string
	if parts := logName.FindStringSubmatch(filepath.Base(log)); parts != nil {
		// Many projects have a stack named dev, so those in a folder with the project's name go first.
		for _, name := range f.stackFiles[parts[2]] {
			if filepath.Base(filepath.Dir(name)) == parts[1] {
				ofProject = append(ofProject, name)
			} else {
				others = append(others, name)
			}
		}
	}
	return slices.Concat(ofProject, others, f.stackFiles[anyStack])
}

// anyStack is the key in stackFiles of the files whose names say nothing of their stack.
const anyStack = ""

func (f *Finder) listStackFiles() {
	const mostUnnamed = 16
	f.stackFiles = map[string][]string{}
	for _, folder := range f.folders {
		for name, err := range source.Files(folder, func(below string) bool { return path.Base(below) != "node_modules" && path.Base(below) != ".git" }) {
			found := stackFileName.FindStringSubmatch(filepath.Base(name))
			if err != nil || found == nil {
				continue
			}
			f.stackFiles[found[1]] = append(f.stackFiles[found[1]], name)
			if !strings.Contains(filepath.ToSlash(name), ".pulumi/") && !strings.HasPrefix(found[0], "Pulumi.") && len(f.stackFiles[anyStack]) < mostUnnamed {
				f.stackFiles[anyStack] = append(f.stackFiles[anyStack], name)
			}
		}
	}
}

// stackFileName matches a backend's STACK.json and a project's Pulumi.STACK.yaml.
var stackFileName = regexp.MustCompile(`^(?:Pulumi\.)?(.+?)\.(?:json|ya?ml)(?:\.gz|\.zst)?$`)

// NoteFolders says that the user gave these paths. In those that are folders, the stack of an
// encrypted log is looked for.
func (f *Finder) NoteFolders(paths []string) {
	for _, name := range paths {
		if source.IsFolder(name) {
			f.folders, f.stackFiles = append(f.folders, name), nil
		}
	}
}

// ExcuseSealedLog reports whether the file is a log that could not be opened, and makes that a
// gap that stops nothing.
func (f *File) ExcuseSealedLog() bool {
	f.learn()
	f.isExcused = IsSealedLog(f.fault)
	return f.isExcused
}
