package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

// The library is called once on all the rows, and the command on several batches.
func TestBatchesGiveWhatOneCallGives(t *testing.T) {
	const n = 9001
	s := newShell(t)
	s.ok(fmt.Sprintf("sample model.json -n %d -seed 9 -o rows.npy", n))
	s.ok(fmt.Sprintf("sample model.json -n %d -seed 9 -o rows.csv", n))
	model, rows, stream := s.model("model.json"), s.values(s.read("rows.npy")), rng.New(5)
	var thrice []float64
	for i := range 3 * n {
		thrice = append(thrice, rows[i/3*2:][:2]...)
	}
	for _, c := range []struct {
		line   string
		repeat int
		call   func(dst []float64) error
	}{
		{"sample model.json -n 9001 -skip 77 -seed 5", 1, func(dst []float64) error { return model.Sample(dst, stream.Skip(77)) }},
		{"transport model.json rows.npy -seed 5", 1, func(dst []float64) error { return model.Transport(dst, rows, stream) }},
		{"transport bridge.json rows.csv -at 0.3 -seed 5", 1, func(dst []float64) error { return model.TransportAt(dst, rows, 0.3, stream) }},
		{"transport bridge.json rows.csv -at 0", 1, func(dst []float64) error { copy(dst, rows); return nil }},
		{"transport bridge.json rows.npy -mean -at 0.6", 1, func(dst []float64) error { return model.Mean(dst, rows, 0.6) }},
		{"transport bridge.json rows.csv -draws 3 -seed 5", 3, func(dst []float64) error { return model.Transport(dst, thrice, stream) }},
		{"simulate model.json -n 9001 -steps 6 -keep 2 -seed 5", 2, func(dst []float64) error {
			return model.Simulate(dst, nil, potential.Simulation{Steps: 6, Keep: 2}, stream)
		}},
		{"simulate bridge.json -from rows.csv -method exact -keep 3 -seed 5", 3, func(dst []float64) error {
			return model.Simulate(dst, rows, potential.Simulation{Exact: true, Keep: 3}, stream)
		}},
	} {
		want := make([]float64, 2*n*c.repeat)
		s.check(c.call(want))
		s.ok(c.line + " -threads 3 -o out.npy")
		expect.Near(t, c.line+" as .npy", s.values(s.read("out.npy")), want, 0)
		expect.Near(t, c.line+" as CSV", s.values(s.out(c.line+" -threads 1"), "x", "y"), want, 0)
	}
}

func logDensities(scores []potential.Score) (values []float64) {
	for _, s := range scores {
		values = append(values, s.LogDensity)
	}
	return values
}

func TestScore(t *testing.T) {
	s := newShell(t)
	s.ok("sample images.json -n 5000 -o rows.npy")
	scores := make([]potential.Score, 5000)
	s.check(s.model("images.json").Score(scores, s.values(s.read("rows.npy"))))
	var want []float64
	for _, score := range scores {
		want = append(want, score.LogDensity, score.Error, score.Tail)
	}
	expect.Near(t, "scores", s.values(s.out("score images.json rows.npy -format npy")), want, 0)

	s.write("a.csv", "x,y\n10,-2\n")
	for line, header := range map[string]string{
		"score images.json rows.npy":                 "log_density,error,tail\n",
		"score images.json rows.npy -given rows.npy": "log_density,error\n",
		"score model.json a.csv":                     "log_density,error\n",
	} {
		if got := s.out(line); !strings.HasPrefix(got, header) {
			t.Errorf("%s starts with %.40q, want %q", line, got, header)
		}
	}
}

// Long labels end the chunks of one table sooner than those of the other.
func TestGivenStaysInStep(t *testing.T) {
	const n = 6000
	s := newShell(t)
	s.ok("sample model.json -n 6000 -o ends.npy")
	starts := s.values(s.out("sample model.json -n 6000 -seed 2"))
	var text strings.Builder
	text.WriteString("y,label,x\n")
	for i := range n {
		fmt.Fprintf(&text, "%v,%s,%v\n", starts[2*i+1], strings.Repeat("a", 200), starts[2*i])
	}
	s.write("starts.csv", text.String())
	scores := make([]potential.Score, n)
	s.check(s.model("bridge.json").ScoreGiven(scores, s.values(s.read("ends.npy")), starts))
	expect.Near(t, "scores", s.values(s.out("score bridge.json ends.npy -given starts.csv"), "log_density"), logDensities(scores), 0)

	s.ok("sample model.json -n 5999 -o short.csv")
	s.fails("score bridge.json short.csv -given starts.csv", exitFailure, "short.csv ends after 5999 rows, and starts.csv goes on")
	s.fails("score bridge.json starts.csv -given short.csv", exitFailure, "short.csv ends after 5999 rows, and starts.csv goes on")
}

func TestShapes(t *testing.T) {
	s := newShell(t)
	s.ok("sample images.json -n 3 -o images.npy")
	s.ok("sample model.json -n 3 -o rows.npy")
	for line, shape := range map[string]string{
		"sample images.json -n 5":                   "(5, 2, 2)",
		"transport images.json images.npy -draws 4": "(3, 4, 2, 2)",
		"simulate images.json -n 5 -keep 7":         "(5, 7, 2, 2)",
		"score images.json images.npy":              "(3, 3)",
		"transport model.json rows.npy":             "(3, 2)",
		"transport model.json rows.npy -draws 1":    "(3, 1, 2)",
		"simulate model.json -n 5 -keep 1":          "(5, 1, 2)",
		"simulate model.json -from rows.npy":        "(3, 10, 2)",
	} {
		s.contains(s.out(line+" -format npy"), shape)
	}
	s.stdin = "x,y\n1,2\n"
	s.fails("transport model.json - -format npy", exitFailure, "row count")
}

func TestUnusedColumnsAreCarried(t *testing.T) {
	s := newShell(t)
	s.stdin = "y;site;x\n-2,5;north;9\n-1;south;12,25\n"
	if got, want := s.out("transport model.json - -at 0"), "site,x,y\nnorth,9,-2.5\nsouth,12.25,-1\n"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	s.contains(s.out("transport model.json - -draws 2"), "row,draw,site,x,y\n0,0,north,", "\n1,1,south,")
	s.contains(s.out("simulate model.json -from - -keep 4"), "path,t,site,x,y\n0,0.5,north,", "\n1,2,south,")
	s.contains(s.out("score model.json -"), "site,log_density,error\nnorth,-")
}

func TestIncompleteRowsKeepTheirPlace(t *testing.T) {
	s := newShell(t)
	s.write("whole.csv", "id,x,y\na,9,-2\nb,9,-2\nc,11,-1\n")
	s.write("gap.csv", "id,x,y\na,9,-2\nb,NA,-2\nc,11,-1\n")
	for _, form := range []string{"transport model.json %s", "score model.json %s", "score model.json whole.csv -given %s"} {
		line := fmt.Sprintf(form, "gap.csv")
		s.fails(line, exitFailure, `gap.csv, line 3, column 2 ("x")`)
		want := strings.Split(s.out(fmt.Sprintf(form, "whole.csv")), "\n")
		want[2] = "b,,"
		got, notes := s.ok(line + " -skip-incomplete")
		if s.contains(notes, "1 incomplete row"); got != strings.Join(want, "\n") {
			t.Errorf("%s gives %q, want %q", line, got, want)
		}
	}
}

func TestRowsOutOfRangeAreLocated(t *testing.T) {
	s := newShell(t)
	rows := "y,x\n\n" + strings.Repeat("-2,9\n", 5000)
	s.write("good.csv", rows+"-2,9\n")
	s.write("far.csv", rows+"1e140,9\n")
	for _, line := range []string{
		"transport model.json far.csv", "transport model.json far.csv -draws 3", "simulate model.json -from far.csv -steps 1 -keep 1",
		"score model.json far.csv -given good.csv", "score model.json good.csv -given far.csv",
	} {
		s.fails(line, exitFailure, `far.csv, line 5003, column "y": 1e+140`)
	}
}

func TestTransportNotesAForgottenStart(t *testing.T) {
	s := newShell(t)
	s.stdin = "1,2,3,4\n"
	_, notes := s.ok("transport images.json -")
	s.contains(notes, "forgotten its start")
	s.stdin = "1,2\n"
	if _, notes := s.ok("transport model.json -"); notes != "" {
		t.Errorf("a model that remembers its start gives %q", notes)
	}
}

func TestLabelsKeepTheirBytes(t *testing.T) {
	s := newShell(t)
	s.stdin = "name,x,y\nM\xfcller,9,-2\nM\xf6ller,8,-1\n"
	if got := s.out("transport model.json - -at 0"); got != s.stdin {
		t.Errorf("got %q", got)
	}
}

func TestBelow(t *testing.T) {
	s := newShell(t)
	s.ok("sample images.json -n 9000 -o rows.npy")
	var want []float64
	all := s.values(s.out("score images.json rows.npy"))
	for i := range len(all) / 3 {
		if score := all[3*i:][:3]; score[2] < 0.3 {
			want = append(append(want, float64(i)), score...)
		}
	}
	if len(want) == 0 || len(want)/4 == len(all)/3 {
		t.Fatalf("the threshold picks %d rows", len(want)/4)
	}
	const line = "score images.json rows.npy -below 0.3"
	expect.Near(t, "CSV", s.values(s.out(line), "row", "log_density", "error", "tail"), want, 0)
	s.ok(line + " -o out.npy")
	s.contains(s.read("out.npy"), fmt.Sprintf("(%d, 4)", len(want)/4))
	expect.Near(t, ".npy", s.values(s.read("out.npy")), want, 0)
	if got := s.out("score images.json rows.npy -below 1e-300"); got != "row,log_density,error,tail\n" {
		t.Errorf("with no row below, got %.200q", got)
	}

	s.stdin = "site,a,b,c,d\nnorth,1,NA,3,4\nsouth,900,2,3,4\n"
	got, notes := s.ok("score images.json - -below 0.01 -skip-incomplete")
	s.contains(got, "row,site,log_density,error,tail\n1,south,-")
	s.contains(notes, "left out 1 incomplete row")

	s.fails(line+" -format npy", exitFailure, "row count")
	s.fails(line+" -given rows.npy", exitWrongCall, "no tail")
	s.fails("score images.json rows.npy -below 5", exitWrongCall, "between 0 and 1")
	s.fails("score model.json rows.npy -below 0.01", exitFailure, "no tail probabilities")
}

func TestSkippedLinesAreNotedForBothTables(t *testing.T) {
	s := newShell(t)
	s.write("ends.csv", "x,y\n9,-2\n# a pause\n8,-1\n")
	s.write("starts.csv", "x,y\n9,-2\n# a pause\n# another\n8,-1\n")
	_, notes := s.ok("score model.json ends.csv -given starts.csv")
	if strings.Count(notes, "note: ends.csv: ") != 1 || strings.Count(notes, "note: starts.csv: ") != 1 {
		t.Errorf("the notes are %q", notes)
	}
	s.contains(notes, "1 line", "2 lines")
}
