package potential

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
)

// A Detector is a second, coarse view of the fitted rows, which a tail probability combines with
// the density. The density sees a broken pattern among the columns, but its maps and its narrow
// components can lose sight of how far a row is from all others. This view sees only that: it is
// a mixture of equal round Gaussians in the standardised columns. Its fields must not change once it is in use.
type Detector struct {
	// A row is standardised as (row − Center)/Scale. A column whose Scale is 0 takes no part.
	Center, Scale []float64

	Prototypes [][]float64 // the means, with an entry for each column that takes part; each stands for three rows or more
	Shares     []float64   // their weights
	Variance   float64

	Closenesses Quantiles   // of held-out rows
	Ranks       []Quantiles // of the same rows, with no gaps and then with ever more

	once  sync.Once
	used  []int         // the columns that take part
	forms linalg.Matrix // see tabulate
}

// Validate returns an error unless the fields describe a detector for rows of the given width.
func (d *Detector) Validate(width int) error {
	used := len(slices.DeleteFunc(slices.Clone(d.Scale), func(s float64) bool { return s == 0 }))
	unfit := func(p []float64) bool { return len(p) != used || !(math.Sqrt(linalg.Dot(p, p)) < mostStandardised) }
	switch {
	case len(d.Center) != width || len(d.Scale) != width || !linalg.Finite(d.Center...) || !linalg.Finite(d.Scale...) || slices.Min(d.Scale) < 0:
		return fmt.Errorf("it needs a finite centre, and a scale that is not negative, for each of %d columns", width)
	case len(d.Shares) != len(d.Prototypes) || slices.ContainsFunc(d.Prototypes, unfit) || slices.ContainsFunc(d.Shares, func(s float64) bool { return !(s > 0 && s <= 1) }):
		return fmt.Errorf("each prototype needs a share, and an entry for each of the %d columns that have a scale", used)
	case len(d.Prototypes) > 0 && !(d.Variance > 1e-100 && d.Variance < 1e100):
		return fmt.Errorf("the variance is %g; it must be positive and finite", d.Variance)
	case len(d.Ranks) == 0:
		return errors.New("it has no ranks")
	}
	for i := range d.Ranks {
		if q := &d.Ranks[i]; q.Validate() != nil || i == 0 && q.Gaps != 0 || i > 0 && q.Gaps <= d.Ranks[i-1].Gaps {
			return fmt.Errorf("entry %d of the ranks must be quantiles, whose gaps ascend from 0", i+1)
		}
	}
	if len(d.Prototypes) == 0 {
		return nil
	}
	return d.Closenesses.Validate()
}

// mostStandardised is where a standardised cell is cut off, so that its square stays in range.
const mostStandardised = 1e50

// tabulate writes the logarithm of each Gaussian as a linear form. Its features are a factor f,
// f times each standardised cell, and f for each gap; f makes up for the share of gaps.
func (d *Detector) tabulate() {
	for j, s := range d.Scale {
		if s != 0 {
			d.used = append(d.used, j)
		}
	}
	n := len(d.used)
	d.forms = linalg.New(len(d.Prototypes), 2+2*n)
	for k, p := range d.Prototypes {
		row := d.forms.Row(k)
		row[0], row[1] = math.Log(d.Shares[k]), -linalg.Dot(p, p)/(2*d.Variance)
		for i, v := range p {
			row[2+i], row[2+n+i] = v/d.Variance, v*v/(2*d.Variance)
		}
	}
}

// Closeness sets dst[i] to minus the distance of row i from the prototypes, by a soft minimum.
// It is NaN for a row that has none of the columns that take part.
func (d *Detector) Closeness(dst, rows []float64) {
	table := linalg.View(rows, len(d.Center))
	checkLength(len(dst), table.Rows)
	parallel.Ranges(table.Rows, 128, func(lo, hi int) {
		arena := block.Borrow()
		defer arena.Return()
		copy(dst[lo:hi], d.closeness(table.RowRange(lo, hi), arena))
	})
}

func (d *Detector) closeness(rows linalg.Matrix, arena *block.Arena) []float64 {
	d.once.Do(d.tabulate)
	n, squares := len(d.used), arena.Floats(rows.Rows)
	features, gaps := linalg.View(arena.Zeros(rows.Rows*(1+2*n)), 1+2*n), false
	for i := range rows.Rows {
		row, own, seen, sum := rows.Row(i), features.Row(i), 0, 0.0
		for at, j := range d.used {
			if z := (row[j] - d.Center[j]) / d.Scale[j]; math.Abs(z) <= mostStandardised {
				own[1+at], sum, seen = z, sum+z*z, seen+1
			} else if own[1+n+at] = 1; !math.IsNaN(z) {
				sum, seen = sum+mostStandardised*mostStandardised, seen+1
			}
		}
		own[0], squares[i] = 1, sum*float64(n)/float64(seen)
		if seen < n && seen > 0 {
			gaps = true
			for at := range own {
				own[at] *= float64(n) / float64(seen)
			}
		}
	}
	if len(d.Prototypes) == 0 {
		return squares // all NaN, if no column takes part
	}
	if !gaps {
		features = features.ColRange(0, 1+n)
	}
	var at forms.Block
	at.Init(forms.Layout{Dim: features.Cols, Kind: forms.Linear}, d.forms.Rows, kernel.Pad(rows.Rows), arena)
	new(block.Projection).Load(at.Points, features, nil, arena)
	at.Eval(d.forms.ColRange(0, 1+features.Cols))
	at.Softmax()
	for i, logSum := range at.LogSum()[:rows.Rows] {
		squares[i] = -math.Sqrt(max(0, squares[i]-2*d.Variance*logSum))
	}
	return squares
}

// Rank combines the two views of a row into the statistic that the detector's Ranks describe:
// the sum of the logarithms of their tail probabilities, as in Fisher's method.
func (r *Record) Rank(typicality, closeness float64) float64 {
	const unseen = -1 // the mean logarithm of a tail probability
	if math.IsNaN(closeness) || len(r.Detector.Prototypes) == 0 {
		return r.HeldOut.logTail(typicality) + unseen
	}
	return r.HeldOut.logTail(typicality) + r.Detector.Closenesses.logTail(closeness)
}

// tail returns the tail probability of a rank. Its logarithm is linear in the number of gaps,
// between those that have quantiles.
func (d *Detector) tail(rank float64, gaps int) float64 {
	fewer := &d.Ranks[0]
	for i := 1; i < len(d.Ranks) && fewer.Gaps < gaps; i++ {
		if more := &d.Ranks[i]; more.Gaps > gaps {
			along := float64(gaps-fewer.Gaps) / float64(more.Gaps-fewer.Gaps)
			return math.Exp((1-along)*fewer.logTail(rank) + along*more.logTail(rank))
		}
		fewer = &d.Ranks[i]
	}
	return fewer.Tail(rank)
}

// setTails turns the typicality that each score holds in its Tail into that tail probability.
func (m *Model) setTails(j *job, arena *block.Arena) {
	if !m.HasTail() {
		for i := range j.scores {
			j.scores[i].Tail = math.NaN()
		}
		return
	}
	rows, d := m.rows(j.ends), m.Fit.Detector
	var closeness []float64
	if d != nil {
		closeness = d.closeness(rows, arena)
	}
	for i := range j.scores {
		tail, gaps := &j.scores[i].Tail, 0
		for _, cell := range rows.Row(i) {
			if math.IsNaN(cell) {
				gaps++
			}
		}
		switch {
		case gaps == m.width: // such a row is as usual as any
			*tail = 1
		case d == nil:
			*tail = m.Fit.HeldOut.Tail(*tail)
		default:
			*tail = d.tail(m.Fit.Rank(*tail, closeness[i]), gaps)
		}
	}
}
