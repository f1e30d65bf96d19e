package codec_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// durations writes a time.Duration as text such as "5m". Without it, one is a number
// of nanoseconds.
var durations = codec.Adapt(
	func(d time.Duration) (any, error) { return d.String(), nil },
	func(v codec.Value) (time.Duration, error) {
		var text string
		if err := v.Into(&text); err != nil {
			return 0, err
		}
		return time.ParseDuration(text)
	},
)

func ExampleAdapt_duration() {
	var args struct {
		Timeout time.Duration `pulumi:"timeout"`
	}
	inputs, err := codec.ValueOf(map[string]string{"timeout": "5m"})
	if err != nil {
		log.Fatal(err)
	}
	if err := inputs.Into(&args, durations); err != nil {
		log.Fatal(err)
	}
	fmt.Println(args.Timeout.Seconds())
	fmt.Println(codec.ValueOf(args, durations))
	// Output:
	// 300
	// {"timeout": "5m0s"} <nil>
}

// Without an adapter a json.RawMessage is bytes, and so a base64 string.
func ExampleAdapt_rawMessage() {
	rawJSON := codec.Adapt(
		func(text json.RawMessage) (any, error) { return pvjson.Decode(text, pvjson.RPC) },
		func(v codec.Value) (json.RawMessage, error) { return pvjson.Encode(v, pvjson.RPC) },
	)
	type Args struct {
		Policy json.RawMessage `pulumi:"policy"`
	}
	v, err := codec.ValueOf(Args{json.RawMessage(`{"allow": ["read"]}`)}, rawJSON)
	if err != nil {
		log.Fatal(err)
	}
	var back Args
	if err := v.Into(&back, rawJSON); err != nil {
		log.Fatal(err)
	}
	fmt.Println(v)
	fmt.Println(string(back.Policy))
	// Output:
	// {"policy": {"allow": ["read"]}}
	// {"allow":["read"]}
}

type Source interface{ isSource() }

type Git struct {
	Branch string `pulumi:"branch"`
}

type Image struct {
	Tag string `pulumi:"tag"`
}

func (Git) isSource()   {}
func (Image) isSource() {}

// A union in an interface field: here a key says which member it is.
func ExampleAdapt_union() {
	type oneOf struct {
		Git   *Git   `pulumi:"git"`
		Image *Image `pulumi:"image"`
	}
	sources := codec.Adapt(
		func(source Source) (any, error) {
			switch source := source.(type) {
			case Git:
				return oneOf{Git: &source}, nil
			case Image:
				return oneOf{Image: &source}, nil
			}
			return nil, fmt.Errorf("%T is not a source", source)
		},
		func(v codec.Value) (Source, error) {
			var members oneOf
			switch err := v.Into(&members); {
			case err != nil:
				return nil, err
			case (members.Git == nil) == (members.Image == nil):
				return nil, errors.New("give either git or image")
			case members.Git != nil:
				return *members.Git, nil
			}
			return *members.Image, nil
		},
	)
	v, err := codec.ValueOf([]Source{Git{"main"}, Image{"v2"}}, sources)
	if err != nil {
		log.Fatal(err)
	}
	var back []Source
	if err := v.Into(&back, sources); err != nil {
		log.Fatal(err)
	}
	fmt.Println(v)
	fmt.Printf("%T %T\n", back[0], back[1])
	// Output:
	// [{"git": {"branch": "main"}}, {"image": {"tag": "v2"}}]
	// codec_test.Git codec_test.Image
}
