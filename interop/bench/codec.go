package main

import (
	"fmt"
	"math"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/workload"
)

func (r report) codec() error { return r.table("the codec", contests) }

// table prints, for each direction and workload, how many times faster pvwire is and
// how long it takes.
func (r report) table(title string, contestsOn func(workload.Workload) ([]contest, error)) error {
	var directions []string
	results := map[string][]comparison{}
	fmt.Fprint(r.out, title, "\tmean")
	for _, w := range r.workloads {
		fmt.Fprint(r.out, "\t", w.Name)
		all, err := contestsOn(w)
		if err != nil {
			return err
		}
		for _, c := range all {
			result, err := r.hold(c)
			if err != nil {
				return fmt.Errorf("%s on %s: %w", c.direction, w.Name, err)
			}
			if results[c.direction] = append(results[c.direction], result); len(results[c.direction]) == 1 {
				directions = append(directions, c.direction)
			}
		}
	}
	fmt.Fprintln(r.out, "\t")
	for _, direction := range directions {
		cells, logSum := "", 0.0
		for _, result := range results[direction] {
			cells += fmt.Sprintf("\t%.1f× (%v)", result.ratio, result.first)
			logSum += math.Log(result.ratio)
		}
		fmt.Fprintf(r.out, "%s\t%.2f×%s\t\n", direction, math.Exp(logSum/float64(len(results[direction]))), cells)
	}
	return nil
}

func (r report) hold(c contest) (comparison, error) {
	if c.err != nil {
		return comparison{}, c.err
	}
	return r.compare(c.ours, c.theirs)
}

func depthContest() contest {
	s := &structpb.Struct{Fields: map[string]*structpb.Value{"p": structpb.NewStringValue("leaf")}}
	for range 999 {
		s = &structpb.Struct{Fields: map[string]*structpb.Value{"p": structpb.NewStructValue(s)}}
	}
	return newContest("1,000 levels",
		side[codec.Value]{func() (codec.Value, error) { return codec.Decode[codec.Value](s) }, ofValue},
		side[resource.PropertyMap]{func() (resource.PropertyMap, error) { return plugin.UnmarshalProperties(s, keepAll) }, ofPropertyMap})
}

func (r report) depth() error {
	result, err := r.hold(depthContest())
	fmt.Fprintf(r.out, "decoding 1,000 levels: pvwire %v, plugin.UnmarshalProperties %v, %.0f× faster\n", result.first, result.second, result.ratio)
	return err
}
