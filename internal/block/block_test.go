package block

import (
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
)

func TestArenaKeepsWhatItHandedOut(t *testing.T) {
	var a Arena
	var held [][]float64
	for i, n := range []int{3, 0, 64, 10_000, 5, 100_000} {
		held = append(held, append(a.Floats(n)[:0], linalg.Scalar(n, float64(i)).Data...))
		mark := a.Mark()
		a.Zeros(2 * n)
		a.Rewind(mark)
	}
	for i, x := range held {
		expect.Near(t, "held", x, linalg.Scalar(len(x), float64(i)).Data, 0)
	}
}

func TestProjection(t *testing.T) {
	table := linalg.New(300, 2)
	for i := range table.Data {
		table.Data[i] = float64(i * i % 17)
	}
	center, scale, full := []float64{1, -2}, linalg.Diagonal([]float64{2, 0.5}), linalg.Square{N: 2, Data: []float64{1, 2, 3, 4}}
	for _, maps := range [][]linalg.Square{nil, {scale}, {scale, scale}, {scale, full}, {full, scale, full}} {
		p, want := Projection{Center: center}, table.Clone()
		for i := range want.Rows {
			linalg.AddTo(want.Row(i), -1, center)
			for _, s := range maps {
				copy(want.Row(i), s.MulVec(want.Row(i)))
			}
		}
		for _, s := range maps {
			p = p.Then(s)
		}
		expect.Near(t, "all rows", p.Apply(table, nil).Data, want.Data, 0)
		expect.Near(t, "listed rows", p.Apply(table, []int{299, 4}).Data, slices.Concat(want.Row(299), want.Row(4)), 0)
		for _, n := range []int{1, 3} {
			shifted := linalg.New(2, 4)
			p.LoadShifted(shifted, table.RowRange(5, 5+n), center, new(Arena))
			expect.Near(t, "shifted", shifted.T().Row(n-1), linalg.Add(want.Row(4+n), 1, center), 0)
		}
		padded := linalg.View(linalg.Scalar(16, 9).Data, 8)
		p.Load(padded, table.RowRange(0, 1), nil, new(Arena))
		expect.Near(t, "padding", padded.ColRange(1, 8).Clone().Data, make([]float64, 14), 0)
	}
}
