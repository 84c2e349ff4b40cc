package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/potential/modelfile"
	"github.com/sbridge/sbridge/potential/table"
	"github.com/sbridge/sbridge/rng"
)

func (s *shell) fitReport(line string) (r fitReport) {
	s.Helper()
	s.check(json.Unmarshal([]byte(s.out(line+" -json")), &r))
	return r
}

// writeNormals writes 400 rows of unit normals about (x, y), in a row format.
func (s *shell) writeNormals(path, header, format string, x, y float64) {
	random, text := rng.New(uint64(x)).Rand(), header+"\n"
	for range 400 {
		text += fmt.Sprintf(format+"\n", x+random.NormFloat64(), y+random.NormFloat64())
	}
	s.write(path, text)
}

func TestFitOneTable(t *testing.T) {
	s := newShell(t)
	s.write("data.csv", s.out("sample model.json -n 1500")+"NA,1\n\n1e9,-2\n")
	s.fails("fit data.csv -plain -o m.json", exitFailure, "data.csv, line 1502")
	const line = "fit data.csv -skip-incomplete -o m.json"
	s.contains(s.out(line), "data.csv, 1500 rows", "1 incomplete row", "line 1504", "components", "b = 1, m = 0", "held-out loss", ", converged")

	r, model := s.fitReport(line), s.model("m.json")
	if r.Components != 2 || !r.Converged || r.Target.Skipped != 1 || !slices.Equal(r.Target.Wild, []int64{1504}) ||
		r.Loss != model.Fit.Loss || r.Process.T != model.Bridge().Process().T || !slices.Equal(model.Columns, []string{"x", "y"}) {
		t.Errorf("the report is %+v", r)
	}
	s.stdin = "y,x\n-1.75,8\n-2,1000\n"
	if tails := s.values(s.out("score m.json -"), "tail"); tails[0] < 0.3 || tails[1] > 1e-3 {
		t.Errorf("a usual and an unusual row have the tails %v", tails)
	}
	if piped := s.out("fit data.csv -skip-incomplete -threads 1 -o -"); piped != s.read("m.json") {
		t.Errorf("one thread and -o - give another model:\n%s", piped)
	}
}

func TestFitTwoTablesByName(t *testing.T) {
	s := newShell(t)
	s.writeNormals("after.csv", "x,y", "%f,%f", 5, -20)
	s.writeNormals("before.csv", "y,age,x", "%[2]f,3,%[1]f", 1, 10)
	report, notes := s.ok("fit after.csv -from before.csv -o m.json")
	s.contains(report, "before.csv, 400 rows", "Σ = diag(0.1", "mismatch", "coupling", "noise of a draw")
	s.contains(notes, `"age"`)
	s.stdin = "x,y\n1,10\n2,9\n"
	expect.Near(t, "the means", s.values(s.out("transport m.json - -mean")), []float64{5, -20, 6, -21}, 0.3)

	s.writeNormals("between.csv", "x,y", "%f,%f", 3, -5)
	if r := s.fitReport("fit after.csv -from before.csv -via between.csv -at 0.5 -k 1 -b 0 -o m.json"); r.ViaDistance == nil || *r.ViaDistance > 0.1 || len(r.Noise) != 2 {
		t.Errorf("the report is %+v", r)
	}
}

// Each flag must reach the library: the command's model is the one that a program gets.
func TestFitFlagsAreOptions(t *testing.T) {
	s := newShell(t)
	s.write("a.csv", s.out("sample model.json -n 200"))
	target := fit.Table{Rows: s.values(s.read("a.csv")), Width: 2, Columns: []string{"x", "y"}}
	for flags, options := range map[string]fit.Options{
		"-k 2 -cov full -scale uniform -b 2 -m -1,0.5 -eps 3 -T 6":    {Components: 2, Covariance: fit.Full, Scaling: fit.ScaleUniform, B: new(2.0), M: []float64{-1, 0.5}, Eps: 3, T: 6},
		"-k 1 -cov diag -optimizer nelder-mead -objective stationary": {Components: 1, Covariance: fit.Diagonal, Optimizer: fit.NelderMead, Objective: fit.Stationary},
		"-pca 1 -scale none -seed 7":                                  {PCA: 1, Scaling: fit.ScaleNone, Seed: 7},
		"-init model.json":                                            {Init: s.model("model.json")},
	} {
		options.Seed = max(options.Seed, 1)
		result, err := fit.Learn(t.Context(), target, options)
		s.check(err)
		var want strings.Builder
		s.check(modelfile.Write(&want, result.Model))
		if got := s.out("fit a.csv -o - " + flags); got != want.String() {
			t.Errorf("%s gives\n%s\nwant\n%s", flags, got, want.String())
		}
	}
}

func TestFitColumnsAndWeights(t *testing.T) {
	s := newShell(t)
	s.writeNormals("a.csv", "u,w,v", "%f,1,%f", 0, 0)
	s.writeNormals("b.csv", "", "%f,3,%f", 4, 0)
	s.write("a.csv", s.read("a.csv")+s.read("b.csv"))
	for _, flags := range []string{"-columns u", "-ignore 3"} {
		s.ok("fit a.csv -k 1 -weights w -o m.json " + flags)
		expect.Near(t, flags+": the centre", s.model("m.json").Frame().Center, []float64{3}, 0.15)
	}
}

func TestFitSigma(t *testing.T) {
	s := newShell(t)
	s.ok("sample model.json -n 200 -o a.csv")
	const line = "fit a.csv -k 1 -sigma - -o m.json"
	for text, want := range map[string][]float64{"3,4\n": {3, 4}, "3\n4.5\n": {3, 4.5}, "x,y\n3,1\n1,4\n": {3, 1, 1, 4}} {
		s.stdin = text
		s.ok(line)
		expect.Near(t, text, s.model("m.json").Bridge().Process().Sigma.Data, want, 0)
	}
	for text, message := range map[string]string{
		"3,1\n0,4\n": "symmetric", "1,2\n2,1\n": "positive definite", "1,2,3\n4,5,6\n": "square matrix", "y,x\n3,4\n": "the data's order",
	} {
		s.stdin = text
		s.fails(line, exitFailure, message)
	}
}

func TestFitKeepsTheShapeOfImages(t *testing.T) {
	s := newShell(t)
	s.ok("sample images.json -n 200 -o images.npy")
	s.contains(s.out("fit images.npy -pca 2 -k 1 -o m.json"), "4, modelled in 2 dimensions")
	s.contains(s.out("sample m.json -n 3 -format npy"), "(3, 2, 2)")
}

func TestUnconvergedFitIsFlagged(t *testing.T) {
	s := newShell(t)
	model := s.model("images.json")
	model.Fit.Converged, model.Fit.Stop = false, "the iterations ran out"
	var messages strings.Builder
	c := &call{stdin: strings.NewReader("1,2,3,4\n"), stderr: &messages}
	target, err := c.readTable("-", table.Options{})
	s.check(err)
	r := newFitReport(&fit.Result{Model: model}, target, nil, false)
	r.warn(c)
	s.contains(messages.String(), "warning: the fit did not converge (the iterations ran out)")
	s.contains(r.text(), "NOT converged")
}

func TestWildRowsAreNotedWithoutAReport(t *testing.T) {
	s := newShell(t)
	rows := s.out("sample model.json -n 500")
	s.write("a.csv", rows+"1e9,-2\n")
	s.write("b.csv", rows+"9,-2\n9,1e9\n")
	_, notes := s.ok("fit a.csv -from b.csv -k 1 -o -")
	s.contains(notes, "a.csv: left out 1 wild row, far from all others: line 502", "b.csv: left out 1 wild row, far from all others: line 503")
}
