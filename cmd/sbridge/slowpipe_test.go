package main

import (
	"bufio"
	"io"
	"strings"
	"testing"
)

// A dialogue is a command that runs between two pipes. A command that holds back an
// answer makes its test hang.
type dialogue struct {
	*shell
	feed     *io.PipeWriter
	answers  *bufio.Reader
	messages strings.Builder
	status   chan int
}

func (s *shell) talkTo(line string) *dialogue {
	stdin, feed := io.Pipe()
	answers, stdout := io.Pipe()
	d := &dialogue{shell: s, feed: feed, answers: bufio.NewReader(answers), status: make(chan int, 1)}
	s.Cleanup(func() { feed.Close() })
	go func() {
		d.status <- run(s.Context(), strings.Fields(line), stdin, stdout, &d.messages)
		stdout.Close()
	}()
	return d
}

// exchange sends some text, and waits for its answer.
func (d *dialogue) exchange(text, want string) {
	d.Helper()
	_, err := io.WriteString(d.feed, text)
	d.check(err)
	got := make([]byte, len(want))
	if _, err := io.ReadFull(d.answers, got); err != nil || string(got) != want {
		d.Fatalf("%q got the answer %q and the error %v, want %q", text, got, err, want)
	}
}

func (d *dialogue) end() {
	d.Helper()
	d.feed.Close()
	if rest, _ := io.ReadAll(d.answers); len(rest) > 0 || <-d.status != exitSuccess {
		d.Errorf("ended with %q and %q", rest, d.messages.String())
	}
}

func TestEachLineOfASlowPipeIsAnswered(t *testing.T) {
	const named, bare = "site,x,y\nnorth,9,-2\nsouth,8.5,-1\nnorth,11,-3\n", "9,-2\n8.5,-1\n11,-3\n"
	s := newShell(t)
	s.write("rows.csv", named)
	for _, s.stdin = range []string{named, bare} {
		rows := strings.SplitAfter(s.stdin, "\n")
		if s.stdin == named {
			rows = append([]string{rows[0] + rows[1]}, rows[2:]...)
		}
		for _, line := range []string{
			"score model.json -", "transport model.json -", "simulate model.json -from - -keep 1 -steps 4",
			"score model.json rows.csv -given -", "score model.json - -given rows.csv",
		} {
			want := strings.SplitAfter(s.out(line), "\n")
			for _, threads := range []string{" -threads 1", " -threads 3"} {
				d := s.talkTo(line + threads)
				d.exchange(rows[0], want[0]+want[1])
				d.exchange(rows[1], want[2])
				d.exchange(rows[2], want[3])
				d.end()
			}
		}
	}
}

func TestAFaultOnASlowPipeIsReportedAtOnce(t *testing.T) {
	s := newShell(t)
	d := s.talkTo("transport model.json - -at 0 -threads 3")
	d.exchange("x,y\n9,-2\n", "x,y\n9,-2\n")
	d.exchange("9,oops\n", "")
	if status := <-d.status; status != exitFailure {
		t.Errorf("exit %d", status)
	}
	s.contains(d.messages.String(), "standard input, line 3")
}

func TestEachRowOfASlowNPYIsAnswered(t *testing.T) {
	const rows, rowBytes = 4, 16
	s := newShell(t)
	s.ok("sample model.json -n 4 -o rows.npy")
	for _, line := range []string{"score model.json -", "score model.json rows.npy -given -", "score model.json - -given rows.npy"} {
		s.stdin = s.read("rows.npy")
		want := strings.SplitAfter(s.out(line), "\n")
		start := len(s.stdin) - rows*rowBytes
		d := s.talkTo(line + " -threads 3")
		d.exchange(s.stdin[:start], want[0])
		from := start
		for i := 1; i <= rows; i++ {
			to := min(start+i*rowBytes+3, len(s.stdin)) // with a part of the next row
			d.exchange(s.stdin[from:to], want[i])
			from = to
		}
		d.end()
	}
}
