package config_test

import (
	"fmt"
	"log"
	"os"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/config"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/secret/passphrase"
)

func ExampleInto() {
	values, err := config.FromRun(map[string]string{"shop:replicas": "3", "shop:token": "12345"}, []string{"shop:token"})
	if err != nil {
		log.Fatal(err)
	}
	settings := struct {
		Replicas int                  `pulumi:"replicas"`
		Token    secret.Value[string] `pulumi:"token"`
		Region   string               `pulumi:"region,optional"`
	}{Region: "eu-west-1"}
	if err := config.Into(values, "shop", &settings); err != nil {
		log.Fatal(err)
	}
	fmt.Println(settings)
	// Output: {3 [secret] eu-west-1}
}

func readSettings(text []byte, project, phrase string) (codec.Value, error) {
	file, err := config.Parse(text, project)
	if err != nil {
		return codec.Value{}, err
	}
	key, err := passphrase.Unlock(phrase, file.Salt)
	if err != nil {
		return codec.Value{}, err
	}
	return pvjson.Unseal(file.Config, key)
}

func ExampleParse() {
	text, err := os.ReadFile("../../testdata/plans/Pulumi.dev.yaml")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(readSettings(text, "network", "correct-horse-shared"))
	// Output: {"network:dbPassword": [secret], "network:smtp": {"auth": {"token": [secret]}, "host": "mail.example"}} <nil>
}
