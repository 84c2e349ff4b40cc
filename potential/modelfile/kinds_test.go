package modelfile_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/rng"
)

var kindsFile, bridgeFile = stored("model-v2.json"), stored("model-v2-bridge.json")

func TestVersion2FilesOpenWhole(t *testing.T) {
	v := func(x ...float64) []float64 { return x }
	for text, want := range map[string][]potential.Kind{
		bridgeFile: {{Values: v(8), Reach: v(0.25), Step: 0.1, Low: new(7.0)}, {}},
		kindsFile: {
			{},
			{Levels: []string{"M\xfcller", "", "M\xf6ller"}, Probabilities: [][]float64{{0.75, 0, 0.25}, {0.1, 0, 0.9}}},
			{Step: 1, Low: new(0.0), High: new(6.0)},
			{Values: v(0), Probabilities: [][]float64{{0.5, 0.5}, {0.125, 0.875}}, Step: 0.01, Low: new(0.01), Map: &potential.Map{Values: v(1, 5, 20), Scores: v(-1.5, 0, 1.5)}},
			{Values: v(1, 7), Probabilities: [][]float64{{0.5, 0.5}, {0.25, 0.75}}},
			{Step: 0.01, Relation: &potential.Relation{Columns: []int{2, 3}, Coefficients: v(2, 1), Constant: 0.5, Tolerance: 0.01}},
		},
	} {
		m := must(read(text))
		if !reflect.DeepEqual(m.Kinds(), want) {
			t.Errorf("read\n%#v\nwant\n%#v", m.Kinds(), want)
		}
		if got := written(t, m); got != text {
			t.Errorf("wrote\n%s\nwant\n%s", got, text)
		}
	}
}

func TestSavedKindsGiveTheSameBits(t *testing.T) {
	for _, levels := range [][]string{{"M\xfcller", "M\xf6ller", "Müller"}, {"Müller", `"[=\`, "\x00\n"}} {
		before := must(must(read(kindsFile)).Inner().WithKinds([]potential.Kind{
			{Levels: levels, Probabilities: [][]float64{{1. / 3, 1. / 7, 11. / 21}, {0.1, 0.2, 0.7}}},
			{Step: 1. / 3}, {}, {Map: &potential.Map{Values: []float64{1. / 7, 1e9 / 3}, Scores: []float64{-1. / 3, 1. / 9}}},
			{Relation: &potential.Relation{Constant: 1. / 3}},
		}))
		after := must(read(written(t, before)))
		a, b := make([]float64, 100), make([]float64, 100)
		if before.Sample(a, rng.New(1)) != nil || after.Sample(b, rng.New(1)) != nil || !slices.Equal(a, b) || !reflect.DeepEqual(before.Kinds(), after.Kinds()) {
			t.Errorf("the levels %q came back as %q, and the draws %v as %v", levels, after.Levels(), a, b)
		}
	}
}

func TestPlainKindsAreLeftOut(t *testing.T) {
	m := must(read(diagonalFile))
	same := must(m.WithKinds(make([]potential.Kind, 2)))
	if same.Columns = m.Columns; written(t, same) != written(t, m) {
		t.Errorf("wrote\n%s", written(t, same))
	}
}
