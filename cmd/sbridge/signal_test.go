//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
)

const childArguments = "SBRIDGE_TEST_ARGUMENTS"

// TestChild is the command, when another test starts this binary as a process.
func TestChild(t *testing.T) {
	if line := os.Getenv(childArguments); line != "" {
		os.Args = strings.Fields("sbridge " + line)
		main()
	}
}

// process returns a command line as a process that is yet to be started.
func (s *shell) process(line string) *exec.Cmd {
	self, err := os.Executable()
	s.check(err)
	if err := exec.Command(self, "-test.run=^$").Run(); err != nil {
		s.Skip("this binary cannot start itself, as under an emulator:", err)
	}
	cmd := exec.CommandContext(s.Context(), self, "-test.run=^TestChild$")
	cmd.Env = append(os.Environ(), childArguments+"="+line)
	return cmd
}

func TestASignalEndsTheProcessAfterItCleansUp(t *testing.T) {
	s := newShell(t)
	s.write("out.csv", "old")
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if signal.Ignored(sent) { // the child would inherit that
			continue
		}
		cmd := s.process("transport model.json - -o out.csv")
		feed, err := cmd.StdinPipe()
		s.check(err)
		s.check(cmd.Start())
		// This is more than a pipe holds, so the write returns once the command is streaming.
		_, err = io.WriteString(feed, "x,y\n"+strings.Repeat("9.00000000000,-2.00000000000\n", 100_000))
		s.check(err)
		s.check(cmd.Process.Signal(sent))
		cmd.Wait()
		if status := cmd.ProcessState.Sys().(syscall.WaitStatus); !status.Signaled() || status.Signal() != sent {
			t.Errorf("after %v: %v", sent, cmd.ProcessState)
		}
		s.untouched()
	}
}

func TestANameForStandardOutputIsStandardOutput(t *testing.T) {
	s := newShell(t)
	s.ok("sample model.json -n 100 -o rows.csv")
	for _, line := range []string{"sample model.json -n 2 -o ", "fit rows.csv -k 1 -o "} {
		s.write("log", "before\n")
		log, err := os.OpenFile("log", os.O_WRONLY|os.O_APPEND, 0)
		s.check(err)
		cmd := s.process(line + "/dev/stdout")
		cmd.Stdout = log
		s.check(cmd.Run())
		s.check(log.Close())
		if got, want := s.read("log"), "before\n"+s.out(line+"-"); got != want {
			t.Errorf("%s: the log holds %q, want %q", line, got, want)
		}
	}
	s.fails("fit rows.csv -json -o /dev/stdout", exitWrongCall, "both write to standard output")
}
