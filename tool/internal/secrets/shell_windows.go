package secrets

import (
	"context"
	"os/exec"
	"syscall"
)

// runShell runs a command line, once setUp has prepared it, and ends it with the context. It
// passes the line as it is, because cmd does not undo Go's quoting of arguments.
func runShell(ctx context.Context, line string, setUp func(*exec.Cmd)) error {
	cmd := exec.CommandContext(ctx, "cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /D /S /C "` + line + `"`}
	setUp(cmd)
	return cmd.Run()
}
