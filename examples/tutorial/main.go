// Command tutorial is the code of docs/tutorial.md, one function for each step.
package main

import (
	"fmt"
	"log"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/secret"
)

func main() {
	message, err := encode()
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range []func(*structpb.Struct) error{decode, refuse, preview, explore} {
		if err := step(message); err != nil {
			log.Fatal(err)
		}
	}
}

// Database is the inputs of a resource.
type Database struct {
	Name     string               `pulumi:"name"`
	Ports    []int                `pulumi:"ports"`
	Password secret.Value[string] `pulumi:"password"`
}

func encode() (*structpb.Struct, error) {
	message, err := codec.Encode(Database{Name: "orders", Ports: []int{5432}, Password: secret.New("hunter2")})
	if err != nil {
		return nil, err
	}
	return message, nil
}

func decode(message *structpb.Struct) error {
	db, err := codec.Decode[Database](message)
	if err != nil {
		return err
	}
	fmt.Println(db, len(db.Password.Reveal()))
	return nil
}

func refuse(message *structpb.Struct) error {
	type Careless struct {
		Name     int    `pulumi:"name"`
		Password string `pulumi:"password"`
	}
	_, err := codec.Decode[Careless](message)
	for _, fault := range codec.Errors(err) {
		fmt.Println(fault.Path, "-", fault.Err)
	}
	return nil
}

func preview(message *structpb.Struct) error {
	type Login struct {
		Name     codec.Output[string] `pulumi:"name"`
		Password codec.Output[string] `pulumi:"password"`
	}
	login, err := codec.Decode[Login](message)
	if err != nil {
		return err
	}
	join := func(name, password string) string { return name + ":" + password }
	fmt.Println(codec.Apply2(login.Name, login.Password, join))
	fmt.Println(codec.Apply2(login.Name, codec.UnknownOutput[string](), join))
	return nil
}

func explore(message *structpb.Struct) error {
	before, err := codec.Decode[codec.Value](message)
	if err != nil {
		return err
	}
	after, err := before.Set(codec.Path{}.Key("ports").Index(1), codec.Number(5433))
	if err != nil {
		return err
	}
	fmt.Println(after)
	for _, change := range codec.Diff(before, after) {
		fmt.Println(change.Path, change.What, change.New)
	}
	return nil
}
