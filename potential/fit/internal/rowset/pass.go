package rowset

import (
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
)

// A schedule cuts a pass into slabs of whole blocks. It depends only on the sizes of the problem.
type schedule struct{ width, slab, slabs int }

// schedule plans a pass for k forms. A slab must repay waking a processor and adding up its own sums.
func (s *Set) schedule(layout forms.Layout, k int) schedule {
	const leastWork, mostSlabs, mostSums = 1 << 21, 32, 1 << 19
	width, size := min(layout.Width(k), maxWidth), float64(layout.Size())
	if k > 1024 {
		width = 32
	} else if size > 100 { // the features are read twice, so keep them in the nearest cache but one
		width = 64
	}
	work := float64(s.Len()) * (float64(k)*(2*size+25) + 10*size + 100)
	if s.Levels != nil {
		work += float64(s.Len()) * float64(len(s.Levels.listed)) / float64(len(s.Levels.ends)) * float64(8*k+100)
	}
	slabs := min(work/leastWork, mostSlabs, max(2, mostSums/(float64(k)*size)))
	blocks, even := (s.Len()+width-1)/width, max(1, int(slabs)&^1)
	slab := max(1, (blocks+even-1)/even) * width
	return schedule{width, slab, (s.Len() + slab - 1) / slab}
}

// blocks calls visit for each block of points, which it loads into memory for k forms.
// The blocks of one slab come in order, on one goroutine.
func (s *Set) blocks(plan schedule, layout forms.Layout, k int, visit func(slab, lo, n int, b *forms.Block, weights []float64, arena *block.Arena)) {
	parallel.Ranges(s.Len(), plan.slab, func(first, last int) {
		arena := block.Borrow()
		defer arena.Return()
		var b forms.Block
		for lo := first; lo < last; lo += plan.width {
			n := min(plan.width, last-lo)
			if b.Points.Cols != kernel.Pad(n) {
				arena.Rewind(block.Mark{})
				b = forms.Block{}
				b.Init(layout, k, kernel.Pad(n), arena)
			}
			mark := arena.Mark()
			visit(first/plan.slab, lo, n, &b, s.load(b.Points, lo, lo+n, arena), arena)
			arena.Rewind(mark)
		}
	})
}

// total adds up one vector for each slab, and multiplies by Unit.
func (s *Set) total(parts linalg.Matrix) []float64 {
	sum := make([]float64, parts.Cols)
	for i := range parts.Rows {
		linalg.AddTo(sum, s.Unit, parts.Row(i))
	}
	return sum
}

// A Sweep is what a pass learns about the softmax of some forms. All its sums are weighted.
type Sweep struct {
	LogSum  float64       // the sum over the points of log Σₖ e^formₖ
	Sums    linalg.Matrix // row k: the sums of the features, each point counted by form k's share of it
	Squares []float64     // entry k, if asked for: the sum of the squares of form k's shares
}

// Sweep makes one pass with the forms whose coefficients are the rows of coef.
func (s *Set) Sweep(layout forms.Layout, coef linalg.Matrix, withSquares bool) Sweep {
	t := s.newTable(layout, coef)
	k, size, counts := coef.Rows, coef.Rows*t.coef.Cols, len(t.levels.Data)
	plan, scratch := s.schedule(layout, k), block.Borrow()
	defer scratch.Return()
	parts := scratch.Matrix(plan.slabs, (size+k+1+counts+15)&^15) // slabs share no cache line
	clear(parts.Data)
	s.blocks(plan, layout, k, func(slab, lo, n int, b *forms.Block, weights []float64, arena *block.Arena) {
		part := parts.Row(slab)
		s.softmax(b, t, lo, n, arena)
		part[size+k] += kernel.Dot(b.LogSum(), weights)
		if withSquares {
			addSquares(part[size:size+k], b, weights, arena)
		}
		if sums := linalg.View(part[:size], t.coef.Cols); counts == 0 {
			b.AddShares(sums, weights)
		} else {
			b.Weigh(weights)
			b.AddSums(sums)
			s.addCounts(linalg.View(part[size+k+1:][:counts], k), b, lo, n, arena)
		}
	})
	sum := s.total(parts)
	sweep := Sweep{sum[size+k], linalg.View(sum[:size], t.coef.Cols), sum[size : size+k]}
	if counts > 0 {
		both := linalg.New(k, coef.Cols)
		kernel.Affine(both.ColRange(0, t.coef.Cols), sweep.Sums, nil, nil, nil)
		listed := linalg.View(sum[size+k+1:][:counts], k).T()
		for form := range k {
			s.Levels.complete(both.Row(form)[t.coef.Cols:], listed.Row(form), both.At(form, 0))
		}
		sweep.Sums = both
	}
	return sweep
}

func addSquares(dst []float64, b *forms.Block, weights []float64, arena *block.Arena) {
	factors, squares := arena.Floats(len(weights)), arena.Matrix(b.Terms.Rows, b.Terms.Cols)
	kernel.Divide(factors, weights, b.Sum)
	kernel.Divide(factors, factors, b.Sum)
	kernel.Hadamard(squares, b.Terms, b.Terms)
	kernel.AddDots(linalg.Repeat(dst, 1), linalg.Repeat(factors, 1), squares)
}

// LogSums returns log Σₖ e^formₖ at each place of a set that omits no row.
func (s *Set) LogSums(layout forms.Layout, coef linalg.Matrix) []float64 {
	values, t := make([]float64, s.Len()), s.newTable(layout, coef)
	s.blocks(s.schedule(layout, coef.Rows), layout, coef.Rows, func(_, lo, n int, b *forms.Block, _ []float64, arena *block.Arena) {
		s.softmax(b, t, lo, n, arena)
		copy(values[lo:lo+n], b.LogSum())
	})
	return values
}

// A Membership lists ascending places of a set, and a form's share of each.
type Membership struct {
	Places []int
	Shares []float64
}

// Members returns, for each form, the places of which it has at least a hundredth.
// The set must omit no row.
func (s *Set) Members(layout forms.Layout, coef linalg.Matrix) []Membership {
	k, plan, t := coef.Rows, s.schedule(layout, coef.Rows), s.newTable(layout, coef)
	parts := make([]Membership, k*plan.slabs)
	s.blocks(plan, layout, k, func(slab, lo, n int, b *forms.Block, _ []float64, arena *block.Arena) {
		s.softmax(b, t, lo, n, arena)
		b.Weigh(ones[:len(b.Sum)])
		places, shares := arena.Ints(n), arena.Floats(n)
		for i := range k {
			found := 0
			for j, share := range b.Terms.Row(i)[:n] {
				if places[found], shares[found] = lo+j, share; share > 0.01 { // compiles to no branch
					found++
				}
			}
			m := &parts[slab*k+i]
			if m.Places == nil && found > 0 {
				room := (found + 4) * (plan.slab/plan.width + 1)
				m.Places, m.Shares = make([]int, 0, room), make([]float64, 0, room)
			}
			m.Places, m.Shares = append(m.Places, places[:found]...), append(m.Shares, shares[:found]...)
		}
	})
	members := make([]Membership, k)
	for i := range members {
		places, shares := make([][]int, plan.slabs), make([][]float64, plan.slabs)
		for slab := range plan.slabs {
			places[slab], shares[slab] = parts[slab*k+i].Places, parts[slab*k+i].Shares
		}
		members[i] = Membership{slices.Concat(places...), slices.Concat(shares...)}
	}
	return members
}

// Of returns the members as a set of their own.
func (m Membership) Of(s *Set) *Set { return s.Pick(slices.Clone(m.Places), slices.Clone(m.Shares)) }

// Union returns the places of either membership, with their shares added.
func (m Membership) Union(other Membership) (u Membership) {
	for i, j := 0, 0; i < len(m.Places) || j < len(other.Places); {
		fromM := j == len(other.Places) || i < len(m.Places) && m.Places[i] <= other.Places[j]
		place, share := 0, 0.0
		if fromM {
			place, share, i = m.Places[i], m.Shares[i], i+1
		}
		if j < len(other.Places) && (!fromM || other.Places[j] == place) {
			place, share, j = other.Places[j], share+other.Shares[j], j+1
		}
		u.Places, u.Shares = append(u.Places, place), append(u.Shares, share)
	}
	return u
}

// Moments returns the weighted sums of 1, y and yyᵀ, or of the diagonal of yyᵀ.
func (s *Set) Moments(kind forms.Kind) forms.Sums {
	d := s.Dim()
	layout := forms.Layout{Dim: d, Kind: kind}
	if kind == forms.Diagonal {
		return layout.UnpackSums(s.Sweep(layout, linalg.New(1, layout.Size()), false).Sums.Data)
	}
	// With one form, a product of the block with itself beats forming each yᵢyⱼ.
	layout.Kind = forms.Linear
	plan := s.schedule(layout, 1+d)
	parts := linalg.New(plan.slabs, (1+d)*(1+d))
	s.blocks(plan, layout, d, func(slab, _, _ int, b *forms.Block, weights []float64, _ *block.Arena) {
		part := linalg.View(parts.Row(slab), 1+d)
		part.Data[0] += kernel.Sum(weights)
		kernel.Hadamard(b.Terms, b.Points, linalg.Repeat(weights, d))
		b.AddSums(part.RowRange(1, 1+d))
	})
	sum := linalg.View(s.total(parts), 1+d)
	second := linalg.Dense(sum.RowRange(1, 1+d).ColRange(1, 1+d))
	return forms.Sums{Mass: sum.Data[0], First: sum.RowRange(1, 1+d).ColRange(0, 1).Clone().Data, Second: second.Add(1, second.T()).Scale(0.5)}
}

// TimesSecondMoment returns q times the weighted sum of yyᵀ, without forming that sum.
func (s *Set) TimesSecondMoment(q linalg.Matrix) linalg.Matrix {
	layout := forms.Layout{Dim: s.Dim(), Kind: forms.Linear}
	plan := s.schedule(layout, q.Rows)
	parts := linalg.New(plan.slabs, q.Rows*q.Cols)
	s.blocks(plan, layout, q.Rows, func(slab, _, _ int, b *forms.Block, weights []float64, _ *block.Arena) {
		linalg.Mul(b.Terms, q, b.Points)
		kernel.Hadamard(b.Terms, b.Terms, linalg.Repeat(weights, q.Rows))
		kernel.AddDots(linalg.View(parts.Row(slab), q.Cols), b.Terms, b.Points)
	})
	return linalg.View(s.total(parts), q.Cols)
}
