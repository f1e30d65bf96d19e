// Package render prints: values as trees and as JSON, tables, and diagnostics. It keeps
// what it prints from steering the terminal.
package render

import (
	"bufio"
	"errors"
	"fmt"
	"io"
)

// Options are the flags that change what is printed.
type Options struct {
	ShowSecrets bool
	// Full turns off the cutting of long text.
	Full bool
	// Format is the value of --output.
	Format string
}

// Output is standard output. Nothing can be written to it but through a [Printer].
type Output struct {
	Options
	terminal Terminal
	stdout   io.Writer
	buffer   *bufio.Writer
	// room is how many more bytes may be written.
	room int64
	err  error
	cut  bool
}

// A result may take outputAllowance bytes, and outputPerByte more for each byte of input.
// Long keys and deep nesting are repeated on every line, so a small file can ask for
// terabytes.
const (
	outputAllowance = 2 << 30
	outputPerByte   = 64
)

var errTooLong = errors.New("the result is longer than the limit of 2 GiB plus 64 times the input, and was cut off; ask for a part of it")

// NewOutput returns the Output for a stream.
func NewOutput(stdout io.Writer) *Output {
	return &Output{terminal: TerminalOf(stdout), stdout: stdout, buffer: bufio.NewWriterSize(stdout, 64<<10), room: outputAllowance}
}

// AllowFor makes room for the result of that much input.
func (o *Output) AllowFor(inputSize int64) { o.room += outputPerByte * inputSize }

func (o *Output) write(text []byte) (int, error) {
	if o.room -= int64(len(text)); o.err == nil && o.room < 0 {
		o.err = errTooLong
	}
	if o.err != nil {
		return 0, o.err
	}
	n, err := o.buffer.Write(text)
	o.failed(err)
	return n, o.err
}

func (o *Output) failed(err error) {
	if err != nil && o.err == nil {
		o.err = fmt.Errorf("cannot write the result: %w", err)
	}
}

// Discard drops what has not left the buffer yet, so that a failure leaves no short
// beginning of a result.
func (o *Output) Discard() { o.buffer.Reset(o.stdout) }

// Flush ends the output, and returns the first error in writing it.
func (o *Output) Flush() error {
	o.failed(o.buffer.Flush())
	return o.err
}

// CutText reports whether long text was cut short.
func (o *Output) CutText() bool { return o.cut }

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(text []byte) (int, error) { return f(text) }
