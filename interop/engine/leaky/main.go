// Command leaky is a language plugin for the test that looks for secrets in the engine's
// files. Its one program is written on Pulumi's Go SDK. It also runs a provider of the older
// kind, so that the engine logs the plugin's environment. Every secret starts with CANARY.
package main

import (
	"context"
	"fmt"
	"log"
	"net"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

func main() {
	port, serve := listen(func(s *grpc.Server) { pulumirpc.RegisterLanguageRuntimeServer(s, runtime{}) })
	fmt.Println(port)
	log.Fatal(serve())
}

func listen(register func(*grpc.Server)) (port int, serve func() error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer()
	register(server)
	return listener.Addr().(*net.TCPAddr).Port, func() error { return server.Serve(listener) }
}

type runtime struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
}

func (runtime) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: "1.0.0"}, nil
}

func (runtime) GetRequiredPackages(context.Context, *pulumirpc.GetRequiredPackagesRequest) (*pulumirpc.GetRequiredPackagesResponse, error) {
	return &pulumirpc.GetRequiredPackagesResponse{}, nil
}

func (runtime) RunPlugin(req *pulumirpc.RunPluginRequest, stream grpc.ServerStreamingServer[pulumirpc.RunPluginResponse]) error {
	port, serve := listen(func(s *grpc.Server) {
		pulumirpc.RegisterResourceProviderServer(s, oldProvider{engine: req.GetArgs()[0]})
	})
	go func() { log.Fatal(serve()) }()
	err := stream.Send(&pulumirpc.RunPluginResponse{Output: &pulumirpc.RunPluginResponse_Stdout{Stdout: fmt.Appendln(nil, port)}})
	<-stream.Context().Done()
	return err
}

func (runtime) Run(ctx context.Context, req *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	run, err := pulumi.NewContext(ctx, pulumi.RunInfo{
		Project: req.GetProject(), Stack: req.GetStack(), Config: req.GetConfig(), ConfigSecretKeys: req.GetConfigSecretKeys(),
		DryRun: req.GetDryRun(), MonitorAddr: req.GetMonitorAddress(),
	})
	if err != nil {
		return nil, err
	}
	defer run.Close()
	return &pulumirpc.RunResponse{}, pulumi.RunWithContext(run, program)
}

func program(ctx *pulumi.Context) error {
	hook, err := ctx.RegisterResourceHook("after", func(*pulumi.ResourceHookArgs) error { return nil }, nil)
	if err != nil {
		return err
	}
	var explicit pulumi.ProviderResourceState
	if err := ctx.RegisterResource("pulumi:providers:old", "explicit", pulumi.Map{"login": pulumi.ToSecret("CANARY3")}, &explicit); err != nil {
		return err
	}
	transform := func(_ context.Context, args *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
		args.Props["added"] = pulumi.ToSecret("CANARY-added-by-a-transform")
		return &pulumi.ResourceTransformResult{Props: args.Props, Opts: args.Opts}
	}
	var vm pulumi.CustomResourceState
	err = ctx.RegisterResource("old:index:Vm", "vm", pulumi.Map{
		"region":   pulumi.String("north"),
		"password": config.RequireSecret(ctx, "password"),
		"pin":      pulumi.ToSecret("CANARY4"),
		"files":    pulumi.ToSecret(map[string]any{"CANARY5": []string{"CANARY6", "CANARY-first-line\nCANARY-second-line"}}),
	}, &vm, pulumi.Provider(&explicit), pulumi.AdditionalSecretOutputs([]string{"generated"}),
		pulumi.Transforms([]pulumi.ResourceTransform{transform}), pulumi.ResourceHooks(&pulumi.ResourceHookBinding{AfterCreate: []*pulumi.ResourceHook{hook}}))
	if err != nil {
		return err
	}
	var other pulumi.CustomResourceState
	if err := ctx.RegisterResource("old:index:Vm", "other", pulumi.Map{}, &other, pulumi.AdditionalSecretOutputs([]string{"generated"})); err != nil {
		return err
	}
	called, err := ctx.Call("old:index:Vm/login", pulumi.Map{"user": pulumi.ToSecret("CANARY7")}, pulumi.MapOutput{}, &vm)
	ctx.Export("called", called)
	ctx.Export("token", pulumi.ToSecret("CANARY-exported"))
	return err
}
