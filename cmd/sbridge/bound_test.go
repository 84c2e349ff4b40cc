package main

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
)

// facts returns the JSON report of a line, which must have the given fields.
func (s *shell) facts(line string, fields ...string) (report map[string]any) {
	s.Helper()
	s.check(json.Unmarshal([]byte(s.out(line+" -json")), &report))
	for _, field := range fields {
		if _, ok := report[field]; !ok {
			s.Errorf("%s: there is no %q in %v", line, field, report)
		}
	}
	return report
}

var boundFigures = []string{"Lambda", "M", "R", "L", "upsilon", "v", "psi_shift", "horizon_needed"}

func TestBoundOfADefaultFit(t *testing.T) {
	s := newShell(t)
	s.ok("sample model.json -n 300 -o a.csv")
	s.ok("fit a.csv -k 2 -cov diag -o fit.json")
	s.contains(s.out("bound fit.json a.csv"), "meets every condition", "cannot prove sub-Gaussian", "hidden constant is unknown", "D/(2n)", "𝒦(T)")
	r := s.facts("bound fit.json a.csv -delta 0.1", boundFigures...)
	x := func(field string) float64 { return r[field].(float64) }
	if r["assumptions_hold"] != true || x("n") != 300 || x("d") != 2 || x("D") != 9 || x("delta") != 0.1 {
		t.Errorf("the report is %v", r)
	}
	want := (2*x("Lambda") + x("M") + 2) * (2 + math.Log(x("R")*x("L")*3000) + max(x("M"), math.Log(x("Lambda")))*math.Sqrt2*math.Exp(-x("horizon"))) * 9 * math.Log(300) / 300
	if math.Abs(x("upsilon")/want-1) > 1e-12 {
		t.Errorf("Υ is %g, and its constants give %g", x("upsilon"), want)
	}
	s.fails("bound fit.json a.csv -delta 0.5", exitWrongCall, "between 0 and 0.5")
	s.fails("bound images.json a.csv", exitFailure, "a.csv")
}

func TestTheoryTakesALatentModelInItsOwnCoordinates(t *testing.T) {
	s := newShell(t)
	s.write("kinds.json", s.read(filepath.Join(storedModels, "model-v2.json")))
	s.ok("sample kinds.json -n 300 -o a.csv")
	s.write("a.csv", s.read("a.csv")+",,2,,,\n")
	if r := s.facts("bound kinds.json a.csv"); r["latent"] != true || r["n"] != 301.0 || r["d"] != 3.0 || r["D"] != 13.0 {
		t.Errorf("the report is %v", r)
	}
	for _, line := range []string{"bound kinds.json a.csv", "study -model kinds.json -sizes 100,200 -repeats 2"} {
		_, notes := s.ok(line)
		s.contains(notes, "in the model's coordinates")
	}
}

func TestBoundSaysWhatFails(t *testing.T) {
	s := newShell(t)
	s.ok("sample model.json -n 300 -o a.csv")
	for flags, c := range map[string]struct {
		words     string
		undefined int // of boundFigures
	}{
		"-eps 0.1":    {"not bounded above", 5},
		"-T 4":        {"fit with -T 5.7 or more", 0},
		"-b 0":        {"outside the theorem", 8},
		"-from a.csv": {"outside the theorem", 8},
	} {
		s.ok("fit a.csv -k 1 -o fit.json " + flags)
		s.contains(s.out("bound fit.json a.csv"), "FAILS", c.words)
		r := s.facts("bound fit.json a.csv", boundFigures...)
		for i, field := range boundFigures {
			if (r[field] == nil) != (i < c.undefined) || r["assumptions_hold"] != false {
				t.Errorf("%s: %s is %v, and assumptions_hold is %v", flags, field, r[field], r["assumptions_hold"])
			}
		}
	}
}

func TestBoundAdviceWorks(t *testing.T) {
	s := newShell(t)
	s.ok("sample model.json -n 300 -o a.csv")
	s.ok("fit a.csv -k 1 -eps 0.1 -o fit.json")
	_, advice, _ := strings.Cut(s.out("bound fit.json a.csv"), "-eps above ")
	eps, _, _ := strings.Cut(advice, ",")
	s.ok("fit a.csv -k 1 -o fit.json -eps " + eps)
	s.contains(s.out("bound fit.json a.csv"), "meets every condition")
}

func TestBoundNamesAHeavyColumn(t *testing.T) {
	s := newShell(t)
	s.stdin = "x,y\n"
	for i := range 500 {
		s.stdin += fmt.Sprintln(math.Sin(float64(i)), ",", math.Tan(math.Pi*((float64(i)+0.5)/500-0.5)))
	}
	s.ok("fit - -k 1 -plain -o fit.json")
	s.contains(s.out("bound fit.json -"), `column "y" has plainly heavy tails`)
	s.ok("fit - -k 1 -o fit.json") // a map makes them light
	s.contains(s.out("bound fit.json -"), "no tail is plainly heavy")
}
