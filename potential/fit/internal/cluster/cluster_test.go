package cluster

import (
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// threeGroups returns 300 rows at each of −6, 0 and 6 on the first axis, with unit variance.
func threeGroups() *rowset.Set {
	table := linalg.New(900, 2)
	rng.New(4).Normals(table)
	for i := range table.Rows {
		table.Row(i)[0] += float64(i%3*6 - 6)
	}
	return rowset.New(table, nil)
}

func single(rows *rowset.Set, kind forms.Kind) *Clustering {
	return Single(rows, forms.Layout{Dim: rows.Dim(), Kind: kind}, Measure(rows))
}

func expectThreeGroups(t *testing.T, what string, m *Clustering) {
	t.Helper()
	var centres []float64
	for _, c := range m.Clusters {
		centres = append(centres, c.Mean[0])
	}
	slices.Sort(centres)
	expect.Near(t, what+": centres", centres, []float64{-6, 0, 6}, 0.2)
	expect.Near(t, what+": variances", m.Within(), []float64{1, 1}, 0.15)
}

func TestMovesFindTheGroups(t *testing.T) {
	rows, stream := threeGroups(), rng.New(2)
	for _, kind := range []forms.Kind{forms.Diagonal, forms.Full} {
		one := single(rows, kind)
		expectThreeGroups(t, "grown", one.Grow(t.Context(), rows, 20, stream))
		many := one.Resize(t.Context(), rows, 7, stream)
		expect.Value(t, "clusters", float64(len(many.Clusters)), 7, 0)
		expect.Value(t, "clusters after pruning", float64(len(many.Prune(t.Context(), rows).Clusters)), 3, 1)
		expectThreeGroups(t, "resized", many.Resize(t.Context(), rows, 3, stream))
	}
}

func TestAStepNeverRaisesTheLoss(t *testing.T) {
	rows := threeGroups()
	m := single(rows, forms.Full).Resize(t.Context(), rows, 2, rng.New(2)).Halve(rows, 2, rng.New(3)).step(rows)
	for range 10 {
		next := m.step(rows)
		if next.Loss > m.Loss+1e-9 {
			t.Fatalf("the loss went from %g to %g", m.Loss, next.Loss)
		}
		m = next
	}
}

func TestCorrelationsAreSeen(t *testing.T) {
	rows := threeGroups()
	for lean, want := range map[float64]bool{0: false, 0.5: true} {
		leaning := rows.Through(block.Projection{Basis: linalg.View([]float64{1, lean, 0, 1}, 2)})
		if got := single(leaning, forms.Diagonal).Resize(t.Context(), leaning, 3, rng.New(2)).Correlated(leaning); got != want {
			t.Errorf("with a lean of %g, Correlated is %v", lean, got)
		}
	}
}
