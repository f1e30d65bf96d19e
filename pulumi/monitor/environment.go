package monitor

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// FromEnvironment returns the request, for [Connect], that Go's language host passes to a
// program in PULUMI_MONITOR, PULUMI_CONFIG and other variables. Pass it os.Getenv.
func FromEnvironment(getenv func(name string) string) (*pulumirpc.RunRequest, error) {
	request := &pulumirpc.RunRequest{
		MonitorAddress: getenv("PULUMI_MONITOR"), Organization: getenv("PULUMI_ORGANIZATION"),
		Project: getenv("PULUMI_PROJECT"), Stack: getenv("PULUMI_STACK"),
	}
	if request.GetMonitorAddress() == "" {
		return nil, errors.New("PULUMI_MONITOR is not set: the program must be started by pulumi up or pulumi preview")
	}
	var err error
	if text := getenv("PULUMI_DRY_RUN"); text != "" {
		if request.DryRun, err = strconv.ParseBool(text); err != nil {
			return nil, errors.New("PULUMI_DRY_RUN is neither true nor false")
		}
	}
	err = errors.Join(readJSON(getenv, "PULUMI_CONFIG", &request.Config), readJSON(getenv, "PULUMI_CONFIG_SECRET_KEYS", &request.ConfigSecretKeys))
	if err != nil {
		return nil, err
	}
	return request, nil
}

func readJSON[T any](getenv func(string) string, name string, into *T) error {
	// The error of encoding/json is left out, since it may quote a secret.
	if text := getenv(name); text != "" && json.Unmarshal([]byte(text), into) != nil {
		return fmt.Errorf("%s is not the JSON of a %T", name, *into)
	}
	return nil
}
