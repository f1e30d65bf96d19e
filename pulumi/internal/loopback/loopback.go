// Package loopback makes the gRPC connections between the engine and what it starts, which
// all stay on one machine.
package loopback

import (
	"context"
	"errors"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// maxMessage is the engine's limit. gRPC's own is 4 MiB.
const maxMessage = 400 << 20

// Dial returns a connection to a host:port. It never goes idle by itself, so once it is ready it
// changes its state only when the peer has gone.
func Dial(address string) (*grpc.ClientConn, error) {
	return grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(),
		grpc.WithIdleTimeout(0), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)))
}

// Serve starts a server on a free port, with the services that register adds to it.
func Serve(register func(server *grpc.Server, address string)) (*grpc.Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(maxMessage), grpc.UnaryInterceptor(alwaysAnswer))
	register(server, listener.Addr().String())
	// Serve fails only if the listener does, which the server's clients then see.
	go func() { _ = server.Serve(listener) }()
	return server, nil
}

// alwaysAnswer fails a call whose handler ends its goroutine, as t.Fatal and testify's require do.
// gRPC would send no answer, and the caller would wait for ever.
func alwaysAnswer(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (response any, err error) {
	err = errGoexit
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		response, err = handler(ctx, request)
	}()
	<-ended
	return response, err
}

var errGoexit = errors.New("a callback ended its goroutine without returning, as t.Fatal and require do")
