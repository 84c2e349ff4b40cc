package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// mixedShell is a shell with mixed.csv and its model, mixed.json. The plan tells the size,
// which is about 10, 20 or 30. A tenth of the sizes are gaps, written as empty cells or -999.
func mixedShell(t *testing.T) *shell {
	s, random := newShell(t), rand.New(rand.NewPCG(1, 2))
	text := "id,plan,size,visits,paid\n"
	for i := range 900 {
		k := random.IntN(3)
		size := fmt.Sprintf("%.2f", 10*float64(k+1)+random.NormFloat64())
		if i%10 == 9 {
			size = []string{"", "-999"}[i/10%2]
		}
		plan := []string{"<=5K", `"a,size=b"`, "=1+1"}[k]
		text += fmt.Sprintf("u%d,%s,%s,%d,%s\n", i, plan, size, int(40*random.ExpFloat64()), []string{"True", "False"}[random.IntN(2)])
	}
	s.write("mixed.csv", text)
	s.ok("fit mixed.csv -missing -999 -o mixed.json")
	return s
}

// cells returns the rows of a CSV, with the names first.
func (s *shell) cells(text string) [][]string {
	s.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	s.check(err)
	return rows
}

func TestFitReportsKindsAndGaps(t *testing.T) {
	s := mixedShell(t)
	report, notes := s.ok("fit mixed.csv -missing -999 -o m.json")
	s.contains(report, "90 gaps in 90 rows", "kinds", `"plan"`, "whole numbers", "missing codes")
	s.contains(notes, `left out as ids or free text: column 1 ("id")`)
	s.contains(s.out("fit mixed.csv -missing -999 -o m.json -json"), `"kinds"`, `"gaps": 90`, `"rows_with_gaps": 90`)
	s.contains(s.out("fit mixed.csv -missing -999 -skip-incomplete -o m.json"), "left out 90 incomplete rows")
	s.fails("fit mixed.csv -plain -o m.json", exitFailure, "the cell is empty")
	if s.ok("fit mixed.csv -plain -skip-incomplete -o m.json"); s.model("m.json").Kinds() != nil {
		t.Error("a plain model has kinds")
	}
	for _, flag := range []string{"-plain", "-pca 1", "-from mixed.csv"} {
		s.fails("fit mixed.csv -categorical visits -o m.json "+flag, exitWrongCall, "-categorical")
	}
	s.fails("fit mixed.csv -categorical nothing -o m.json", exitFailure, `there is no column "nothing"`)
}

func TestCategoricalKeepsSpelling(t *testing.T) {
	s := newShell(t)
	s.write("zip.csv", "zip,x\n"+strings.Repeat("007,1.5\n010,2.25\n007,0.125\n", 20))
	s.ok("fit zip.csv -categorical zip -o m.json")
	s.contains(s.out("sample m.json -n 50"), "\n007,", "\n010,")
}

func TestInitTakesNewLevels(t *testing.T) {
	s := mixedShell(t)
	s.write("later.csv", strings.ReplaceAll(s.read("mixed.csv"), "<=5K", "gold"))
	s.contains(s.out("fit later.csv -init mixed.json -o m.json"), "90 gaps")
	s.contains(s.out("sample m.json -n 50"), "\ngold,")
}

func TestSampleWhere(t *testing.T) {
	s := mixedShell(t)
	for where, want := range map[string]struct {
		plan string
		size float64
	}{"plan=<=5K,visits=7": {"<=5K", 10}, "plan=a,size=b,visits=7": {"a,size=b", 20}, "VISITS=7,plan==1+1": {"'=1+1", 30}} {
		text := s.out("sample mixed.json -n 201 -where " + where)
		for _, row := range s.cells(text)[1:] {
			if row[0] != want.plan || row[2] != "7" || row[3] != "True" && row[3] != "False" {
				t.Fatalf("%s gives %q", where, row)
			}
		}
		if median := slices.Sorted(slices.Values(s.values(text, "size")))[100]; math.Abs(median-want.size) > 1 {
			t.Errorf("%s gives the median size %g", where, median)
		}
	}
	for where, message := range map[string]string{
		"paid=True,age=3":   `no column "age"; write NAME=VALUE, with one of "plan", "size", "visits", "paid"`,
		"plan=gold":         `"a,size=b"`,
		"size=big":          "must be a finite number",
		"size=1,size=2":     "given twice",
		"visits=-3,size=10": `column "visits"`,
	} {
		s.fails("sample mixed.json -n 1 -where "+where, exitFailure, message)
	}
}

func TestScoreGapsAndLevels(t *testing.T) {
	s := mixedShell(t)
	s.stdin = "plan,size,visits,paid\n'=1+1,30,7,TRUE\n=1+1,30,7,True\n=1+1,,7,True\n=1+1,-999,7,True\ngold,30,7,True\n,,,\n"
	text, notes := s.ok("score mixed.json -")
	s.contains(notes, "1 in all, are read as rows of gaps")
	scores, tails := s.values(text, "log_density"), s.values(text, "tail")
	if scores[0] != scores[1] || scores[2] != scores[3] || math.Abs(scores[5]) > 1e-6 || tails[2] < 0.01 || tails[4] > 0.01 {
		t.Errorf("got\n%s", text)
	}
}

func TestImpute(t *testing.T) {
	s := mixedShell(t)
	s.stdin = "paid,size,note,plan,visits\nTRUE,1.0e1,007,,3\nFalse,-999,,\"a,size=b\",3\nTrue,30.50,x,gold,3.0\n"
	text, notes := s.ok("impute mixed.json -")
	rows := s.cells(text)
	if size := s.values(text, "size")[1]; math.Abs(size-20) > 1 {
		t.Errorf("filled in the size %g", size)
	}
	rows[2][1] = "?"
	if got := fmt.Sprint(rows); got != "[[paid size note plan visits] [TRUE 1.0e1 007 <=5K 3] [False ?  a,size=b 3] [True 30.50 x gold 3.0]]" {
		t.Errorf("got %s", got)
	}
	s.contains(notes, "filled 2 gaps")
	text = s.out("impute mixed.json - -draws 4")
	s.contains(text, "row,draw,paid,size,", "\n2,3,True,30.50,x,gold,3.0\n")
	if sizes := s.values(text, "size"); len(sizes) != 12 || slices.Min(sizes[4:8]) == slices.Max(sizes[4:8]) {
		t.Errorf("drew the sizes %v", sizes)
	}
	if s.out("impute mixed.json mixed.csv -draws 9 -threads 1") != s.out("impute mixed.json mixed.csv -draws 9 -threads 3") {
		t.Error("the draws depend on the threads")
	}
	s.ok("impute mixed.json mixed.csv -o filled.npy")
	if n := len(s.values(s.read("filled.npy"))); n != 900*4 {
		t.Errorf("the .npy has %d values", n)
	}
	s.fails("impute mixed.json - -seed 2", exitWrongCall, "-draws")
	s.fails("impute bridge.json -", exitFailure, "fit a model to one table")
}

func TestGapsUnderVersion1(t *testing.T) {
	s := newShell(t)
	s.stdin = "0.1,0.2,0.3,0.4\n0.1,,0.3,0.4\n"
	if n := len(s.values(s.out("score images.json -"), "tail")); n != 2 {
		t.Errorf("%d scores", n)
	}
	if n := len(s.values(s.out("impute images.json -"))); n != 8 {
		t.Errorf("%d values", n)
	}
}

func TestPathsOfLatentModel(t *testing.T) {
	s := mixedShell(t)
	for _, start := range []string{"-n 2", "-from mixed.csv"} {
		text, notes := s.ok("simulate mixed.json -keep 2 -method exact " + start)
		s.contains(text, "size,visits\n")
		s.contains(notes, "the model's coordinates")
	}
	s.contains(s.out("transport mixed.json mixed.csv -skip-incomplete"), "id,plan,size,visits,paid\n", ",<=5K,")
	for _, line := range []string{"transport mixed.json mixed.csv -mean", "transport mixed.json mixed.csv -at 0.5", "score mixed.json mixed.csv -given mixed.csv"} {
		s.fails(line, exitFailure, "a category has no drift")
	}
}

func TestAwkwardTables(t *testing.T) {
	s := newShell(t)
	s.write("words.csv", "colour,shape\n"+strings.Repeat("red,round\nblue,square\nred,round\n,\n", 40))
	s.ok("fit words.csv -o m.json")
	s.contains(s.out("sample m.json -n 50"), "colour,shape\n", "red,round\n", "blue,square\n")
	s.stdin = "colour,shape\nblue,\n"
	s.contains(s.out("impute m.json -"), "blue,square\n")
	s.fails("simulate m.json -n 1", exitFailure, "a category has no drift")

	s.write("empty.csv", "x,none,c\n"+strings.Repeat("1.5,,a\n2.25,,b\n,,\n0.1,,a\n", 20))
	_, notes := s.ok("fit empty.csv -o m.json")
	s.contains(notes, `left out as empty: column 2 ("none")`, "skipped 20 lines")

	var ids strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&ids, "user%d\n", i)
	}
	s.write("ids.csv", "name\n"+ids.String())
	s.fails("fit ids.csv -o m.json", exitFailure, "ids or free text")
	s.write("stray.csv", "x,y\n1,2\n3,oops\n5,6\n7,8\n")
	s.fails("fit stray.csv -o m.json", exitFailure, "give it to -missing")
}

func TestScoreExplainsInNamesAndLevels(t *testing.T) {
	s := mixedShell(t)
	s.write("new.csv", "id,plan,size,visits,paid\nu,<=5K,10,5,True\nv,gold,20,,True\nw,=1+1,90,5,\n")
	s.ok("score mixed.json new.csv -explain -below 0.001 -o why.csv")
	var got []string
	for _, row := range s.cells(s.read("why.csv")) {
		got = append(got, row[5], row[6])
	}
	if !regexp.MustCompile(`^suspect expected plan a,size=b size (29|30)[.0-9]*$`).MatchString(strings.Join(got, " ")) {
		t.Errorf("got %q", got)
	}
}
