package rowset

import (
	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
)

// A Focus makes many sweeps of one set, with forms that change little between them. Where
// forms are many, few of them matter to any one row. So at its third sweep it groups the
// rows by their leading form, and from then on leaves out of a group the forms that had
// no share of it. Its LogSum is then a lower bound, and all but exact.
type Focus struct {
	*Set
	sweeps int
	groups []group // one for each form
}

type group struct {
	rows   *Set
	active []int
}

// Narrowed reports whether sweeps may be leaving out forms.
func (f *Focus) Narrowed() bool { return f.groups != nil }

// Sweep is Set.Sweep, without the squares.
func (f *Focus) Sweep(layout forms.Layout, coef linalg.Matrix) Sweep {
	const leastForms, leastGroup, mostRows, noShare = 8, 100, 1 << 20, 1e-4
	k, n := coef.Rows, f.Len()
	if f.sweeps++; len(f.groups) != k {
		f.groups = nil
	}
	fresh := f.sweeps == 3 && k >= leastForms && n >= leastGroup*k && n <= mostRows && f.Count() == n
	if fresh {
		f.groups = f.regroup(layout, coef)
	}
	if f.groups == nil {
		return f.Set.Sweep(layout, coef, false)
	}

	all, parts := Sweep{Sums: linalg.New(k, coef.Cols)}, make([]Sweep, k)
	// Groups go in batches, so that their sums take little memory.
	for lo, batch := 0, max(2, 1<<19/len(coef.Data)); lo < k; lo += batch {
		groups := f.groups[lo:min(k, lo+batch)]
		parallel.For(len(groups), func(i int) {
			own := linalg.New(len(groups[i].active), coef.Cols)
			for row, form := range groups[i].active {
				copy(own.Row(row), coef.Row(form))
			}
			if groups[i].rows.Len() > 0 {
				parts[i] = groups[i].rows.Sweep(layout, own, false)
			}
		})
		for i := range groups {
			kept := groups[i].active[:0]
			for row, form := range groups[i].active[:parts[i].Sums.Rows] {
				sums := parts[i].Sums.Row(row)
				if linalg.AddTo(all.Sums.Row(form), 1, sums); !fresh || sums[0] > noShare || form == lo+i {
					kept = append(kept, form)
				}
			}
			all.LogSum += parts[i].LogSum
			groups[i].active, parts[i] = kept, Sweep{}
		}
	}
	return all
}

// regroup gives each row to the form at the middle of its shares, which is the leading
// one if any leads, and makes every form active in every group.
func (s *Set) regroup(layout forms.Layout, coef linalg.Matrix) []group {
	k, leader := coef.Rows, make([]int, s.Len())
	s.blocks(s.schedule(layout, k), layout, k, func(_, lo, n int, b *forms.Block, _ []float64, _ *block.Arena) {
		b.Eval(coef)
		b.Softmax()
		half := linalg.Repeat(b.Sum, 1)
		kernel.Affine(half, half, nil, []float64{0.5}, nil)
		kernel.Choose(leader[lo:lo+n], b.Terms.ColRange(0, n), b.Sum)
	})
	places, groups := make([][]int, k), make([]group, k)
	for i, form := range leader {
		if places[form] == nil {
			places[form] = make([]int, 0, len(leader)/k)
		}
		places[form] = append(places[form], i)
	}
	for g := range groups {
		groups[g] = group{s.Pick(places[g], nil), make([]int, k)}
		for form := range k {
			groups[g].active[form] = form
		}
	}
	return groups
}
