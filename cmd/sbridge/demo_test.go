package main

import "testing"

func TestDemo(t *testing.T) {
	s := newShell(t)
	s.contains(s.out("demo -o out"), "demo.svg", "sbridge compare")
	if k := len(s.model("out/model.json").Bridge().Mixture()); k < 25 || k > 30 {
		t.Errorf("the model has %d components", k)
	}
	if r := s.compared("out/target.csv out/samples.csv -rows 1000"); r.Sliced.Value > 2*r.Sliced.Floor {
		t.Errorf("the samples are unlike the target: %+v", r.Sliced)
	}
	svg := s.read("out/demo.svg")
	s.contains(svg, ">target<", ">samples<", ">x<", ">y<", "paths")
	if len(svg) > 250_000 {
		t.Errorf("the picture has %d bytes", len(svg))
	}
	s.fails("demo -o model.json", exitFailure, "model.json")
}
