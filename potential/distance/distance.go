// Package distance measures how far apart two samples are, and how far apart two
// samples of one law would be.
//
// [CompareTables] scales the columns, so that a wide one does not hide the rest, and says
// which differ most. [Compare] and [Energy] take the rows as points in their own units.
//
// Rows are held one after another in a plain []float64. The samples may differ in size.
// Memory grows with the number of rows and not with the number of pairs. Every processor
// is used, and no result depends on how many there are.
//
// # Noise floors
//
// Pool the rows of both samples, and deal them at random into two of the same sizes.
// Those two share one law, so all that a distance finds between them is noise. Its floor
// is the size of that noise over every possible deal, which has a closed form.
package distance

import (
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
	c, err := newComparison(a, b, width, TableOptions{o, ScaleNone})
	if err != nil {
		return Report{}, err
	}
	return c.report(), nil
}

// A comparison holds the rows that stand for two samples.
type comparison struct {
	sliced, paired pool
	scales         columnScales // nil if the rows keep their units
	directions     int
	lines          rng.Stream
	random         *rand.Rand
}

func newComparison(a, b []float64, width int, o TableOptions) (*comparison, error) {
	x, y := linalg.View(a, width), linalg.View(b, width)
	if err := check("first", x); err != nil {
		return nil, err
	}
	if err := check("second", y); err != nil {
		return nil, err
	}
	stream := rng.New(o.Seed)
	c := &comparison{directions: option(o.Directions, DefaultDirections, 1), lines: stream.Fork(0), random: stream.Rand()}
	slicedRows := option(o.SlicedRows, DefaultSlicedRows, 2)
	pairedRows := option(o.PairedRows, DefaultPairedRows, 2)
	if width == 1 {
		c.directions = 1
	}

	someX, someY := subsample(x, slicedRows, c.random), subsample(y, slicedRows, c.random)
	switch o.Scaling {
	case ScaleColumns:
		c.scales = newColumnScales(someX, someY)
	case ScaleNone:
	default:
		panic(fmt.Sprintf("distance: there is no Scaling %d", o.Scaling))
	}
	c.sliced = newPool(someX, someY, c.scales)
	c.paired = c.sliced
	if max(x.Rows, y.Rows) > min(slicedRows, pairedRows) {
		c.paired = newPool(subsample(x, pairedRows, c.random), subsample(y, pairedRows, c.random), c.scales)
	}
	return c, nil
}

func (c *comparison) report() Report {
	r := Report{Sliced: c.sliced.sliced(c.directions, c.lines), Directions: c.directions}
	p := c.paired
	bandwidth := p.medianDistance(c.random)
	paired := p.discrepancies(true, energyKernel, gaussianKernel(bandwidth))
	r.Energy, r.MMD, r.Bandwidth = paired[0].times(p.unit), paired[1], bandwidth*p.unit
	return r
}

// Energy returns the energy distance of [Report] alone, from every row and in their own
// units. It is NaN if Compare would return an error.
func Energy(a, b []float64, width int) float64 {
	x, y := linalg.View(a, width), linalg.View(b, width)
	if check("first", x) != nil || check("second", y) != nil {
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

func check(which string, x linalg.Matrix) error {
	if x.Rows < 2 {
		return fmt.Errorf("a comparison needs at least 2 rows, and the %s sample has %d", which, x.Rows)
	}
	for i, v := range x.Data {
		if !(math.Abs(v) <= largest) {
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
