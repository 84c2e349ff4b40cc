package main

import "testing"

func TestStudyOfATruth(t *testing.T) {
	s := newShell(t)
	r := s.facts("study -sizes 250,4000 -repeats 3 -o rate.svg", "sizes", "kl", "kl_q90", "slope", "slope_interval")
	if slope := r["slope"].(float64); slope < -1.4 || slope > -0.6 || len(r["kl"].([]any)) != 2 {
		t.Errorf("the report is %v", r)
	}
	s.contains(s.read("rate.svg"), "<svg", "1/√n", "90% quantile")
	s.contains(s.out("study -outside -sizes 250,500 -repeats 2"), "levels off")
	s.contains(s.out("study -model images.json -k 1 -cov diag -sizes 100,200 -repeats 2"), "images.json", "1 component with diag")
}

func TestStudyOfHorizons(t *testing.T) {
	s := newShell(t)
	s.ok("sample model.json -n 100 -o a.csv")
	s.ok("fit a.csv -columns x -k 1 -o one.json")
	if slope := s.facts("study -horizons -model one.json -o gap.svg", "sizes", "kl", "psi_gap")["slope"].(float64); slope > -0.7 {
		t.Errorf("the gap has the slope %g", slope)
	}
	s.contains(s.read("gap.svg"), "horizon, bT")
}

func TestStudyOfATable(t *testing.T) {
	s := newShell(t)
	s.ok("sample model.json -n 200 -o a.csv")
	if r := s.facts("study a.csv -k 2 -o curve.svg", "sizes", "loss", "loss_error", "slope"); !(r["gain"].(float64) > 0) {
		t.Errorf("the report is %v", r)
	}
	s.contains(s.read("curve.svg"), "a.csv", "predicted")
	s.contains(s.out("study a.csv -k 1"), "10 times the rows would lower the loss", "held-out loss")
}

func TestStudyRefuses(t *testing.T) {
	s := newShell(t)
	for line, message := range map[string]string{
		"-o plot.png":                "must end in .svg",
		"-sizes 100":                 "two sizes or more",
		"-sizes 200,100":             "larger than the last",
		"-pca 2":                     "no effect without DATA",
		"a.csv -model model.json":    "does not go with DATA",
		"-outside -model model.json": "-outside and -model",
		"-outside -cov full":         "holds the truth",
		"-horizons -k 2":             "-horizons and -k",
	} {
		s.fails("study "+line, exitWrongCall, message)
	}
	s.ok("sample model.json -n 99 -o a.csv")
	s.fails("study a.csv", exitFailure, "at least 100 rows")
	s.fails("study -model bridge.json", exitFailure, "no law of its own")
}
