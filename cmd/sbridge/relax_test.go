package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// twoStates returns 1000 rows, of which the first high lie at x = 4 and the others at x = 0.
func twoStates(high int) string {
	random := rand.New(rand.NewPCG(uint64(high), 0))
	var text strings.Builder
	text.WriteString("x,y\n")
	for i := range 1000 {
		x := 0.4 * random.NormFloat64()
		if i < high {
			x += 4
		}
		fmt.Fprintf(&text, "%g,%g\n", x, 0.4*random.NormFloat64())
	}
	return text.String()
}

func TestRelax(t *testing.T) {
	s := newShell(t)
	s.write("before.csv", twoStates(500))
	s.write("after.csv", twoStates(800))
	s.write("states.csv", "x,y\n4,0\n0,0\n")
	const line = "fit after.csv -from before.csv -scale uniform -o relaxed.json "
	s.contains(s.out(line+"-relax target -json"), `"parts"`, `"growth"`)
	s.fails("transport relaxed.json states.csv -growth", exitFailure, "fit with -relax source")
	s.contains(s.out(line+"-relax source"), "growth", "for the 50% of rows around")
	if growth := s.values(s.out("transport relaxed.json states.csv -growth"), "growth"); math.Abs(growth[0]-1.6) > 0.15 || math.Abs(growth[1]-0.4) > 0.15 {
		t.Errorf("the growth is %.2f, want 1.6 and 0.4", growth)
	}
	s.fails(line+"-reach 2", exitWrongCall, "without -relax")
	s.fails("fit after.csv -relax source -o one.json", exitWrongCall, "without -from")
}

func TestTailFlag(t *testing.T) {
	s := newShell(t)
	s.write("rows.csv", twoStates(500))
	s.ok("fit rows.csv -k 2 -cov diag -o fixed.json")
	s.fails("score fixed.json rows.csv -below 0.01", exitFailure, "-tail")
	s.ok("fit rows.csv -k 2 -cov diag -tail -o fixed.json")
	s.contains(s.out("score fixed.json rows.csv -below 0.01"), "tail")
}
