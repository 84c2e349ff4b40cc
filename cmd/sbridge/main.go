// Sbridge learns a Schrödinger bridge from samples, and uses it to generate, transport,
// simulate, score and complete rows. Run "sbridge help" for its commands, or see docs/commands.md.
//
// This package has flags, files and messages, and no mathematics. Each command is one
// file with a [command] value, and one line in the list below.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sbridge/sbridge/cmd/internal/outfile"
	"github.com/sbridge/sbridge/potential/table"
)

// commands are listed in the order of the help.
var commands = []*command{
	demoCommand,
	fitCommand,
	sampleCommand,
	transportCommand,
	simulateCommand,
	scoreCommand,
	imputeCommand,
	compareCommand,
	boundCommand,
	studyCommand,
	plotCommand,
	versionCommand,
}

// A command's run function declares its flags on the call, calls parse, and does the work.
type command struct {
	name     string
	usage    string   // what follows the name
	summary  string   // one line, for the list of commands
	about    string   // more, for the command's own help
	examples []string // what follows the name
	run      func(c *call) error
}

// A call is one run of a command.
type call struct {
	ctx    context.Context
	stdin  io.Reader
	stdout standardOutput
	stderr io.Writer
	options
	notesSaid map[*table.Reader]int // how many of each table's notes the user has been told

	mutex        sync.Mutex // guards stderr and the rest
	opened       []io.Closer
	outputs      []*outfile.File
	nextProgress time.Time // zero unless stderr is a terminal
	shown        int       // the length of the progress line
}

// The exit statuses.
const (
	exitSuccess = iota
	exitFailure
	exitWrongCall
)

// A wrongCall is an error in the command line, whatever the files hold.
type wrongCall string

func (w wrongCall) Error() string { return string(w) }

func wrongCallf(format string, args ...any) error { return wrongCall(fmt.Sprintf(format, args...)) }

func main() {
	debug.SetGCPercent(streamingGCPercent)
	os.Exit(interruptible(func(ctx context.Context) int {
		return run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	}))
}

// run carries out a command line and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		io.WriteString(stderr, overview())
		return exitWrongCall
	}
	name, args := args[0], args[1:]
	switch strings.TrimLeft(name, "-") {
	case "help", "h":
		if len(args) == 0 || args[0] == "help" {
			io.WriteString(stdout, overview())
			return exitSuccess
		}
		name, args = args[0], []string{"-help"}
	case "version":
		name = "version"
	}
	i := slices.IndexFunc(commands, func(c *command) bool { return c.name == name })
	if i < 0 {
		fmt.Fprintf(stderr, "sbridge: there is no command %q\nRun 'sbridge help' for the list.\n", name)
		return exitWrongCall
	}
	c := &call{ctx: ctx, stdin: stdin, stdout: standardOutput{stdout}, stderr: stderr, options: newOptions(args)}
	if isTerminal(stderr) {
		c.nextProgress = time.Now().Add(2 * progressInterval)
	}
	return c.conclude(commands[i], c.perform(commands[i]))
}

var errInterrupted = errors.New("interrupted")

// perform runs a command. It does not wait for one that is interrupted, which may be
// stuck in a read.
func (c *call) perform(cmd *command) error {
	done := make(chan error, 1)
	go func() {
		err := cmd.run(c)
		if c.formerThreads > 0 {
			runtime.GOMAXPROCS(c.formerThreads)
		}
		done <- err
	}()
	defer c.release()
	select {
	case err := <-done:
		if !errors.Is(err, context.Canceled) {
			return err
		}
	case <-c.ctx.Done():
	}
	return errInterrupted
}

// conclude says how a command ended, and returns the exit status.
func (c *call) conclude(cmd *command, err error) int {
	if err == flag.ErrHelp {
		_, err = io.WriteString(c.stdout, c.help(cmd))
	}
	if err == nil || errors.Is(err, errReaderGone) {
		c.endProgress()
		return exitSuccess
	}
	c.say("sbridge %s: %s", cmd.name, explain(err))
	if _, wrong := errors.AsType[wrongCall](err); wrong {
		c.say("Usage: %s\nRun 'sbridge help %s' for more.", cmd.line(cmd.usage), cmd.name)
		return exitWrongCall
	}
	return exitFailure
}
