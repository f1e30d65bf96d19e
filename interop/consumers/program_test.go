package consumers

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

// question is one line to the program.
type question struct {
	Payload []byte
	Names   []string
	Preview bool
}

// runProgram answers questions with Pulumi's Go SDK. It has a process of its own, because
// the SDK panics on goroutines where nobody can recover.
func runProgram() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server, engine := grpc.NewServer(), &rawMonitor{}
	pulumirpc.RegisterResourceMonitorServer(server, engine)
	go func() { _ = server.Serve(listener) }() // If it stops, every answer is an error.

	for questions := json.NewDecoder(os.Stdin); questions.More(); {
		var q question
		payload := &structpb.Struct{}
		if err := questions.Decode(&q); err != nil {
			return err
		}
		if err := proto.Unmarshal(q.Payload, payload); err != nil {
			return err
		}
		engine.payload.Store(payload)
		a, err := readReference(listener.Addr().String(), q)
		if err != nil {
			return err
		}
		if err := json.NewEncoder(os.Stdout).Encode(a); err != nil {
			return err
		}
	}
	return nil
}

// rawMonitor hands over a Struct as it is. The SDK's own mock would marshal it again.
type rawMonitor struct {
	pulumirpc.UnimplementedResourceMonitorServer
	payload atomic.Pointer[structpb.Struct]
}

func (*rawMonitor) GetDeploymentInfo(context.Context, *emptypb.Empty) (*pulumirpc.DeploymentInfo, error) {
	return &pulumirpc.DeploymentInfo{SupportedFeatures: []pulumirpc.ResourceMonitorFeature{
		pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_SECRETS,
		pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_RESOURCE_REFERENCES,
	}}, nil
}

func (m *rawMonitor) ReadResource(context.Context, *pulumirpc.ReadResourceRequest) (*pulumirpc.ReadResourceResponse, error) {
	return &pulumirpc.ReadResourceResponse{Urn: "urn:pulumi:dev::app::pulumi:pulumi:StackReference::producer", Properties: m.payload.Load()}, nil
}

func readReference(monitor string, q question) (answer, error) {
	a := answer{Outputs: map[string]arrival{}}
	ctx, err := pulumi.NewContext(context.Background(), pulumi.RunInfo{Project: "app", Stack: "dev", MonitorAddr: monitor, DryRun: q.Preview})
	if err != nil {
		return a, err
	}
	defer ctx.Close()
	reference, err := pulumi.NewStackReference(ctx, "producer", nil)
	if err != nil {
		return a, err
	}
	// A panic in resolving all the outputs must not be blamed on the next question.
	_, _ = internals.UnsafeAwaitOutput(ctx.Context(), reference.Outputs)
	for _, name := range q.Names {
		switch got, err := internals.UnsafeAwaitOutput(ctx.Context(), reference.GetOutput(pulumi.String(name))); {
		case err != nil:
			a.Error = err.Error()
		case !got.Known:
			a.Outputs[name] = arrival{got.Secret, special("unknown")}
		default:
			a.Outputs[name] = arrival{got.Secret, drawGo(got.Value)}
		}
	}
	return a, nil
}

func drawGo(value any) picture {
	switch value := value.(type) {
	case nil, bool:
		return value
	case float64:
		return drawNumber(value)
	case string:
		return drawText(value)
	case []any:
		items := []picture{}
		for _, item := range value {
			items = append(items, drawGo(item))
		}
		return items
	case map[string]any:
		fields := map[string]picture{}
		for key, field := range value {
			fields[key] = drawGo(field)
		}
		return fields
	case pulumi.Asset:
		return special("asset")
	case pulumi.Archive:
		return special("archive")
	case pulumi.Resource:
		return special("resource")
	}
	return special(fmt.Sprintf("%T", value))
}
