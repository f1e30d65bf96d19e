package secrets

import (
	"os/exec"
	"syscall"
)

// shellCommand passes the line as it is, because cmd does not undo Go's quoting of arguments.
func shellCommand(line string) *exec.Cmd {
	cmd := exec.Command("cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /D /S /C "` + line + `"`}
	return cmd
}
