//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAKeyThatFailsStopsRedact(t *testing.T) {
	got := run(nil, "redact", leakSample("under-a-kms.json"), "--key-command", "false")
	assert.Equal(t, result{stderr: got.stderr, status: 2}, got)
	assert.Contains(t, got.stderr, "the key command failed")
}

func TestASlowKeyCommandIsNamedAndEndsWithUs(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	pvwire := exec.CommandContext(t.Context(), "pvwire", "redact", leakSample("under-a-kms.json"), "--key-command", "sleep 900 | cat >"+pipe)
	// With no terminal, as in CI.
	pvwire.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stderr, err := pvwire.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, pvwire.Start())
	fromCommand, err := os.Open(pipe)
	require.NoError(t, err)
	defer fromCommand.Close()

	said, err := bufio.NewReader(stderr).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "pvwire: waiting for the key command\n", said)
	require.NoError(t, pvwire.Process.Kill())
	require.Error(t, pvwire.Wait())
	// The pipe ends only when the command that holds it has.
	_, err = io.ReadAll(fromCommand)
	assert.NoError(t, err)
}
