package shapes

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

func TestSamplesAreSeededAndNested(t *testing.T) {
	for _, s := range All(1) {
		again, err := Named(s.Name, 1)
		if err != nil {
			t.Fatal(err)
		}
		rows := s.Sample(100, rng.New(2))
		if !slices.Equal(again.Sample(10, rng.New(2)), rows[:10*Width]) || slices.Equal(s.Sample(100, rng.New(3)), rows) {
			t.Errorf("%s does not follow its stream", s.Name)
		}
		if !(slices.Max(rows) < 12 && slices.Min(rows) > -12) {
			t.Errorf("%s leaves its range", s.Name)
		}
	}
	if _, err := Named("cube", 1); err == nil || !strings.Contains(err.Error(), "moons") {
		t.Errorf("an unknown name gave %v, want a list of names", err)
	}
}

// Under a Gaussian's own covariance, the mean squared distance to its mean is the dimension.
func TestSamplesFollowTheirTruth(t *testing.T) {
	const n = 20_000
	for _, name := range []string{"standard", "anisotropic", "normal", "eight"} {
		s, _ := Named(name, 4)
		if mass := s.Truth.LogMass(); math.Abs(mass) > 1e-12 {
			t.Errorf("%s has log-mass %g", name, mass)
		}
		var precisions []linalg.Square
		for _, c := range s.Truth {
			factor, _ := c.Covariance.Cholesky()
			precisions = append(precisions, factor.Inverse())
		}
		mean, counts := 0.0, make([]float64, len(s.Truth))
		for row := range slices.Chunk(s.Sample(n, rng.New(5)), Width) {
			var squares []float64
			for k, c := range s.Truth {
				squares = append(squares, precisions[k].Quad(linalg.Add(row, -1, c.Mean)))
			}
			mean += slices.Min(squares) / n
			counts[slices.Index(squares, slices.Min(squares))]++
		}
		if math.Abs(mean-Width) > 0.06 || slices.Min(counts) < 0.75*slices.Max(counts) {
			t.Errorf("%s: mean squared distance %.3f, and counts %v", name, mean, counts)
		}
	}
}

func TestCheckerboardKeepsToItsSquares(t *testing.T) {
	s, _ := Named("checkerboard", 0)
	for row := range slices.Chunk(s.Sample(500, rng.New(1)), Width) {
		if int(math.Floor(row[0])+math.Floor(row[1]))%2 != 0 {
			t.Fatalf("%v is on an empty square", row)
		}
	}
}
