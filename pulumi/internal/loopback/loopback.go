// Package loopback makes the gRPC connections between the engine and what it starts, which
// all stay on one machine.
package loopback

import (
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// maxMessage is the engine's limit. gRPC's own is 4 MiB.
const maxMessage = 400 << 20

// Dial returns a connection to a host:port.
func Dial(address string) (*grpc.ClientConn, error) {
	return grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)))
}

// Serve starts a server on a free port, with the services that register adds to it.
func Serve(register func(server *grpc.Server, address string)) (*grpc.Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(maxMessage))
	register(server, listener.Addr().String())
	// Serve fails only if the listener does, which the server's clients then see.
	go func() { _ = server.Serve(listener) }()
	return server, nil
}
