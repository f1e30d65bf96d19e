package pvfile

import (
	"cmp"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// Sizes says what takes the room in a file. Each figure counts bytes of the file's text, after
// decompression and with its indentation. An encrypted secret counts as its ciphertext.
type Sizes struct {
	// Total is all of the file. StackOutputs is the stack's outputs, of which each stack that
	// reads this one stores a copy.
	Total, StackOutputs int64
	// Resources has the bytes of each resource that [File.List] returns, in that order. In a log,
	// those are all the entries about it.
	Resources []int64
	// ByType adds up the resources of each type.
	ByType map[resourceref.Type]int64
	// Largest has the 20 largest values, the largest first, and none lies within another. A list
	// or map gives way to its parts if one of those is a quarter of it.
	Largest []Size
	// Repeated has the values of 1 KiB or more that are stored several times, at most 20, the most
	// wasteful first. Equal secrets have different ciphertexts, so they are not among them.
	Repeated []Repeat
}

// Size is the room that one value takes.
type Size struct {
	// Resource is empty for a value that belongs to none, such as config.
	Resource resourceref.URN `json:"resource"`
	// Path stops at the edge of a secret. In state it starts at the resource, and elsewhere at the top.
	Path  codec.Path `json:"path"`
	Bytes int64      `json:"bytes"`
}

// Repeat is one value that is stored several times.
type Repeat struct {
	// Bytes is what all the Copies take together.
	Copies int   `json:"copies"`
	Bytes  int64 `json:"bytes"`
	// Places has the first 20 copies.
	Places []Size `json:"places"`
}

// mostSizes bounds each list of values in [Sizes].
const mostSizes = 20

// Sizes measures a file that has resources, one record at a time. It needs no key.
func (f *File) Sizes() (Sizes, error) {
	file := secrets.FileOf(f)
	listed, err := f.List()
	if err != nil {
		return Sizes{}, err
	}
	m := file.Finder().MaskerDespiteFaults()
	sizes := Sizes{Total: file.TextSize, Resources: make([]int64, 0, len(listed)), ByType: map[resourceref.Type]int64{}}
	meter := meter{masker: m, copies: map[uint64]*copies{}}
	byURN := map[resourceref.URN]int64{}
	var last resourceref.URN
	for r, err := range file.Records(nil) {
		if err != nil {
			return Sizes{}, file.Finder().Safe(err)
		}
		urn, length := r.About(last), int64(len(r.Piece.Text))
		last, urn = cmp.Or(urn, last), m.URN(urn)
		// A log has every request twice, which is nobody's waste.
		if !r.IsRepeated() {
			meter.measure(r, urn)
		}
		if urn != "" && file.Form.Is(form.ListsEachOnce) {
			sizes.Resources = append(sizes.Resources, length)
		} else {
			byURN[urn] += length
		}
	}
	for i, r := range listed {
		if i == len(sizes.Resources) {
			sizes.Resources = append(sizes.Resources, byURN[r.URN])
		}
		sizes.ByType[r.URN.Type()] += sizes.Resources[i]
	}
	sizes.StackOutputs, sizes.Largest, sizes.Repeated = meter.stackOutputs, meter.largest, meter.repeats()
	return sizes, nil
}

// repeats leaves out a value that is repeated only because the list or map around it is.
func (m *meter) repeats() (all []Repeat) {
	for _, c := range m.inOrder {
		if around := m.copies[c.around]; c.Copies > 1 && (around == nil || around.Copies < c.Copies) {
			all = append(all, c.Repeat)
		}
	}
	waste := func(r Repeat) int64 { return r.Bytes - r.Bytes/int64(r.Copies) }
	slices.SortStableFunc(all, func(a, b Repeat) int { return cmp.Compare(waste(b), waste(a)) })
	return all[:min(len(all), mostSizes)]
}
