package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// outputsProgram uses only what every release has, so it builds against any of them.
const outputsProgram = "internal/test/outputsloop"

const outputsCalls = 2000

// outputs counts the instructions that a struct of Output fields takes, in this checkout and
// at an earlier commit.
func (r report) outputs(base string) error {
	root, err := run("", "git", "rev-parse", "--show-toplevel")
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "pvwire-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	earlier, now, then := filepath.Join(dir, "earlier"), filepath.Join(dir, "now"), filepath.Join(dir, "then")
	err = errors.Join(
		discard(run("", "git", "clone", "--quiet", "--no-checkout", root, earlier)),
		discard(run(earlier, "git", "checkout", "--quiet", base)),
		os.CopyFS(filepath.Join(earlier, "loop"), os.DirFS(filepath.Join(root, outputsProgram))),
		discard(run(root, "go", "build", "-o", now, "./"+outputsProgram)),
		discard(run(earlier, "go", "build", "-o", then, "./loop")),
	)
	if err != nil {
		return err
	}
	fmt.Fprintf(r.out, "a struct of Outputs, in instructions\tbeside %s\tnow\tthen\t\n", base)
	for _, direction := range []string{"encode", "decode"} {
		ours, ourErr := instructionsPerCall(now, direction)
		theirs, theirErr := instructionsPerCall(then, direction)
		if err := errors.Join(ourErr, theirErr); err != nil {
			return err
		}
		fmt.Fprintf(r.out, "%s\t%.2f×\t%.0f\t%.0f\t\n", direction, theirs/ours, ours, theirs)
	}
	return nil
}

var instructionCount = regexp.MustCompile(`I\s+refs:\s+([\d,]+)`)

// instructionsPerCall takes the difference of two runs, which leaves out the program's start.
func instructionsPerCall(program, direction string) (float64, error) {
	var counts [2]float64
	for i := range counts {
		printed, err := run("", "env", "GOMAXPROCS=1", "GODEBUG=asyncpreemptoff=1", "valgrind", "--tool=cachegrind", "--cache-sim=no",
			"--cachegrind-out-file="+os.DevNull, program, direction, strconv.Itoa(1+i*outputsCalls))
		found := instructionCount.FindStringSubmatch(printed)
		if err != nil || found == nil {
			return 0, errors.Join(errors.New("valgrind counted nothing"), err)
		}
		if counts[i], err = strconv.ParseFloat(strings.ReplaceAll(found[1], ",", ""), 64); err != nil {
			return 0, err
		}
	}
	return (counts[1] - counts[0]) / outputsCalls, nil
}

func run(dir string, words ...string) (string, error) {
	command := exec.Command(words[0], words[1:]...)
	command.Dir = dir
	printed, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, printed)
	}
	return strings.TrimSpace(string(printed)), nil
}
