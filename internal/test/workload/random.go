package workload

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/pvwire/pvwire/sig"
)

type (
	obj  = map[string]any
	list = []any
)

// rng is splitmix64, so the output does not depend on the Go version.
type rng struct{ s uint64 }

func (r *rng) next() uint64 {
	r.s += 0x9e3779b97f4a7c15
	z := r.s
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
func (r *rng) n(n int) int             { return int(r.next() % uint64(n)) }
func (r *rng) pick(s ...string) string { return s[r.n(len(s))] }
func (r *rng) chars(set string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = set[r.n(len(set))]
	}
	return string(b)
}
func (r *rng) hex(n int) string { return r.chars("0123456789abcdef", n) }
func (r *rng) token(n int) string {
	return r.chars("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", n)
}

var nouns = strings.Fields(`cluster node subnet bucket queue topic role policy volume gateway route service
 ingress secret config image port host zone region replica selector label container probe resource limit
 storage network endpoint certificate database cache worker`)
var suffixes = strings.Fields(`Id Arn Name Url Ref Spec Policy Count Mode Path Type Config Class Seconds`)
var prose = strings.Fields(`the of a to is in that for if be this will not must and when specified default value
 field object pod container namespace selector matches optional required name list set used by with are only
 cannot updated empty string resource controller represents defines which should`)

func (r *rng) noun() string { return r.pick(nouns...) }
func (r *rng) key() string {
	switch r.n(3) {
	case 0:
		return r.noun()
	case 1:
		return r.noun() + r.pick(suffixes...)
	}
	w := r.noun()
	return r.noun() + strings.ToUpper(w[:1]) + w[1:] + r.pick(suffixes...)
}

// freshKey returns a key that o does not have yet.
func (r *rng) freshKey(o obj) string {
	for {
		k := r.key()
		if _, dup := o[k]; !dup {
			return k
		}
	}
}

// text returns about n bytes of prose; one text in 25 has non-ASCII quotes.
func (r *rng) text(n int) string {
	var b strings.Builder
	for b.Len() < n {
		b.WriteString(r.pick(prose...))
		switch r.n(60) {
		case 0:
			b.WriteString(".\n")
		case 1:
			b.WriteString(` "` + r.noun() + `" `)
		case 2, 3, 4:
			b.WriteString(". ")
		default:
			b.WriteByte(' ')
		}
	}
	if r.n(25) == 0 {
		b.WriteString("“" + r.noun() + "” — ")
	}
	return b.String() + r.noun() + "."
}

func (r *rng) urn() string {
	return "urn:pulumi:prod::platform::" + r.pick("aws:ec2/subnet:Subnet", "aws:s3/bucket:Bucket", "aws:iam/role:Role",
		"acme:index:Network$aws:ec2/vpc:Vpc", "kubernetes:apps/v1:Deployment") + "::" + r.noun() + "-" + r.noun()
}

func (r *rng) str() string {
	switch r.n(6) {
	case 0:
		return "arn:aws:" + r.pick("iam", "sqs", "rds") + ":us-west-2:123456789012:" + r.noun() + "/" + r.noun() + "-" + r.hex(7)
	case 1:
		return r.pick("subnet-", "sg-", "vpc-") + r.hex(17)
	case 2:
		return "https://" + r.noun() + "-" + r.hex(8) + ".example.com/" + r.noun()
	case 3:
		return fmt.Sprintf("10.%d.%d.0/24", r.n(256), r.n(256))
	case 4:
		return r.noun() + "-" + r.hex(7)
	}
	return r.noun()
}

func (r *rng) scalar() any {
	switch r.n(10) {
	case 0:
		return r.n(2) == 0
	case 1:
		return r.n(10000)
	}
	return r.str()
}

func (r *rng) plain(depth int) any {
	switch k := r.n(10); {
	case depth > 0 && k < 2:
		o := obj{}
		for range 2 + r.n(6) {
			o[r.freshKey(o)] = r.plain(depth - 1)
		}
		return o
	case depth > 0 && k < 4:
		l := list{}
		for range 1 + r.n(5) {
			l = append(l, r.str())
		}
		return l
	}
	return r.scalar()
}

func secret(v any) obj { return obj{sig.Key: sig.Secret, "value": v} }

func (r *rng) ref() obj {
	o := obj{sig.Key: sig.Reference, "urn": r.urn(), "packageVersion": "6.52.0"}
	if r.n(4) > 0 {
		o["id"] = r.noun() + "-" + r.hex(17)
	}
	return o
}

func hash(s string) string { h := sha256.Sum256([]byte(s)); return hex.EncodeToString(h[:]) }

func (r *rng) asset() obj {
	if r.n(2) == 0 {
		t := r.text(100 + r.n(300))
		return obj{sig.Key: sig.Asset, "text": t, "hash": hash(t)}
	}
	p := "./dist/" + r.noun() + ".js"
	return obj{sig.Key: sig.Asset, "path": p, "hash": hash(p)}
}

func (r *rng) output() obj {
	deps := list{}
	for range 1 + r.n(3) {
		deps = append(deps, r.urn())
	}
	o := obj{sig.Key: sig.Output, "dependencies": deps}
	if r.n(10) < 7 {
		o["value"] = r.plain(1)
	}
	if r.n(7) == 0 {
		o["secret"] = true
	}
	return o
}
