//go:build !windows

package secrets

import (
	"context"
	"os"
	"os/exec"
	"syscall"
)

// runShell runs a command line, after setUp has prepared it. The command ends if the context or
// this process ends first.
//
// For that, a second shell waits on a pipe from this process. If the pipe closes without a line,
// that shell kills the command. This works even after a SIGKILL.
func runShell(ctx context.Context, line string, setUp func(*exec.Cmd)) error {
	watched, alive, err := os.Pipe()
	if err != nil {
		return err
	}
	defer watched.Close()
	defer alive.Close()
	// With a process group of its own, a whole pipeline can be killed. But only the terminal's
	// group may ask the user for a code, so on a terminal the command stays in that group. There
	// Ctrl-C reaches the whole pipeline anyway.
	victim := "0"
	if terminal, err := os.Open("/dev/tty"); err == nil {
		victim = "$$"
		terminal.Close()
	}
	script := `{ read line <&3 || kill -KILL ` + victim + `; } >/dev/null 2>&1 & exec /bin/sh -c "$1" 3<&-`
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", script, "sh", line)
	cmd.ExtraFiles, cmd.SysProcAttr, cmd.Cancel = []*os.File{watched}, &syscall.SysProcAttr{Setpgid: victim == "0"}, alive.Close
	setUp(cmd)
	err = cmd.Run()
	// This lets the watcher go, and spares a login agent that the command has left running.
	_, _ = alive.WriteString("\n")
	return err
}
