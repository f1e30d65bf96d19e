package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// These types are the JSON of a file's sizes.
type (
	sizesRow struct {
		Resources    []sizedRow      `json:"resources"`
		Bytes        int64           `json:"bytes"`
		StackOutputs int64           `json:"stackOutputs"`
		Types        []typeRow       `json:"types"`
		Largest      []pvfile.Size   `json:"largest"`
		Repeated     []pvfile.Repeat `json:"repeated"`
	}
	sizedRow struct {
		listedRow
		Bytes int64 `json:"bytes"`
	}
	typeRow struct {
		Type      resourceref.Type `json:"type"`
		Resources int              `json:"resources"`
		Bytes     int64            `json:"bytes"`
	}
)

// Sizes prints the bytes of each resource and type, the largest values, and those that are repeated.
func Sizes(p *render.Printer, resources []pvfile.Listed, s pvfile.Sizes) error {
	all := sizesRow{[]sizedRow{}, s.Total, s.StackOutputs, []typeRow{}, append([]pvfile.Size{}, s.Largest...), append([]pvfile.Repeat{}, s.Repeated...)}
	counts := map[resourceref.Type]int{}
	for i, r := range resources {
		all.Resources = append(all.Resources, sizedRow{listedJSON(r), s.Resources[i]})
		counts[r.URN.Type()]++
	}
	for typ, count := range counts {
		all.Types = append(all.Types, typeRow{typ, count, s.ByType[typ]})
	}
	slices.SortFunc(all.Types, func(a, b typeRow) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Type, b.Type)) })
	if p.WantsJSON() {
		return p.JSON(all)
	}
	names := namesFor(len(resources), func(i int) resourceref.URN { return resources[i].URN })
	slices.SortStableFunc(all.Resources, func(a, b sizedRow) int { return cmp.Compare(b.Bytes, a.Bytes) })
	printBars(p, "Resources", all.Resources, func(r sizedRow) (int64, []string) {
		return r.Bytes, []string{names(r.URN), render.Safe(string(r.Type)), render.Safe(r.Copy)}
	})
	printBars(p, "Types", all.Types, func(t typeRow) (int64, []string) {
		return t.Bytes, []string{render.Safe(string(t.Type)), render.Count(t.Resources, "resource")}
	})
	printBars(p, "Largest values", all.Largest, func(v pvfile.Size) (int64, []string) {
		return v.Bytes, []string{names(v.Resource), v.Path.String()}
	})
	printBars(p, "Stored more than once", all.Repeated, func(r pvfile.Repeat) (int64, []string) {
		const mostPlaces = 3
		var places []string
		for _, place := range r.Places {
			if len(places) < mostPlaces || p.Full {
				places = append(places, strings.TrimSpace(names(place.Resource)+" "+place.Path.String()))
			}
		}
		if r.Copies > len(places) {
			places = append(places, fmt.Sprintf("and %d more", r.Copies-len(places)))
		}
		return r.Bytes, []string{fmt.Sprintf("%d copies", r.Copies), strings.Join(places, ", ")}
	})
	total := byteCount(s.Total) + " in all."
	if s.StackOutputs >= kilobyte {
		total += " The stack's outputs take " + byteCount(s.StackOutputs) + ", and every stack that reads them stores a copy."
	}
	p.Printf("%s", p.Paragraph("", total))
	return nil
}

// printBars prints a section with a bar for each item. The longest bar is that of the largest item.
func printBars[T any](p *render.Printer, title string, items []T, describe func(T) (size int64, cells []string)) {
	const longestBar = 10
	if len(items) == 0 {
		return
	}
	largest := int64(1)
	for _, item := range items {
		size, _ := describe(item)
		largest = max(largest, size)
	}
	p.Printf("%s\n", p.Paint(render.Bold, title))
	table := p.Table("  ")
	for _, item := range items {
		size, cells := describe(item)
		eighths := int(max(size*longestBar*8/largest, 1))
		bar := strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
		table.Add(append([]string{fmt.Sprintf("%8s", byteCount(size)), p.Paint(render.Cyan, bar)}, cells...)...)
	}
	table.End()
	p.Printf("\n")
}

const kilobyte = 1000

func byteCount(n int64) string {
	switch {
	case n < kilobyte:
		return fmt.Sprintf("%d B", n)
	case n < kilobyte*kilobyte-kilobyte/20:
		return fmt.Sprintf("%.1f kB", float64(n)/kilobyte)
	}
	return fmt.Sprintf("%.1f MB", float64(n)/kilobyte/kilobyte)
}
