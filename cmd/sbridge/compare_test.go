package main

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
)

func (s *shell) compared(files string) (r compareReport) {
	s.Helper()
	s.check(json.Unmarshal([]byte(s.out("compare -json "+files)), &r))
	return r
}

func TestCompareMatchesColumnsByName(t *testing.T) {
	s := newShell(t)
	s.write("a.csv", "u,v\n1,50\n0,70\n")
	s.write("b.csv", "v,label,u\n50,p,4\n70,q,0\n60,r,2\n")
	s.write("ordered.csv", "u,v\n4,50\n0,70\n2,60\n")
	if got, want := s.compared("a.csv b.csv"), s.compared("a.csv ordered.csv"); got.Sliced != want.Sliced || got.Energy != want.Energy {
		t.Errorf("reordered columns gave %+v, want %+v", got, want)
	}
	// The mean distances are 11/6 between the samples of u, and 1 and 8/3 within them.
	if r := s.compared("a.csv b.csv -columns u -scale none"); math.Abs(r.Sliced.Value-1.5) > 1e-12 || math.Abs(r.Energy.Value) > 1e-12 || r.Rows != [2]int{2, 3} {
		t.Errorf("got %+v", r)
	}
}

func TestCompareReport(t *testing.T) {
	s := newShell(t)
	s.ok("sample model.json -n 300 -o a.csv")
	s.ok("sample model.json -n 200 -o b.npy -seed 2")
	s.contains(s.out("compare a.csv b.npy -rows 250 -directions 7"), "a.csv, 300 rows", "noise floor", "7 directions; from 250 and 200 random rows")
	if s.out("compare a.csv b.npy -threads 1") != s.out("compare a.csv b.npy -threads 3") {
		t.Error("the report depends on the threads")
	}
	s.write("one.csv", "x,y\n1,2\n")
	s.write("other.csv", "x,z\n1,2\n3,4\n")
	s.fails("compare a.csv one.csv", exitFailure, "a.csv and one.csv: a comparison needs at least 2 rows")
	s.fails("compare a.csv other.csv", exitFailure, `no column is named "y"`)
	s.fails("compare a.csv", exitWrongCall, "B is missing")
}

func TestCompareNamesTheColumnsThatDiffer(t *testing.T) {
	s := newShell(t)
	var a, b string
	for i := range 200 {
		a += fmt.Sprintf("%d,%d,7\n", i*37%101*1000, i*7%11)
		b += fmt.Sprintf("%d,%d,7\n", i*53%101*1000, i*7%11+20)
	}
	s.write("a.csv", "wide,moved,fixed\n"+a)
	s.write("b.csv", "wide,moved,fixed\n"+b)
	s.write("bare-a.csv", a)
	s.write("bare-b.csv", b)
	r := s.compared("a.csv b.csv")
	if first := r.ByColumn[0]; r.Scale != "columns" || r.Energy.Value < 20*r.Energy.Floor || first.Name != "moved" || first.Column != 2 {
		t.Errorf("got %+v", r)
	}
	r = s.compared("a.csv b.csv -scale none")
	if first := r.ByColumn[0]; r.Scale != "none" || r.Energy.Value > r.Energy.Floor || math.Abs(first.Value-20) > 1e-9 || first.Unit != 1 {
		t.Errorf("with -scale none, got %+v", r)
	}
	s.contains(s.out("compare a.csv b.csv"), "each column's spread", "columns that differ most\n  \"moved\"")
	s.contains(s.out("compare bare-a.csv bare-b.csv"), "columns that differ most\n  column 2")
	s.fails("compare a.csv b.csv -scale uniform", exitWrongCall, "columns, none")
}

func TestCompareCategoriesAndGaps(t *testing.T) {
	s := newShell(t)
	s.write("a.csv", "x,colour\n"+strings.Repeat("1,red\n2,red\n3,red\n,blue\n", 5))
	s.write("b.csv", "colour,x\n"+strings.Repeat("blue,1\nblue,2\ngreen,3\nred,3\n", 5))
	s.write("numbers.csv", "x\n1\n2\n3\n")
	for line, want := range map[string]float64{
		"a.csv b.csv":                  (1.0/6 + 0.5) / 2,
		"b.csv a.csv":                  (1.0/6 + 0.5) / 2,
		"a.csv b.csv -skip-incomplete": (1.0/6 + 0.75) / 2,
		"a.csv b.csv -columns colour":  0.5,
		"a.csv numbers.csv":            0,
	} {
		if got := s.compared(line).ColumnError.Value; math.Abs(got-want) > 1e-12 {
			t.Errorf("%s: the error of the columns is %g, want %g", line, got, want)
		}
	}
	s.contains(s.out("compare a.csv b.csv"), "from 15 and 20 complete rows", "gaps 25% and 0%", "total variation", `"x", "colour"`)
	s.write("empty.csv", "x,colour\n,red\n,blue\n")
	s.contains(s.out("compare a.csv empty.csv"), "too many gaps")
	s.contains(s.out("compare a.csv empty.csv -json"), "null")
}

func TestCompareFindsCopies(t *testing.T) {
	s := newShell(t)
	for seed, name := range []string{"new", "unseen", "train"} {
		s.ok(fmt.Sprintf("sample model.json -n 200 -seed %d -o %s.csv", seed, name))
	}
	s.contains(s.out("compare new.csv unseen.csv -train train.csv"), "no closer")
	if c := s.compared("train.csv unseen.csv -train train.csv").Closeness; c.Value != 1 || !c.Closer {
		t.Errorf("copies gave %+v", c)
	}
}
