// Package distance measures how far apart two samples are, and how far apart two
// samples of one law would be.
//
// [CompareTables] scales the columns, so that a wide one does not hide the rest, takes categories
// and gaps, and says which columns and pairs of them differ most. [Closeness] looks for copies
// of training rows. [Compare] and [Energy] take the rows as points in their own units.
//
// Rows are held one after another in a plain []float64. The samples may differ in size.
// Memory grows with the number of rows and not with the number of pairs. Every processor
// is used, and no result depends on how many there are.
//
// # Noise floors
//
// Pool the rows of both samples, and deal them at random into two of the same sizes.
// Those two share one law, so all that a distance finds between them is noise. Its floor
// is the size of that noise over every possible deal, which needs no shuffling.
package distance

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// The defaults of [Options].
const (
	DefaultDirections = 100
	DefaultSlicedRows = 250_000
	DefaultPairedRows = 10_000
)

// largest bounds the size of an entry, so that sums of squares stay finite.
const largest = 1e100

// Options adjust a comparison. The zero value is recommended.
type Options struct {
	Directions int // the number of directions of the sliced distance

	// A sample with more rows than these is represented by that many, drawn without replacement.
	SlicedRows int // for the sliced distance, whose time grows as the number of rows
	PairedRows int // for the energy distance and MMD, whose time grows as its square

	Seed uint64 // picks the directions and the rows
}

// An Estimate is a distance and its noise floor.
type Estimate struct {
	Value, Floor float64
	Rows         [2]int // how many rows of each sample were used
}

// A Report holds three distances between the laws of X and Y. X′ and Y′ are independent copies.
type Report struct {
	// Sliced is the Wasserstein distance of order 1 between the samples' projections on a
	// line, averaged over random lines. It is never negative, and its floor is its mean over the deals.
	Sliced     Estimate
	Directions int // the number of lines, of which one column has only one

	// Energy is the unbiased estimate of 2E‖X − Y‖ − E‖X − X′‖ − E‖Y − Y′‖. Its mean over the
	// deals is zero, so it may be negative, and its floor is its standard deviation over them.
	Energy Estimate

	// MMD is the unbiased estimate of the squared maximum mean discrepancy,
	// E k(X, X′) + E k(Y, Y′) − 2E k(X, Y) with k(x, y) = exp(−‖x − y‖²/(2·Bandwidth²)).
	// Its floor is of the same kind as that of Energy.
	MMD       Estimate
	Bandwidth float64 // the median distance between pooled rows that differ; 0 if none do
}

// Compare returns the distances between the samples a and b, whose rows have the given
// width, in their own units. Each needs two rows or more, and entries no larger than 1e100.
// For columns in different units, use [CompareTables].
func Compare(a, b []float64, width int, o Options) (Report, error) {
	x, y := linalg.View(a, width), linalg.View(b, width)
	if err := cmp.Or(check("first", x, false), check("second", y, false)); err != nil {
		return Report{}, err
	}
	return measure(x, y, o, ScaleNone), nil
}

// measure returns the distances between rows that have been checked, and have no gaps.
func measure(x, y linalg.Matrix, o Options, scaling Scaling) Report {
	stream := rng.New(o.Seed)
	random, directions := stream.Rand(), option(o.Directions, DefaultDirections, 1)
	slicedRows := option(o.SlicedRows, DefaultSlicedRows, 2)
	pairedRows := option(o.PairedRows, DefaultPairedRows, 2)
	if x.Cols == 1 {
		directions = 1
	}

	someX, someY := subsample(x, slicedRows, random), subsample(y, slicedRows, random)
	var scales columnScales
	if scaling == ScaleColumns {
		scales = newColumnScales(someX, someY)
	}
	sliced := newPool(someX, someY, scales)
	paired := sliced
	if max(x.Rows, y.Rows) > min(slicedRows, pairedRows) {
		paired = newPool(subsample(x, pairedRows, random), subsample(y, pairedRows, random), scales)
	}
	bandwidth := paired.medianDistance(random)
	estimates := paired.discrepancies(true, energyKernel, gaussianKernel(bandwidth))
	return Report{
		Sliced: sliced.sliced(directions, stream.Fork(0)), Directions: directions,
		Energy: estimates[0].times(paired.unit), MMD: estimates[1], Bandwidth: bandwidth * paired.unit,
	}
}

// Energy returns the energy distance of [Report] alone, from every row and in their own
// units. It is NaN if Compare would return an error.
func Energy(a, b []float64, width int) float64 {
	x, y := linalg.View(a, width), linalg.View(b, width)
	if check("first", x, false) != nil || check("second", y, false) != nil {
		return math.NaN()
	}
	p := newPool(x, y, nil)
	return p.discrepancies(false, energyKernel)[0].Value * p.unit
}

// Ratio returns the distance in noise floors, or 0 if there is no noise, as between constants.
func (e Estimate) Ratio() float64 {
	if e.Floor == 0 {
		return 0
	}
	return e.Value / e.Floor
}

func (e Estimate) times(c float64) Estimate { return Estimate{c * e.Value, c * e.Floor, e.Rows} }

func option(given, standard, least int) int {
	if given == 0 {
		return standard
	}
	if given < least {
		panic(fmt.Sprintf("distance: an option is %d, and must be 0 or at least %d", given, least))
	}
	return given
}

func check(which string, x linalg.Matrix, allowGaps bool) error {
	if x.Rows < 2 {
		return fmt.Errorf("a comparison needs at least 2 rows, and the %s sample has %d", which, x.Rows)
	}
	for i, v := range x.Data {
		if math.Abs(v) > largest || math.IsNaN(v) && !allowGaps {
			return fmt.Errorf("row %d, column %d of the %s sample is %g: entries must lie within ±%g, so remove the row or change the units",
				i/x.Cols+1, i%x.Cols+1, which, v, largest)
		}
	}
	return nil
}

// subsample returns at most n rows of x, with every subset equally likely.
func subsample(x linalg.Matrix, n int, random *rand.Rand) linalg.Matrix {
	if x.Rows <= n {
		return x
	}
	// Floyd's algorithm.
	chosen, taken := linalg.New(n, x.Cols), make([]bool, x.Rows)
	for k := range n {
		last := x.Rows - n + k
		i := int(random.Int64N(int64(last) + 1))
		if taken[i] {
			i = last
		}
		taken[i] = true
		copy(chosen.Row(k), x.Row(i))
	}
	return chosen
}
