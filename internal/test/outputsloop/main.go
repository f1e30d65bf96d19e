// Command outputsloop encodes or decodes a nested struct of about 50 Output fields a number of
// times, so that the benchmark can count its instructions:
//
//	outputsloop encode|decode COUNT
package main

import (
	"log"
	"os"
	"strconv"

	"github.com/pvwire/pvwire/codec"
)

type rule struct {
	Name     codec.Output[string] `pulumi:"name"`
	Protocol codec.Output[string] `pulumi:"protocol"`
	Port     codec.Output[int]    `pulumi:"port"`
	Allow    codec.Output[bool]   `pulumi:"allow"`
}

type container struct {
	Name      codec.Output[string]   `pulumi:"name"`
	Image     codec.Output[string]   `pulumi:"image"`
	CPU       codec.Output[float64]  `pulumi:"cpu"`
	Memory    codec.Output[int]      `pulumi:"memory"`
	Essential codec.Output[bool]     `pulumi:"essential"`
	Command   codec.Output[[]string] `pulumi:"command"`
	User      codec.Output[string]   `pulumi:"user"`
	Rules     []rule                 `pulumi:"rules"`
}

type service struct {
	Name       codec.Output[string]            `pulumi:"name"`
	Cluster    codec.Output[string]            `pulumi:"cluster"`
	Address    codec.Output[string]            `pulumi:"address"`
	Password   codec.Output[string]            `pulumi:"password"`
	Tags       codec.Output[map[string]string] `pulumi:"tags"`
	Containers []container                     `pulumi:"containers"`
}

// sample has mostly plain values, with a secret, an unknown, a dependency and absent fields.
func sample() service {
	text := codec.KnownOutput[string]
	s := service{
		Name: text("storefront"), Cluster: text("arn:aws:ecs:eu-west-1:123456789012:cluster/main").WithDependencies("urn:pulumi:dev::shop::aws:ecs/cluster:Cluster::main"),
		Address: codec.UnknownOutput[string](), Password: text("correct horse").WithSecret(),
		Tags: codec.KnownOutput(map[string]string{"team": "web", "stage": "dev"}),
	}
	for _, name := range []string{"web", "worker", "proxy"} {
		c := container{
			Name: text(name), Image: text("registry.example/" + name + ":1.4.2"), CPU: codec.KnownOutput(0.5), Memory: codec.KnownOutput(512),
			Essential: codec.KnownOutput(true), Command: codec.KnownOutput([]string{"serve", "--quiet"}),
		}
		for _, port := range []int{80, 443} {
			c.Rules = append(c.Rules, rule{text("port-" + strconv.Itoa(port)), text("tcp"), codec.KnownOutput(port), codec.KnownOutput(true)})
		}
		s.Containers = append(s.Containers, c)
	}
	return s
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: outputsloop encode|decode COUNT")
	}
	count, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	s := sample()
	message, err := codec.Encode(&s)
	for i := 0; i < count && err == nil; i++ {
		if os.Args[1] == "encode" {
			_, err = codec.Encode(&s)
		} else {
			_, err = codec.Decode[service](message)
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}
