package form

import (
	"io"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/resourceref"
)

// plan is what pulumi preview --save-plan writes. It has ciphertext, but no salt.
var plan = Form{
	Name:     "a saved plan",
	Traits:   HasResources | ListsEachOnce,
	Lacks:    SomeSides | SomeOptions,
	Spelling: pvjson.Either,
	detect: func(p *probe) bool {
		return hasKeys(p.document(), "resourcePlans") && canSplit(p.document().Field("resourcePlans"))
	},
	newReader: func(*File, *probe) reader { return planReader{} },
}

type planReader struct{}

var planPlaces = []place{
	at("goal.inputDiff.adds", Inputs), at("goal.outputDiff.adds", Outputs),
	at("goal.inputDiff.updates", Inputs), at("goal.outputDiff.updates", Outputs),
	side("goal.checkedInputs", Inputs), at("goal.replacementTrigger", Trigger), side("state", Outputs),
}

func (planReader) split(text io.Reader, emit func(*Record) error) error {
	return splitMembers(text, "resourcePlans", func(r *Record) error {
		if r.Owner == OfResource {
			r.URN = resourceref.URN(r.Path.Steps()[1].Key)
		}
		return emit(r)
	})
}

func (planReader) describe(r *Record) {
	switch r.Owner {
	case OfConfig:
		r.addWhole(Config)
	case OfResource:
		r.addFields(planPlaces)
		r.optionsAt("goal")
		r.Fields = withoutRepeatedOutputs(r.Fields)
	}
}

// withoutRepeatedOutputs removes from a step's output diff the values that the step's state has
// too. Otherwise one fault would be reported twice.
func withoutRepeatedOutputs(fields []Field) []Field {
	i := slices.IndexFunc(fields, func(f Field) bool { return f.Final && f.Role == Outputs })
	if i < 0 {
		return fields
	}
	outputs := inspect.Of(fields[i].Value)
	for i, field := range fields {
		if field.Role == Outputs && !field.Final {
			fields[i].Value = rewriteMap(inspect.Of(field.Value), func(key string, output inspect.Node) inspect.Node {
				// Each secret is encrypted anew, so two sealed ones count as the same.
				if outputs.Has(key) && !slices.ContainsFunc(codec.Diff(output.Value(), outputs.Field(key).Value()), isSure) {
					return inspect.Omit()
				}
				return output
			}).Value()
		}
	}
	return fields
}

func isSure(c codec.Change) bool { return c.What != codec.NotComparable }
