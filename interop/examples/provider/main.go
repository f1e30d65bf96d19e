// Command provider is a small Pulumi provider that handles its values with pvwire
// and takes only the gRPC stubs from Pulumi. The engine finds it on PATH by name:
//
//	go build -o pulumi-resource-demo ./examples/provider
package main

import (
	"fmt"
	"log"
	"net"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
)

// maxMessage is the engine's limit. gRPC's own is 4 MiB.
const maxMessage = 400 << 20

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(maxMessage))
	pulumirpc.RegisterResourceProviderServer(server, &provider{})
	// The engine reads the port from the first line of output.
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	log.Fatal(server.Serve(listener))
}
