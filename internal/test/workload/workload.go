// Package workload generates the five seeded property bags that benchmarks run on.
package workload

import (
	"encoding/json"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/sig"
)

// Workload is one property bag in the RPC form.
type Workload struct {
	Name   string
	Struct *structpb.Struct
}

// All returns the workloads for a seed: one resource's inputs (small), a stack
// reference, a Kubernetes schema (crd), a component's output values, and a map
// and a list of 10,000 elements each (wide).
func All(seed uint64) []Workload {
	var all []Workload
	for i, w := range []struct {
		name string
		make func(*rng) obj
	}{{"small", small}, {"stackref", stackref}, {"crd", crd}, {"outputs", outputs}, {"wide", wide}} {
		s, err := structpb.NewStruct(w.make(&rng{seed<<8 + uint64(i)}))
		if err != nil {
			panic(err) // The generators make nothing but JSON values.
		}
		all = append(all, Workload{w.name, s})
	}
	return all
}

func size(v any) int { b, _ := json.Marshal(v); return len(b) }

func small(r *rng) obj {
	return obj{
		"identifier": "orders-db-" + r.hex(7), "engine": "postgres", "engineVersion": "16.3",
		"instanceClass": "db.r6g.large", "allocatedStorage": 100, "maxAllocatedStorage": 500,
		"port": 5432, "multiAz": true, "storageEncrypted": true, "publiclyAccessible": false,
		"username": "orders_admin", "password": secret(r.token(32)), "authToken": secret(r.token(24)),
		"kmsKeyId":            "arn:aws:kms:us-west-2:123456789012:key/" + r.hex(32),
		"dbSubnetGroupName":   "private-" + r.hex(7),
		"vpcSecurityGroupIds": list{"sg-" + r.hex(17), "sg-" + r.hex(17)},
		"logExports":          list{"postgresql", "upgrade"},
		"backup":              obj{"retentionDays": 14, "window": "03:00-04:00", "copyTags": true},
		"parameters": list{
			obj{"name": "max_connections", "value": "400", "applyMethod": "pending-reboot"},
			obj{"name": "log_min_duration_statement", "value": "250", "applyMethod": "immediate"},
		},
		"tags": obj{"Name": "orders-db", "Environment": "production", "Team": "payments", "ManagedBy": "pulumi"},
	}
}

func stackref(r *rng) obj {
	outs, names := obj{}, list{}
	for size(outs) < 29_000 {
		k := r.freshKey(outs)
		switch n := r.n(100); {
		case n < 14:
			outs[k], names = secret(r.token(16+r.n(48))), append(names, k)
		case n < 20:
			outs[k] = secret(obj{"host": r.str(), "port": 5432, "user": r.noun(), "password": secret(r.token(32))})
			names = append(names, k)
		case n < 28:
			outs[k] = r.ref()
		default:
			outs[k] = r.plain(2)
		}
	}
	return obj{"name": "acme/platform/prod", "outputs": outs, "secretOutputNames": names}
}

// schema returns an OpenAPI schema of about budget nodes, with one branch that
// is at least spine schema levels deep.
func (r *rng) schema(budget, spine int) obj {
	o := obj{}
	if n := r.n(20); n < 2 {
		o["description"] = r.text(400 + r.n(900))
	} else if n < 17 {
		o["description"] = r.text(40 + r.n(220))
	}
	if budget <= 1 && spine <= 0 {
		switch r.n(10) {
		case 0:
			o["type"] = "boolean"
		case 1:
			o["type"], o["format"], o["minimum"] = "integer", "int32", 0
		case 2:
			o["type"], o["enum"] = "string", list{r.noun(), r.noun(), r.noun()}
		case 3:
			o["type"], o["items"], o["x-kubernetes-list-type"] = "array", obj{"type": "string"}, "atomic"
		default:
			o["type"] = "string"
		}
		return o
	}
	if r.n(5) == 0 {
		o["type"], o["items"] = "array", r.schema(budget-1, spine)
		return o
	}
	n := 2 + r.n(6)
	if budget > 200 {
		n = 8 + r.n(25)
	}
	props, required, left := obj{}, list{}, budget-1
	for i := 0; i < n && (left > 0 || i == 0); i++ {
		share, s := 1, 0
		if i == n-1 {
			share = left
		} else if left > 2 && r.n(5) < 2 {
			share = 1 + r.n(left/2)
		}
		if i == 0 {
			s = spine - 1
		}
		k := r.freshKey(props)
		props[k], left = r.schema(share, s), left-share
		if r.n(6) == 0 {
			required = append(required, k)
		}
	}
	o["type"], o["properties"] = "object", props
	if len(required) > 0 {
		o["required"] = required
	}
	return o
}

func crd(r *rng) obj {
	return obj{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": obj{"name": "widgets.example.com", "annotations": obj{"controller-gen.kubebuilder.io/version": "v0.16.1"}},
		"spec": obj{
			"group": "example.com", "scope": "Namespaced",
			"names": obj{"kind": "Widget", "plural": "widgets", "singular": "widget", "shortNames": list{"wd"}},
			"versions": list{obj{"name": "v1", "served": true, "storage": true, "subresources": obj{"status": obj{}},
				"schema": obj{"openAPIV3Schema": r.schema(1850, 9)}}},
		},
	}
}

func outputs(r *rng) obj {
	o := obj{}
	for size(o) < 19_500 {
		k := r.freshKey(o)
		switch n := r.n(100); {
		case n < 45:
			o[k] = r.output()
		case n < 55:
			o[k] = list{r.output(), r.output(), r.str()}
		case n < 65:
			in := obj{}
			for range 2 + r.n(3) {
				in[r.freshKey(in)] = r.output()
			}
			in[r.freshKey(in)] = r.scalar()
			o[k] = in
		case n < 73:
			o[k] = sig.Unknown
		case n < 80:
			o[k] = r.asset()
		case n < 84:
			o[k] = obj{sig.Key: sig.Archive, "hash": r.hex(64), "assets": obj{"index.js": r.asset(), "package.json": r.asset()}}
		case n < 88:
			o[k] = r.ref()
		default:
			o[k] = r.scalar()
		}
	}
	return o
}

func wide(r *rng) obj {
	m, nums := obj{}, list{}
	for len(m) < 10_000 {
		m[r.noun()+"-"+r.noun()+"-"+r.hex(4)] = r.noun() + "-" + r.hex(6)
	}
	for i := range 10_000 {
		if i%2 == 0 {
			nums = append(nums, r.n(65536))
		} else {
			nums = append(nums, float64(r.n(1_000_000))/1000)
		}
	}
	return obj{"data": m, "samples": nums}
}
