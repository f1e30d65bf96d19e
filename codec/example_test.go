package codec_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/secret"
)

func ExampleEncode() {
	type Login struct {
		User     string               `pulumi:"user"`
		Password secret.Value[string] `pulumi:"password"`
	}
	wire, err := codec.Encode(Login{"admin", secret.New("hunter2")})
	if err != nil {
		log.Fatal(err)
	}
	login, err := codec.Decode[Login](wire)
	fmt.Println(login, login.Password.Reveal(), err)
	// Output: {admin [secret]} hunter2 <nil>
}

func ExampleDecodeBytes() {
	wire, err := codec.EncodeBytes(map[string]any{"port": 5432, "token": secret.New("hunter2")})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(codec.DecodeBytes[codec.Value](wire))
	// Output: {"port": 5432, "token": [secret]} <nil>
}

// A provider's Check reports every bad field.
func ExampleErrors() {
	inputs, _ := codec.ValueOf(map[string]any{"size": 2.5, "zones": []any{"a", 7}})
	var args struct {
		Name  string   `pulumi:"name"`
		Size  int      `pulumi:"size"`
		Zones []string `pulumi:"zones"`
	}
	for _, e := range codec.Errors(inputs.Into(&args)) {
		fmt.Println(e.Path, "-", e.Detail)
	}
	// Output:
	// name - the key of the required field Name is missing
	// size - the Go type int cannot hold the number exactly
	// zones[1] - found a number where the Go type string is needed
}

func ExampleOutput() {
	inputs, _ := codec.ValueOf(map[string]any{"retries": 0, "limit": codec.Unknown(), "pin": secret.New(1234)})
	var args struct {
		Retries codec.Output[int] `pulumi:"retries"`
		Limit   codec.Output[int] `pulumi:"limit"`
		Pin     codec.Output[int] `pulumi:"pin"`
		Timeout codec.Output[int] `pulumi:"timeout"`
	}
	err := inputs.Into(&args)
	fmt.Println(args, err)
	fmt.Println(args.Pin.Get())
	fmt.Println(args.Pin.Reveal())
	// Output:
	// {0 [unknown] [secret] [absent]} <nil>
	// 0 false
	// 1234 true
}

func ExampleApply2() {
	host, password := codec.KnownOutput("db.example"), codec.KnownOutput("hunter2").WithSecret()
	fmt.Println(codec.Apply2(host, password, func(host, password string) string { return "admin:" + password + "@" + host }))
	// Output: [secret]
}

func ExampleValue_Get() {
	v, _ := codec.ValueOf(map[string]any{"db": secret.New(map[string]any{"ports": []int{5432}})})
	path, _ := codec.ParsePath("db.ports[0]")
	port, err := v.Get(path)
	fmt.Println(port.Kind(), port, port.Reveal(), err)
	// Output: number [secret] 5432 <nil>
}

// Put the old values back wherever an ignoreChanges pattern matches.
func ExampleValue_Match() {
	olds, _ := codec.ValueOf(map[string]any{"pools": []map[string]int{{"size": 3, "disk": 10}}})
	news, _ := codec.ValueOf(map[string]any{"pools": []map[string]int{{"size": 1, "disk": 20}}})
	pattern, _ := codec.ParsePath("pools[*].size")
	for path, old := range olds.Match(pattern) {
		var err error
		if news, err = news.Set(path, old); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(news)
	// Output: {"pools": [{"disk": 20, "size": 3}]}
}

// Work on plain Go values, and keep the outputs as secret as the inputs were.
func ExampleValue_RevealMarks() {
	inputs, _ := codec.ValueOf(map[string]any{"name": secret.New("Orders"), "size": 3})
	plain, marks := inputs.RevealMarks()
	var db struct {
		Name string `pulumi:"name"`
		Size int    `pulumi:"size"`
	}
	if err := plain.Into(&db); err != nil {
		log.Fatal(err)
	}
	db.Name = strings.ToLower(db.Name)
	outputs, err := codec.ValueOf(db)
	fmt.Println(marks.Apply(outputs), err)
	// Output: {"name": [secret], "size": 3} <nil>
}

func ExampleValue_Transform() {
	v, _ := codec.ValueOf(map[string]any{"zone": " north ", "token": secret.New(" hunter2 ")})
	trimmed, err := v.Transform(func(_ codec.Path, part codec.Value) (codec.Value, error) {
		if text, ok := part.Reveal().AsString(); ok {
			return codec.String(strings.TrimSpace(text)), nil
		}
		return part, nil
	})
	fmt.Println(trimmed, trimmed.Reveal(), err)
	// Output: {"token": [secret], "zone": "north"} {"token": "hunter2", "zone": "north"} <nil>
}

func ExampleDiff() {
	before, _ := codec.ValueOf(map[string]any{"size": 1, "token": "hunter2"})
	after, _ := codec.ValueOf(map[string]any{"size": 2, "token": secret.New("hunter2")})
	for _, change := range codec.Diff(before, after) {
		fmt.Println(change.Path, change.What, change.Old, change.New)
	}
	// Output:
	// size changed 1 2
	// token secrecy changed [secret] [secret]
}
