package forms

import (
	"fmt"
	"math"
	"testing"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

func random(seed uint64, rows, cols int) linalg.Matrix {
	m := linalg.New(rows, cols)
	rng.New(seed).Normals(m)
	return m
}

func features(l Layout, y []float64) []float64 {
	f := append([]float64{1}, y...)
	for i := range y {
		for j := i; j < len(y); j++ {
			if l.Kind == Full || (l.Kind == Diagonal && i == j) {
				f = append(f, y[i]*y[j])
			}
		}
	}
	return f
}

// Full layouts of 18 or more dimensions take several panels.
func TestBlocksAgainstLoops(t *testing.T) {
	const k, width = 6, 24
	for _, d := range []int{1, 2, 7, 17, 18, 40, 170} {
		for _, l := range []Layout{{d, Linear}, {d, Diagonal}, {d, Full}} {
			name, points, weights := fmt.Sprint(l), random(1, width, d), random(2, 1, width).Data
			coef := linalg.View(linalg.Scale(1/float64(d), random(3, k, l.Size()).Data), l.Size())
			var b Block
			b.Init(l, k, width, new(block.Arena))
			new(block.Projection).Load(b.Points, points, nil, new(block.Arena))
			b.Eval(coef)
			values := b.Terms.T()
			b.Softmax()
			gradient, sums, wantSums := linalg.New(d, width), random(4, k, l.Size()), random(4, k, l.Size())
			b.Gradient(gradient, coef)
			kernel.Transpose(b.Terms, values)
			b.Softmax()
			b.Weigh(weights)
			b.AddSums(sums) // once after Gradient has used the room of the products,
			b.Eval(coef)
			b.Softmax()
			b.AddShares(sums, weights) // and once with them in place
			for j, logSum := range b.LogSum() {
				y, total, slope := points.Row(j), 0.0, make([]float64, d)
				f := features(l, y)
				expect.Near(t, name+" values", values.Row(j), coef.MulVec(f), 1e-12)
				for c, v := range values.Row(j) {
					share := math.Exp(v - logSum)
					total += share
					linalg.AddTo(wantSums.Row(c), 2*share*weights[j], f)
					linalg.AddTo(slope, share, coef.Row(c)[1:1+d])
					if l.Kind != Linear {
						linalg.AddTo(slope, share, l.Unpack(coef.Row(c)).Square.MulVec(y))
					}
				}
				expect.Value(t, name+" total share", total, 1, 1e-12)
				expect.Near(t, name+" gradient", gradient.T().Row(j), slope, 1e-12)
			}
			expect.Near(t, name+" sums", sums.Data, wantSums.Data, 1e-11)
		}
	}
}

func TestPacking(t *testing.T) {
	y, center := []float64{0.3, -2, 1.1}, []float64{1, 2, -1}
	for _, s := range []linalg.Square{linalg.Diagonal([]float64{2, 3, -1}), {N: 3, Data: []float64{2, 1, 4, 1, 3, -5, 4, -5, 6}}} {
		l := LayoutOf(linalg.Scalar(3, 1), s)
		row := make([]float64, l.Size())
		l.Pack(row, About(center, s, 7))
		expect.Value(t, "the form", linalg.Dot(row, features(l, y)), 7+s.Quad(linalg.Add(y, -1, center))/2, 1e-12)
		expect.Near(t, "unpacked", l.Unpack(row).Square.Data, s.Data, 0)
		outer := s.Scale(0).AddOuter(1, y, y)
		l.PackSums(row, Sums{1, y, outer, nil})
		expect.Near(t, "sums", row, features(l, y), 1e-15)
		expect.Near(t, "unpacked sums", l.UnpackSums(row).Second.Data, outer.Data, 1e-15)
	}
}
