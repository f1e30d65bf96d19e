//go:build !windows

package secrets

import (
	"context"
	"os"
	"os/exec"
	"syscall"
)

// runShell runs a command line, once setUp has prepared it, and ends it if the context or this
// process ends first. For that a watcher beside the command reads a pipe from us, and kills
// the command if the pipe closes without a line. That works even if we are killed outright.
func runShell(ctx context.Context, line string, setUp func(*exec.Cmd)) error {
	watched, alive, err := os.Pipe()
	if err != nil {
		return err
	}
	defer watched.Close()
	defer alive.Close()
	// A group of its own lets the watcher kill a whole pipeline. But only the terminal's own
	// group may ask the user for a code, and there Ctrl-C reaches all of the pipeline anyway.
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
