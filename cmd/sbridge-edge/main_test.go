package main

import (
	"errors"
	"io"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/potential/table"
)

const (
	idle    = "40,35,2,4,80,1,1450,8"
	running = "52, 47, 3.5, 8, 120, 2.6, 2900, 20\r"
	// Each value is ordinary, but no state has so much current with all else idle.
	straining = "40,35,2,4,80,1,1450,14"
)

func mustMonitor(t testing.TB) *monitor {
	t.Helper()
	m, err := newMonitor()
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// A sensor gives the same line at every read.
type sensor string

func (s sensor) Read(b []byte) (int, error) { return copy(b, s), nil }

// answering returns a function that has m read and answer the line once more.
func answering(t testing.TB, m *monitor, line string) func() {
	readings, err := table.Open(io.MultiReader(strings.NewReader(line+"\n"), sensor(line+"\n")), "input", table.Options{Width: m.model.Width(), Gaps: true})
	if err != nil {
		t.Fatal(err)
	}
	return func() {
		if !readings.Next() {
			t.Fatal(readings.Err())
		}
		if _, err := m.answer(readings); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheModelIsThatOfTheMachine(t *testing.T) {
	m := mustMonitor(t)
	if v := m.model.Bridge().Mixture(); m.model.Width() != 8 || len(v) != 16 || !v.IsDiagonal() {
		t.Fatalf("%d columns and %d components, want 8 and 16 diagonal ones", m.model.Width(), len(v))
	}
	peak := -math.Log(16)
	for _, noise := range []float64{1.5, 1, 0.15, 0.3, 4, 0.12, 60, 0.5} {
		peak -= math.Log(noise * math.Sqrt(2*math.Pi))
	}
	for _, line := range []string{idle, running} {
		answering(t, m, line)()
		// Each state has 1,250 readings, which leave a standard error of 0.065.
		expect.Value(t, "the log-density at "+line, m.score[0].LogDensity, peak, 0.25)
	}
}

func TestWatchCarriesOnPastGarbledLines(t *testing.T) {
	var out, complaints strings.Builder
	in := strings.Join([]string{idle, "40,35", straining, "x" + idle, "NaN" + idle[2:], `"` + idle, running}, "\n")
	if err := watch(strings.NewReader(in), &out, &complaints); err != nil {
		t.Fatal(err)
	}
	var verdicts []string
	for line := range strings.Lines(out.String()) {
		fields := strings.Split(line, ",")
		verdicts = append(verdicts, fields[0]+" "+fields[3]+", ")
	}
	if got, want := strings.Join(verdicts, ""), "1 ok, 3 alarm, 5 ok, 7 ok, "; got != want {
		t.Errorf("verdicts %q, want %q", got, want)
	}
	for _, want := range []string{"line 2, column 3: the row ends after 2 of 8", `line 4, column 1: "x40"`, "line 6, column 1: a quote"} {
		if !strings.Contains(complaints.String(), want) {
			t.Errorf("%q is not in %q", want, &complaints)
		}
	}
}

func TestWatchNamesTheSuspectBesideADeadSensor(t *testing.T) {
	for _, motor := range []string{"40", "", "NaN", errorCode} {
		var out strings.Builder
		in := strings.Join([]string{motor + idle[2:], motor + straining[2:], strings.Repeat("NaN,", 7) + errorCode}, "\n")
		err := watch(strings.NewReader(in), &out, &out)
		if want := regexp.MustCompile(`^1,.*,ok,,\n2,.*,alarm,current,(7\.9|8).*\n3,.*,silent,,\n$`); err != nil || !want.MatchString(out.String()) {
			t.Errorf("with the motor at %q: %q, %v", motor, &out, err)
		}
	}
}

func TestWatchStopsWhenNobodyListens(t *testing.T) {
	listener, out := io.Pipe()
	listener.Close()
	if err := watch(strings.NewReader(idle), out, io.Discard); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("error %v", err)
	}
}

func TestAReadingAllocatesNothing(t *testing.T) {
	answer := answering(t, mustMonitor(t), "NaN"+straining[2:])
	least := math.Inf(1) // of several calls, since the race detector makes a sync.Pool drop items
	for range 30 {
		least = min(least, testing.AllocsPerRun(1, answer))
	}
	expect.Value(t, "the number of allocations", least, 0, 0)
}

func BenchmarkReading(b *testing.B) {
	answer := answering(b, mustMonitor(b), running)
	for b.Loop() {
		answer()
	}
}
