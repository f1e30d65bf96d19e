package check

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/internal/words"
)

// Baseline leaves out the findings that an earlier check had too. A finding is the same if it
// has the same rule, severity, file, resource and path. Its line does not count, nor does the
// position of its entry in a log or of its step in a preview.
func Baseline(earlier []Finding) Option {
	return Option{func(r *run) { r.baseline = append(r.baseline, earlier...) }}
}

// WithFingerprints gives each finding a Fingerprint.
func WithFingerprints() Option { return Option{func(r *run) { r.withFingerprints = true }} }

// identity is the hash of what stays the same about a finding from one check to the next.
type identity [16]byte

// identifier masks what it hashes, even if secrets are to be shown, because a hash would confirm
// a guess at a secret in a key or a name.
type identifier struct {
	masker secrets.Masker
	folder string
}

func (r *run) newIdentifier() identifier {
	_ = r.finder.LearnAll() // The report names the files that could not be read.
	folder, _ := os.Getwd() // Without it, an absolute name stays as it is.
	return identifier{r.finder.Known.Masker(), folder}
}

func (n identifier) of(file string, f lint.Finding) identity {
	if relative, err := filepath.Rel(n.folder, file); err == nil && filepath.IsLocal(relative) {
		file = relative
	}
	// These are about a whole file, and stand at whichever secret comes first.
	if f.Rule == lint.Sealed || f.Rule == lint.NullSecrets || f.Rule == lint.NoSecretsProvider {
		f.Resource, f.Path = "", codec.Path{}
	}
	hash := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", f.Rule, f.Severity,
		n.masker.Text(filepath.ToSlash(filepath.Clean(file))), n.masker.URN(f.Resource), n.masker.Path(withoutPosition(f.Path))))
	return identity(hash[:])
}

// withoutPosition drops the index of a log's entry, a preview's step, an import file's resource
// or a message among diagnostics.
func withoutPosition(path codec.Path) codec.Path {
	steps, at := path.Steps(), 0
	if len(steps) > 1 && slices.Contains([]string{"steps", "resources", "diagnostics"}, steps[0].Key) {
		at = 1
	}
	if len(steps) > at && steps[at].Kind == codec.StepIndex {
		return codec.PathOf(slices.Delete(steps, at, at+1)...)
	}
	return path
}

// acceptBaseline lets a finding about a resource accept all that are the same, because two logs
// may repeat a value a different number of times. Any other finding accepts one.
func (r *run) acceptBaseline() {
	identify := r.newIdentifier()
	left, used := map[identity]int{}, map[identity]bool{}
	for _, f := range r.baseline {
		left[identify.of(f.File, lint.Finding{Rule: f.Rule, Severity: f.Severity, Resource: f.Resource, Path: f.Path})]++
	}
	for _, e := range r.examined {
		e.findings = slices.DeleteFunc(e.findings, func(f lint.Finding) bool {
			id := identify.of(e.file.Name, f)
			if left[id] == 0 && (!used[id] || f.Resource == "") {
				return false
			}
			left[id], used[id] = max(left[id]-1, 0), true
			r.Accepted++
			e.acceptsSealed = e.acceptsSealed || f.Rule == lint.Sealed
			return true
		})
	}
	if gone := len(left) - len(used); gone > 0 {
		r.Notes = append(r.Notes, "the baseline has "+words.Count(gone, "finding")+" that this check does not; write it again, so that it cannot accept a fault that comes back")
	}
}

// addFingerprints numbers the findings that are the same, as code scanning expects.
func (r *run) addFingerprints() {
	identify, count := r.newIdentifier(), map[identity]int{}
	for _, e := range r.examined {
		for _, f := range e.findings {
			id := identify.of(e.file.Name, f)
			count[id]++
			e.fingerprints = append(e.fingerprints, hex.EncodeToString(id[:])+":"+strconv.Itoa(count[id]))
		}
	}
}
