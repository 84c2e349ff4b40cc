package main

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestAClockIsLeftOutOfAModel(t *testing.T) {
	s := newShell(t)
	var rows string
	for i := range 40 {
		rows += fmt.Sprintf("%.1f,%.4f,%.4f\n", float64(i)/10, math.Sin(float64(i*i)), math.Cos(float64(7*i)))
	}
	for _, header := range []string{"t,x,y\n", ""} {
		s.write("a.csv", header+rows)
		_, notes := s.ok("fit a.csv -k 1 -o without.json")
		s.contains(notes, "left out as row numbers or a clock: column 1")
		s.contains(notes, "list it in -columns")
		s.ok("fit a.csv -k 1 -columns 1,2,3 -o with.json")
		for model, width := range map[string]int{"without.json": 2, "with.json": 3} {
			carried := strings.Contains(s.out("score "+model+" a.csv"), "\n3.9,")
			if got := s.model(model).Width(); got != width || carried != (width == 2) {
				t.Errorf("%s, header %q: width %d, clock carried: %v", model, header, got, carried)
			}
		}
	}
}

func TestIgnoringAColumnOfTheModel(t *testing.T) {
	s := newShell(t)
	s.write("a.csv", "x,y\n1,2\n")
	s.fails("score model.json a.csv -ignore y", 1, `column 2 ("y") is needed`)
	s.fails("score model.json a.csv -ignore y", 1, "take it out of -ignore and -weights")
}
