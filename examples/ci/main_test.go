package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

func TestTheGate(t *testing.T) {
	const urn = "urn:pulumi:s::p::a:b:C::db"
	save := func(text string) string {
		name := filepath.Join(t.TempDir(), "file")
		require.NoError(t, os.WriteFile(name, []byte(wiretest.JSON(text)), 0o600))
		return name
	}
	calls := save(`{"method":"/pulumirpc.ResourceMonitor/RegisterResource","request":{"type":"a:b:C","name":"db","object":{"pw":S("CANARY-pass")S}}}`)
	for want, plan := range map[string]string{
		"":                         `"steps":["update"],"state":{"url":"db://h"}`,
		urn + " would be replaced": `"steps":["create-replacement","replace"]`,
		"holds the secret at":      `"steps":["same"],"state":{"url":"db://h/CANARY-pass"}`,
	} {
		var redacted strings.Builder
		err := gate(&redacted, save(`{"resourcePlans":{"`+urn+`":{`+plan+`}}}`), calls)
		if want == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, want)
		}
		assert.Contains(t, redacted.String(), `"name":"db"`)
		assert.NotContains(t, fmt.Sprint(err)+redacted.String(), "CANARY")
	}
}
