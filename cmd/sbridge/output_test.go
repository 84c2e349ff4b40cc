package main

import (
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// untouched checks that out.csv is as it was, and that no temporary file is left.
func (s *shell) untouched() {
	s.Helper()
	if left, _ := filepath.Glob(".*"); s.read("out.csv") != "old" || left != nil {
		s.Errorf("out.csv holds %.40q, beside %q", s.read("out.csv"), left)
	}
}

func TestFailureLeavesTheOutput(t *testing.T) {
	s := newShell(t)
	s.write("out.csv", "old")
	s.stdin = "x,y\n" + strings.Repeat("9,-2\n", 20_000) + "9,oops\n"
	s.fails("transport model.json - -o out.csv", exitFailure, "standard input, line 20002")
	s.untouched()
}

func TestInterruptLeavesTheOutput(t *testing.T) {
	s := newShell(t)
	s.write("out.csv", "old")
	ctx, interrupt := context.WithCancel(t.Context())
	stdin, feed := io.Pipe()
	defer feed.Close()
	go func() { // The write returns once the command is streaming. It then waits for more.
		io.WriteString(feed, "x,y\n"+strings.Repeat("9.00000000000,-2.00000000000\n", 100_000))
		interrupt()
	}()
	var messages strings.Builder
	if status := run(ctx, strings.Fields("transport model.json - -o out.csv"), stdin, io.Discard, &messages); status != exitFailure {
		t.Errorf("exit %d", status)
	}
	s.contains(messages.String(), "interrupted")
	s.untouched()
}

// A brokenFile takes some bytes and then fails.
type brokenFile struct {
	room int
	err  error
}

func (f *brokenFile) Write(p []byte) (int, error) {
	if f.room -= len(p); f.room < 0 {
		return 0, &fs.PathError{Op: "write", Path: "/dev/stdout", Err: f.err}
	}
	return len(p), nil
}

func TestBrokenStandardOutputStopsAnEndlessDraw(t *testing.T) {
	newShell(t)
	for cause, want := range map[error]struct {
		status  int
		message string
	}{
		syscall.EPIPE:  {exitSuccess, ""},
		syscall.ENOSPC: {exitFailure, "sbridge sample: cannot write to standard output: " + syscall.ENOSPC.Error() + "\n"},
	} {
		var messages strings.Builder
		status := run(t.Context(), strings.Fields("sample model.json -n 1e15"), nil, &brokenFile{1 << 19, cause}, &messages)
		if status != want.status || messages.String() != want.message {
			t.Errorf("%v: exit %d with %q, want %v", cause, status, messages.String(), want)
		}
	}
}

func TestOutputMayNotBeAnInput(t *testing.T) {
	s := newShell(t)
	s.ok("sample model.json -n 50 -o a.csv")
	s.ok("sample model.json -n 50 -o b.txt")
	before := s.read("model.json") + s.read("a.csv") + s.read("b.txt")
	for _, line := range []string{
		"transport model.json a.csv -o ./a.csv", "sample model.json -n 1 -format csv -o model.json",
		"simulate model.json -from a.csv -o a.csv", "score model.json a.csv -given b.txt -o b.txt",
		"fit b.txt -o b.txt", "fit a.csv -from b.txt -o b.txt", "fit a.csv -init model.json -o model.json",
	} {
		s.fails(line, exitWrongCall, "same file")
	}
	if s.read("model.json")+s.read("a.csv")+s.read("b.txt") != before {
		t.Error("an input changed")
	}
}

func TestClosedPipeOnWindows(t *testing.T) {
	for code, want := range map[syscall.Errno]bool{109: true, 232: true, 233: true, 112: false} { // 112 is a full disk
		if isClosedPipe(code, "windows") != want || isClosedPipe(code, "linux") {
			t.Errorf("error %d is misjudged", code)
		}
	}
}
