package fit_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/rng"
)

// A law draws n rows. The seed picks the draw, and never the law.
type law func(n int, seed uint64) fit.Table

// rowByRow returns the law of independent rows that draw makes.
func rowByRow(draw func(r *rand.Rand) []float64) law {
	return func(n int, seed uint64) (t fit.Table) {
		r := rng.New(seed).Rand()
		for range n {
			row := draw(r)
			t.Rows, t.Width = append(t.Rows, row...), len(row)
		}
		return t
	}
}

// columnByColumn returns the law of d independent cells.
func columnByColumn(d int, cell func(r *rand.Rand) float64) law {
	return rowByRow(func(r *rand.Rand) []float64 {
		row := make([]float64, d)
		for j := range row {
			row[j] = cell(r)
		}
		return row
	})
}

func gaussian(d int) law { return columnByColumn(d, (*rand.Rand).NormFloat64) }

func logNormal(d int) law {
	return columnByColumn(d, func(r *rand.Rand) float64 { return math.Exp(r.NormFloat64()) })
}

// mostlyZero has amounts in a fifth of its cells.
func mostlyZero(d int) law {
	return columnByColumn(d, func(r *rand.Rand) float64 { return float64(r.Uint64N(5)/4) * r.ExpFloat64() })
}

func drawsOf(v potential.Mixture) law {
	return func(n int, seed uint64) fit.Table {
		rows := make([]float64, n*v.Dim())
		v.Sample(rows, rng.New(seed))
		return fit.Table{Rows: rows, Width: v.Dim()}
	}
}

// gaussians25 returns one of the paper's targets: a grid, which may be scattered or have its components turned.
func gaussians25(scattered, turned bool) (v potential.Mixture) {
	r := rng.New(3).Rand()
	for k := range 25 {
		c := potential.Component{LogWeight: -math.Log(25), Mean: []float64{float64(k/5*3 - 6), float64(k%5*3 - 6)}, Covariance: linalg.Scalar(2, 0.1)}
		if scattered {
			c.Mean = []float64{18*r.Float64() - 9, 18*r.Float64() - 9}
		}
		if sin, cos := math.Sincos(math.Pi * r.Float64()); turned {
			turn := linalg.Square{N: 2, Data: []float64{cos, -sin, sin, cos}}
			c.Covariance = turn.Sandwich(linalg.Diagonal([]float64{0.05 + 0.45*r.Float64(), 0.05 + 0.45*r.Float64()}))
		}
		v = append(v, c)
	}
	return v
}

// curve returns the law of points along a curve in polar coordinates, for t in [0, 1), with normal noise.
func curve(noise float64, polar func(t float64) (radius, angle float64)) law {
	return rowByRow(func(r *rand.Rand) []float64 {
		radius, angle := polar(r.Float64())
		return []float64{radius*math.Cos(angle) + noise*r.NormFloat64(), radius*math.Sin(angle) + noise*r.NormFloat64()}
	})
}

var (
	eight  = curve(0.17, func(t float64) (_, _ float64) { return 2, math.Floor(8*t) * math.Pi / 4 })
	rings  = curve(0.1, func(t float64) (_, _ float64) { return 1 + math.Floor(2*t), 4 * math.Pi * t })
	spiral = curve(0.07, func(t float64) (_, _ float64) { return 2.2 * math.Sqrt(t), 5 * math.Pi * math.Sqrt(t) })
	roll   = curve(0.1, func(t float64) (_, _ float64) { return 0.63 + 1.26*t, 1.5 * math.Pi * (1 + 2*t) })
)

// clusters returns k Gaussians about six standard deviations apart. They have the given number
// of covariances between them, or diagonal ones if that is 0.
func clusters(d, k, covariances int) law {
	centres, mixing := linalg.View(normals(k, d, 71).Rows, d), linalg.View(normals(k*d, d, 72).Rows, d)
	return func(n int, seed uint64) fit.Table {
		r := rng.New(seed).Fork(1).Rand()
		return mapRows(normals(n, d, seed), func(_ int, row []float64) []float64 {
			c := int(r.Uint64N(uint64(k)))
			if covariances > 0 {
				own := c % covariances * d
				row = linalg.Add(linalg.Scale(0.8, row), 0.5/math.Sqrt(float64(d)), mixing.RowRange(own, own+d).MulVec(row))
			}
			return linalg.Add(row, 4/math.Sqrt(float64(d)), centres.Row(c))
		})
	}
}

// factors returns d columns that a few hidden ones drive, through a curve if bend is not 0.
func factors(d, hidden int, bend float64) law {
	loadings := linalg.View(normals(d, hidden, 73).Rows, hidden)
	return func(n int, seed uint64) fit.Table {
		noise := linalg.View(normals(n, d, seed+1000).Rows, d)
		return mapRows(normals(n, hidden, seed), func(i int, z []float64) []float64 {
			row := loadings.MulVec(z)
			for j, v := range row {
				row[j] = v + bend*math.Sin(2*v) + 0.3*noise.At(i, j)
			}
			return row
		})
	}
}

// heavyTailed is Student's law with three degrees of freedom.
func heavyTailed(d int) law {
	return func(n int, seed uint64) fit.Table {
		return mapRows(normals(n, d+3, seed), func(_ int, row []float64) []float64 {
			return linalg.Scale(math.Sqrt(3/linalg.Dot(row[d:], row[d:])), row[:d])
		})
	}
}

// slowLog returns standard normal rows in time order, each of which keeps the given share of the last.
func slowLog(d int, memory float64) law {
	return func(n int, seed uint64) fit.Table {
		t := normals(n, d, seed)
		for i := d; i < len(t.Rows); i++ {
			t.Rows[i] = memory*t.Rows[i-d] + math.Sqrt(1-memory*memory)*t.Rows[i]
		}
		return t
	}
}

// repeated measures standard normal items several times running, with a small error.
func repeated(d, times int) law {
	return func(n int, seed uint64) fit.Table {
		items := linalg.View(normals(n, d, seed+1000).Rows, d)
		return mapRows(normals(n, d, seed), func(i int, row []float64) []float64 { return linalg.Add(items.Row(i/times), 0.01, row) })
	}
}

// sorted puts the rows of a law in the order of their first column.
func sorted(of law) law {
	return func(n int, seed uint64) fit.Table {
		t := of(n, seed)
		t.Rows = slices.Concat(slices.SortedFunc(slices.Chunk(t.Rows, t.Width), slices.Compare)...)
		return t
	}
}
