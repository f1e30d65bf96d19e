package refs

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"index/suffixarray"
	"slices"
	"strconv"
	"unicode"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// Use is a place in a consumer's inputs that depends on a stack reference.
type Use struct {
	Resource resourceref.URN `json:"resource"`
	// Path starts at the resource, as in inputs.vpcId, and stops at the edge of a secret.
	Path codec.Path `json:"path"`
}

// dependent is one input of a resource that depends on a stack reference.
type dependent struct {
	resource resourceref.URN
	key      string
	value    codec.Value
}

// dependentsIn returns the inputs in a state file that depend on each of its stack references.
func dependentsIn(file *secrets.File) (map[resourceref.URN][]dependent, error) {
	all := map[resourceref.URN][]dependent{}
	mayDepend := func(r *form.Record) bool {
		return r.Owner == form.OfResource && r.Copy == "" && bytes.Contains(r.Piece.Text, []byte(resourceref.StackReferenceType))
	}
	for r, err := range file.Unsealed(mayDepend, file.Unseal) {
		if err != nil {
			return nil, err
		}
		resource := inspect.Of(r.Value)
		byKey := resource.Field("propertyDependencies")
		for key, value := range resource.Field(string(form.Inputs)).Value().Entries() {
			dependencies := byKey.Field(key)
			// As the engine has it, every input then depends on all that the resource does.
			if byKey.Len() == 0 {
				dependencies = resource.Field("dependencies")
			}
			for _, dependency := range dependencies.Children() {
				if urn := resourceref.URN(dependency.Text()); urn.Type() == resourceref.StackReferenceType {
					all[urn] = append(all[urn], dependent{r.URN, key, value})
				}
			}
		}
	}
	return all, nil
}

// tracer finds the outputs of one reference in the inputs that depend on it. State does not say
// which output an input came from, so outputs are recognised by their values.
type tracer struct {
	// owners has the outputs that hold each part, by its hash.
	owners map[uint64][]string
	// wholes has the outputs by their own hashes, also those that say too little to be in owners.
	wholes map[uint64][]string
	// texts has the outputs that hold each string or number that is long enough to be sought in longer text.
	texts map[string][]string

	matches []match
	// unexplained are the leaves of the inputs that are no part of an output.
	unexplained []match
}

// match is a part of an input, with the output that it comes from or else with its text.
type match struct {
	input        int
	steps        []codec.Step
	output, text string
}

// shortestSought is the length below which a text stands inside another by chance.
const shortestSought = 4

// trace returns who holds each output, and the inputs that hold anything else, which the program
// may have computed from any output.
func trace(m secrets.Masker, outputs map[string]codec.Value, inputs []dependent) (usedBy map[string][]Use, untraced []Use) {
	usedBy, untraced = map[string][]Use{}, []Use{}
	if len(inputs) == 0 {
		return usedBy, untraced
	}
	t := tracer{owners: map[uint64][]string{}, wholes: map[uint64][]string{}, texts: map[string][]string{}}
	for name, output := range outputs {
		t.learn(name, output)
	}
	masked := make([]changes.Masked, len(inputs))
	for i, input := range inputs {
		t.follow(i, input.value)
		masked[i] = changes.Mask(m, inspect.NewMap(map[string]inspect.Node{input.key: inspect.Of(input.value)}).Value())
	}
	t.searchTexts()
	use := func(input int, steps []codec.Step) Use {
		path := codec.Path{}.Key(inputs[input].key).Join(codec.PathOf(steps...))
		visible := codec.PathOf(path.Steps()[:masked[input].Visible(path)]...)
		return Use{m.URN(inputs[input].resource), m.Path(codec.Path{}.Key(string(form.Inputs)).Join(visible))}
	}
	for _, found := range t.matches {
		usedBy[found.output] = append(usedBy[found.output], use(found.input, found.steps))
	}
	for name, uses := range usedBy {
		usedBy[name] = sortedUses(uses)
	}
	for _, leaf := range slices.CompactFunc(t.unexplained, func(a, b match) bool { return a.input == b.input }) {
		untraced = append(untraced, use(leaf.input, nil))
	}
	return usedBy, sortedUses(untraced)
}

func sortedUses(uses []Use) []Use {
	order := func(a, b Use) int {
		if a.Resource != b.Resource {
			return cmp.Compare(a.Resource, b.Resource)
		}
		return cmp.Compare(a.Path.String(), b.Path.String())
	}
	slices.SortFunc(uses, order)
	return slices.CompactFunc(uses, func(a, b Use) bool { return order(a, b) == 0 })
}

func (t *tracer) learn(name string, output codec.Value) {
	withName := func(names []string) []string {
		if len(names) > 0 && names[len(names)-1] == name {
			return names
		}
		return append(names, name)
	}
	whole := hashParts(inspect.Reveal(output), nil, func(part inspect.Node, _ []codec.Step, hash uint64) {
		text := textOf(part)
		// A bool, a null or something empty is equal to another by chance.
		if text != "" || part.Len() > 0 {
			t.owners[hash] = withName(t.owners[hash])
		}
		if len(text) >= shortestSought {
			t.texts[text] = withName(t.texts[text])
		}
	})
	t.wholes[whole] = append(t.wholes[whole], name)
}

// follow notes the largest parts of an input that are parts of outputs.
func (t *tracer) follow(input int, value codec.Value) {
	hashParts(inspect.Reveal(value), nil, func(part inspect.Node, steps []codec.Step, hash uint64) {
		owners := t.owners[hash]
		if len(steps) == 0 && owners == nil {
			owners = t.wholes[hash]
		}
		if owners == nil || part.HoldsSealed() {
			if part.Len() == 0 || part.Tag() == inspect.Sealed {
				t.unexplained = append(t.unexplained, match{input: input, steps: slices.Clone(steps), text: textOf(part)})
			}
			return
		}
		// Children are visited first, so their matches are at the end of each list.
		firstInside := func(all []match) int {
			i := len(all)
			for i > 0 && all[i-1].input == input && len(all[i-1].steps) > len(steps) && slices.Equal(all[i-1].steps[:len(steps)], steps) {
				i--
			}
			return i
		}
		t.unexplained = t.unexplained[:firstInside(t.unexplained)]
		first := firstInside(t.matches)
		t.matches = t.matches[:first+len(slices.DeleteFunc(t.matches[first:], func(inner match) bool { return slices.Contains(owners, inner.output) }))]
		for _, name := range owners {
			t.matches = append(t.matches, match{input: input, steps: slices.Clone(steps), output: name})
		}
	})
}

// searchTexts finds the outputs that stand as whole words in longer text, as a host does in a URL.
func (t *tracer) searchTexts() {
	all, starts := []byte{0}, make([]int, len(t.unexplained))
	for i, leaf := range t.unexplained {
		starts[i], all = len(all), append(append(all, leaf.text...), 0)
	}
	isInWord := func(at int) bool { return isWordByte(all[at-1]) && isWordByte(all[at]) }
	index := suffixarray.New(all)
	for text, owners := range t.texts {
		seen := map[int]bool{}
		for _, at := range index.Lookup([]byte(text), -1) {
			next, _ := slices.BinarySearch(starts, at+1)
			if next == 0 || seen[next] || at+len(text) > starts[next-1]+len(t.unexplained[next-1].text) || isInWord(at) || isInWord(at+len(text)) {
				continue
			}
			seen[next] = true
			for _, name := range owners {
				t.matches = append(t.matches, match{input: t.unexplained[next-1].input, steps: t.unexplained[next-1].steps, output: name})
			}
		}
	}
}

func isWordByte(b byte) bool {
	return b > unicode.MaxASCII || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b))
}

// textOf spells a number too, because a program often hands a port on as text.
func textOf(n inspect.Node) string {
	if number, isNumber := n.Value().AsNumber(); isNumber {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return n.Text()
}

var hashSeed = maphash.MakeSeed()

// hashParts hashes the data of a revealed value, whatever is secret in it. It calls found on each
// part, children first. The steps are valid only during that call.
func hashParts(n inspect.Node, steps []codec.Step, found func(part inspect.Node, steps []codec.Step, hash uint64)) uint64 {
	type chain struct {
		before, part uint64
		text         string
	}
	n = n.Data()
	start := chain{before: uint64(n.Tag()), text: textOf(n)}
	if start.text != "" {
		start.before = uint64(inspect.String)
	} else if truth, isBool := n.Value().AsBool(); isBool && truth {
		start.part = 1
	}
	hash := maphash.Comparable(hashSeed, start)
	for i := 0; i < n.Len() && n.Tag() != inspect.Sealed; i++ {
		step := codec.Step{Key: n.Key(i)}
		if n.Tag() == inspect.List {
			step = codec.Step{Kind: codec.StepIndex, Index: i}
		}
		if step.Key != sig.Key {
			hash = maphash.Comparable(hashSeed, chain{hash, hashParts(n.Child(i), append(steps, step), found), step.Key})
		}
	}
	found(n, steps, hash)
	return hash
}
