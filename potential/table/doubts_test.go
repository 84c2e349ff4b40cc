package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestCountersAreLeftOut(t *testing.T) {
	const rows = 20000 // well past the head
	random := rand.New(rand.NewPCG(1, 2))
	sorted := make([]float64, rows)
	for i := range sorted {
		sorted[i] = random.NormFloat64()
	}
	slices.Sort(sorted)
	for _, c := range []struct {
		kind  string
		value func(i int) float64
		names string
	}{
		{"tenths", func(i int) float64 { return float64(i) / 10 }, "x"},
		{"newest first", func(i int) float64 { return float64(-i) }, "x"},
		{"jitter and pauses", func(i int) float64 { return float64(i+i/100*50) + random.Float64()/10 }, "x"},
		{"sorted", func(i int) float64 { return sorted[i] }, "t x"},
		{"sorted and rounded", func(i int) float64 { return math.Round(100 * sorted[i]) }, "t x"},
		{"steady only at first", func(i int) float64 { return float64(i % (rows - 10)) }, "t x"},
	} {
		text := []byte("t,x\n")
		for i := range rows {
			text = fmt.Appendf(text, "%v,%d\n", c.value(i), i%7)
		}
		r, table := mustLoad(t, string(text), Options{})
		if strings.Join(r.Names, " ") != c.names || len(table.Values) != rows*r.Width || table.Values[6*r.Width-1] != 5 {
			t.Errorf("%s: got %q with notes %q", c.kind, r.Names, r.Notes)
		}
	}
}

func TestCountersThatStay(t *testing.T) {
	var values []float64
	for i := range 12 {
		values = append(values, float64(i)/4, float64(i%3))
	}
	r, _ := mustLoad(t, npyFile("<f8", "False", "12, 2", values), Options{})
	if r.Width != 2 || len(r.Notes) != 1 || !strings.Contains(r.Notes[0].Text, "clock: column 1") {
		t.Errorf("a .npy has the width %d and notes %q", r.Width, r.Notes)
	}
	text := encode(t, Layout{Width: 2}, values)
	for _, options := range []Options{{Columns: []string{"1", "2"}}, {Width: 2}, {Names: []string{"x1"}}, {Ignore: []string{"2"}}} {
		if r, _ := mustLoad(t, text, options); r.Names[0] != "x1" {
			t.Errorf("%+v: got %q", options, r.Names)
		}
	}
}
