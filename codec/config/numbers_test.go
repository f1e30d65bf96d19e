package config_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/config"
)

func TestNumbersThatNeedQuotes(t *testing.T) {
	for setting, want := range map[string]string{
		"a: 0123": "[a]", "a: 012345678912": "[a]", "a: 1.10": "[a]", "a: +15551234567": "[a]", "a: 1234e56": "[a]",
		"a: 123456789012345678901234": "[a]", "engineVersion: 8.0": "[engineVersion]",
		"p:config:a: {b: [1, 007]}": `[["p:a"].b[1]]`,

		`a: "0123"`: "[]", "a: !!str 0123": "[]", "a: 0": "[]", "a: 100": "[]", "a: 0.50": "[]", "a: 8.0": "[]", "a: 1.25": "[]",
		"a: 0x1F": "[]", "a: 1e6": "[]", "a: 01.02.03": "[]", "a: {01: b}": "[]",
	} {
		text := []byte("other: 0123\nconfig:\n  " + setting)
		paths, err := config.MisreadNumbers(text)
		require.NoError(t, err)
		assert.Equal(t, want, fmt.Sprint(paths), setting)

		file, err := config.Parse(text, "")
		require.NoError(t, err)
		for _, path := range paths {
			_, err := file.Config.Get(path)
			require.NoError(t, err, setting)
		}
	}
	_, err := config.MisreadNumbers([]byte("config: ["))
	require.ErrorIs(t, err, codec.ErrSyntax)
}
