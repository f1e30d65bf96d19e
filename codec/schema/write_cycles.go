package schema

// untieOutputs makes Any of each reference in a resource's outputs that leads back to that resource.
// TypeScript cannot work out the type of a class with an Output of itself, so the SDK would not compile.
func untieOutputs(resources map[string]writtenResource) {
	refersTo := map[string][]string{}
	for token, r := range resources {
		self := localRef(resourceSection, token).Ref
		for _, property := range r.Properties {
			property.withRefs(func(ref string) string {
				refersTo[self] = append(refersTo[self], ref)
				return ref
			})
		}
	}
	for token, r := range resources {
		self := localRef(resourceSection, token).Ref
		for key, property := range r.Properties {
			property.writtenValue = property.withRefs(func(ref string) string {
				if leadsTo(ref, self, refersTo, map[string]bool{}) {
					return anyRef
				}
				return ref
			})
			r.Properties[key] = property
		}
	}
}

func leadsTo(from, to string, refersTo map[string][]string, seen map[string]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	for _, next := range refersTo[from] {
		if leadsTo(next, to, refersTo, seen) {
			return true
		}
	}
	return false
}

// withRefs returns the type with what change makes of each $ref in it.
func (v writtenValue) withRefs(change func(ref string) string) writtenValue {
	switch {
	case v.Ref != "":
		v.Ref = change(v.Ref)
	case v.Items != nil:
		v.Items = new(v.Items.withRefs(change))
	case v.Values != nil:
		v.Values = new(v.Values.withRefs(change))
	}
	alternatives := v.OneOf
	v.OneOf = nil
	for _, alternative := range alternatives {
		v.OneOf = append(v.OneOf, alternative.withRefs(change))
	}
	return v
}
