package potential_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

var update = flag.Bool("update", false, "rewrite testdata/draws.json")

func TestDrawsAreTheSameOnEveryTarget(t *testing.T) {
	const path = "../testdata/draws.json"
	got := map[string][]float64{}
	for kind, model := range kinds() {
		for _, name := range []string{"sample", "transport", "halfway", "euler"} {
			got[kind+": "+name] = operations[name].on(t, model, slices.Repeat(start, 4), 1<<31-2)
		}
	}
	if *update {
		check(t, os.WriteFile(path, append(must(json.MarshalIndent(got, "", " ")), '\n'), 0o666))
	}
	var want map[string][]float64
	check(t, json.Unmarshal(must(os.ReadFile(path)), &want))
	for name, draws := range got {
		expect.Near(t, name, draws, want[name], 1e-9)
	}
}

func TestResultsDependOnNeitherThreadsNorSplits(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	models := kinds()
	models["long"] = plainModel(ou.Isotropic(19, 1, 0, 4, 12), mixtureOf(19, 3, 1, 0.2, true))
	models["short"] = plainModel(ou.Isotropic(2, 1, 0, 1, 0.5), mixtureOf(2, 3, 1, 0.2, true))
	for kind, model := range models {
		for name, do := range operations {
			d, n := model.Width(), 1100
			if name == "score" && kind != "long" && kind != "short" {
				n = 24
			}
			rows := sample(t, model, n)
			runtime.GOMAXPROCS(1)
			want := do.on(t, model, rows, 0)
			runtime.GOMAXPROCS(3)
			var got []float64
			for _, hi := range []int{1, 4, 15, n} {
				got = append(got, do.on(t, model, rows[len(got):hi*d], len(got)/d)...)
			}
			expect.Near(t, kind+": "+name, got, want, 0)
		}
	}
}

func TestGoroutinesShareANewModel(t *testing.T) {
	shared, alone, rows := kinds()["full"], kinds()["full"], normals(10, 3)
	var group sync.WaitGroup
	ready := make(chan struct{})
	for name, do := range operations {
		want := do.on(t, alone, rows, 0)
		for range 3 {
			group.Go(func() {
				<-ready
				expect.Near(t, name, do.on(t, shared, rows, 0), want, 0)
			})
		}
	}
	close(ready)
	group.Wait()
}

// edgeCalls returns the calls that a device makes for each reading.
func edgeCalls(t testing.TB) map[string]func() error {
	model := plainModel(ou.Isotropic(8, 1, 0, 4, 5+math.Log(8)), mixtureOf(8, 16, 1.3, 0.2, false))
	bridge := plainModel(ou.Isotropic(8, 0, 0, 1, 1), model.Bridge().Mixture())
	row, dst, score := sample(t, model, 1), make([]float64, 8), make([]potential.Score, 1)
	latent, _ := everyKind(t, true, 0)
	gapped, mixed := append(list(gap), row[1:]...), list(gap, 2, gap, gap, 7, 4, gap)
	return map[string]func() error{
		"transport": func() error { return model.Transport(dst, row, rng.New(1)) },
		"bridge":    func() error { return bridge.Transport(dst, row, rng.New(1)) },
		"mean":      func() error { return model.Mean(dst, row, 1) },
		"drift":     func() error { return model.Drift(dst, row, 0.8) },
		"score":     func() error { return model.Score(score, row) },

		"impute":          func() error { return model.Impute(dst, gapped) },
		"score of kinds":  func() error { return latent.Score(score, mixed) },
		"impute of kinds": func() error { return latent.Impute(dst[:7], mixed) },
		"draws of kinds":  func() error { return latent.ImputeDraws(dst[:7], mixed, rng.New(1)) },
	}
}

func TestOneRowAllocatesNothing(t *testing.T) {
	for name, call := range edgeCalls(t) {
		// The race detector makes a sync.Pool drop some of its items, so take the best of several calls.
		least := math.Inf(1)
		for range 30 {
			least = min(least, testing.AllocsPerRun(1, func() { check(t, call()) }))
		}
		expect.Value(t, name+": allocations", least, 0, 0)
	}
}

func TestFarRows(t *testing.T) {
	for _, p := range []ou.Process{
		ou.Isotropic(2, 1, 0, 4, 7), ou.Isotropic(2, 1, 0, 4, 900), ou.Isotropic(1, 0, 0, 0.1, 1),
		ou.Isotropic(2, 0, 0, 1e-6, 1), ou.Isotropic(3, 1, 0, 1, 1), ou.Isotropic(6, 0, 0, 0.1, 1),
	} {
		for name, do := range operations {
			d := p.Dim()
			model := plainModel(p, mixtureOf(d, 4, 1, min(0.2, p.Sigma.Data[0]), d%3 == 0))
			rows := sample(t, model, 2)
			rows[d] = 1e4
			if got := do.on(t, model, rows, 0); !linalg.Finite(got...) {
				t.Errorf("%s under %v: %v", name, p, got)
			}
			for _, bad := range []float64{1e200, math.NaN(), math.Inf(-1)} {
				if name == "score" && math.IsNaN(bad) && model.Bridge().Forgets() {
					continue // it is a gap
				}
				var row *potential.RowError
				rows[2*d-1] = bad
				if err := do(model, make([]float64, 2*d), rows, rng.New(1)); name != "sample" && (name != "score" || !math.IsNaN(bad) || !model.Bridge().Forgets()) && (!errors.As(err, &row) || row.Row != 1 || row.Column != d-1) {
					t.Errorf("%s of %g: error %v", name, bad, err)
				}
			}
		}
	}
}

func TestTheFirstBadRowIsReported(t *testing.T) {
	rows := normals(2000, 3)
	rows[3*700+1], rows[3*1900] = math.NaN(), math.NaN()
	var row *potential.RowError
	if err := kinds()["diagonal"].Mean(make([]float64, len(rows)), rows, 1); !errors.As(err, &row) || row.Row != 700 || row.Column != 1 {
		t.Errorf("error %v", err)
	}
}

// Moving the level, the mixture and the rows together moves the results with them.
func TestMixturesFarFromTheOrigin(t *testing.T) {
	far := []float64{1e7, -1e7, 1e7}
	for kind, model := range kinds() {
		p, mixture := model.Bridge().Process(), slices.Clone(model.Bridge().Mixture())
		p.M = linalg.Add(p.M, 1, far)
		for k, c := range mixture {
			mixture[k].Mean = linalg.Add(c.Mean, 1, far)
		}
		moved, there := plainModel(p, mixture), linalg.Add(start, 1, far)
		for name, share := range map[string]float64{"transport": 1, "halfway": 1, "mean": 1, "euler": 1, "drift": 0} {
			do := operations[name]
			expect.Near(t, kind+": "+name, do.on(t, moved.CommonNoise(), there, 0), linalg.Add(do.on(t, model.CommonNoise(), start, 0), share, far), 1e-6)
		}
		expect.Value(t, kind+": score", given(t, moved, there, there)[0].LogDensity, given(t, model, start, start)[0].LogDensity, 1e-6)
	}
}

func TestFrameWithABasis(t *testing.T) {
	frame := potential.Frame{
		Center: []float64{10, 20, 30, 40}, Scale: []float64{1, 2, 3, 4}, Residual: 0.01,
		Basis: linalg.View([]float64{2, 2, 0, 0, 0.5, -0.5, 0, 0, 0, 0, 3, 4}, 4),
	}
	const distance = 0.5
	inData := func(z []float64, off float64) []float64 {
		scaled := linalg.Add(frame.Basis.T().MulVec(z), off, []float64{0, 0, 0.8, -0.6})
		return linalg.Add(frame.Center, 1, linalg.Diagonal(frame.Scale).MulVec(scaled))
	}
	plain := kinds()["full"] // Brownian, so what is off the basis fades evenly
	model, row := inFrame(frame, plain), inData(start, distance)
	expect.Near(t, "coordinates", frame.Encode(row), start, 1e-13)
	for name, kept := range map[string]float64{"sample": 0, "transport": 0, "euler": 0, "halfway": 0.5, "mean": 0.3} {
		do := operations[name]
		expect.Near(t, name, do.on(t, model.CommonNoise(), row, 0), inData(do.on(t, plain.CommonNoise(), start, 0), kept*distance), 1e-11)
	}
	found := scores(t, model, slices.Concat(inData(start, 0), row))
	expect.Value(t, "the cost of leaving the basis", found[0].LogDensity-found[1].LogDensity, distance*distance/0.02, 1e-9)
}

func TestWrongCallsAreRefused(t *testing.T) {
	model, dst, s := kinds()["diagonal"], make([]float64, 3), rng.New(1)
	sampled, p := must(potential.NewModel(model.Frame(), model.Bridge(), potential.SampledStart)), model.Bridge().Process()
	bridge := func(p ou.Process, v potential.Mixture) error { _, err := potential.NewBridge(p, v); return err }
	for name, err := range map[string]error{
		"a late time":          model.TransportAt(dst, start, 1.1, s),
		"no time":              model.Drift(dst, start, math.NaN()),
		"exact steps":          model.Simulate(dst, nil, potential.Simulation{Exact: true, Steps: 5}, s),
		"negative steps":       model.Simulate(dst, nil, potential.Simulation{Steps: -1}, s),
		"sample with no law":   sampled.Sample(dst, s),
		"score with no law":    sampled.Score(make([]potential.Score, 1), start),
		"paths with no law":    sampled.Simulate(dst, nil, potential.Simulation{}, s),
		"no components":        bridge(p, nil),
		"a short mean":         bridge(p, mixtureOf(2, 1, 1, 1, false)),
		"a negative variance":  bridge(p, mixtureOf(3, 1, 1, -1, true)),
		"a vanishing variance": bridge(p, mixtureOf(3, 2, 1, 1e-320, false)),
		"singular noise":       bridge(ou.Isotropic(3, 1, 0, 0, 1), model.Bridge().Mixture()),
		"a zero scale":         potential.Frame{Center: []float64{0}, Scale: []float64{0}}.Validate(),
		"a skew basis":         potential.Frame{Center: []float64{0, 0}, Scale: []float64{1, 1}, Basis: linalg.View([]float64{1, 0, 1, 1}, 2)}.Validate(),
	} {
		if err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	expect.Panic(t, "a short dst", func() { check(t, model.Transport(dst, slices.Repeat(start, 2), s)) })
	for _, do := range operations {
		do.on(t, model, nil, 0)
	}
}

func BenchmarkOneRow(b *testing.B) {
	for name, call := range edgeCalls(b) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := call(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkBulk(b *testing.B) {
	for _, c := range []struct {
		name, operation string
		horizon         float64
		rows            int
	}{
		{"sample", "sample", 10, 4096}, {"transport", "transport", 1, 4096}, {"euler-8-steps", "euler", 1, 4096},
		{"score-long", "score", 10, 4096}, {"score-short", "score", 0.8, 256},
	} {
		for _, size := range [][2]int{{1, 4}, {2, 25}, {3, 8}, {8, 16}, {50, 10}} {
			for _, full := range []bool{false, true} {
				b.Run(fmt.Sprintf("%s/d=%d/K=%d/full=%t", c.name, size[0], size[1], full), func(b *testing.B) {
					model := plainModel(ou.Isotropic(size[0], 1, 0, 1, c.horizon), mixtureOf(size[0], size[1], 1.3, 0.1, full))
					rows, dst := sample(b, model, c.rows), make([]float64, c.rows*size[0])
					for b.Loop() {
						check(b, operations[c.operation](model, dst, rows, rng.New(1)))
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(c.rows), "ns/row")
				})
			}
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	model := diffusion(0)
	if _, err := potential.NewModel(model.Frame(), model.Bridge(), 2); err == nil {
		t.Error("an unknown source is accepted")
	}
	for value, want := range map[float64]string{math.NaN(): "missing (NaN)", 1e200: "too large"} {
		if err := model.Transport([]float64{0}, []float64{value}, rng.New(1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("for %g, the error is %v", value, err)
		}
	}
}
