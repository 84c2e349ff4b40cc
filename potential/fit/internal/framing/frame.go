// Package framing chooses the coordinates of a fit from its tables: it sets wild rows
// aside, centres and scales the columns, and drops the directions in which nothing varies
// or that principal components leave out.
package framing

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// Options say which frame is wanted. The zero value scales each column by its own spread.
type Options struct {
	Uniform bool // scale all columns by one number
	Raw     bool // neither centre nor scale
	PCA     int
	Names   []string
	Given   *potential.Frame // used as it stands, if set
}

func (o Options) name(column int) string {
	if column < len(o.Names) {
		return fmt.Sprintf("%q", o.Names[column])
	}
	return fmt.Sprint(column + 1)
}

// list names some columns, as in "columns 1, 2, 3".
func (o Options) list(columns []int) string {
	const most = 8
	var names []string
	for _, j := range columns[:min(len(columns), most)] {
		names = append(names, o.name(j))
	}
	if len(columns) > most {
		names = append(names, fmt.Sprintf("and %d more", len(columns)-most))
	}
	if len(columns) == 1 {
		return "column " + names[0]
	}
	return "columns " + strings.Join(names, ", ")
}

// A Choice is a frame, with the mean row of each table and notes for the user.
type Choice struct {
	potential.Frame
	Means [][]float64
	Notes []potential.Note
}

// The kinds of note that a choice can have.
const (
	ConstantColumns     potential.NoteKind = "constant-columns"
	LinearRelation      potential.NoteKind = "linear-relation"
	PrincipalComponents potential.NoteKind = "principal-components"
)

// ErrOneRow reports a table in which nothing varies.
var ErrOneRow = errors.New("every row is the same, and a fit needs at least two different rows")

// leastResidual is the variance given to a direction in which the rows do not vary at all.
const leastResidual = 1e-6

// Choose returns the frame for a target, for a target and then a source, or for the snapshots of a
// course. It is centred on the last of them, and scaled by the spread within the tables, not between them.
func Choose(tables []Survey, o Options) (Choice, error) {
	d := tables[0].Rows.Table.Cols
	var c Choice
	variances := make([]float64, d)
	for _, t := range tables {
		mean, variance := t.moments()
		c.Means = append(c.Means, mean)
		linalg.AddTo(variances, 1/float64(len(tables)), variance)
	}
	if o.Given != nil {
		c.Frame = *o.Given
		return c, nil
	}
	constants, err := constantColumns(tables, o)
	if err != nil {
		return c, err
	}
	c.Center, c.Scale = c.Means[len(tables)-1], make([]float64, d)
	common := math.Sqrt(kernel.Sum(variances) / float64(d-len(constants)))
	for j, v := range variances {
		switch c.Scale[j] = math.Sqrt(v); {
		case v < 1e-280 && !tables[0].constant(j):
			return c, fmt.Errorf("%s varies by less than 1e-140, too little to compute with; rescale it", o.list([]int{j}))
		case o.Raw:
			c.Scale[j] = 1
		case o.Uniform && common > 0:
			c.Scale[j] = common
		case v == 0: // the step between the tables, or else such that doubling a small constant breaks it
			c.Scale[j] = cmp.Or(math.Abs(c.Means[0][j]-c.Center[j]), min(1, math.Abs(c.Center[j])), 1)
		}
	}

	if o.PCA > 0 {
		err = c.keepPrincipal(tables, o)
	} else {
		c.dropDependent(tables, variances, constants, o)
	}
	if o.Raw {
		// The origin stays, apart from the offset that puts the data on the basis.
		within := make([]float64, d)
		if copy(within, c.Center); c.Basis.Rows > 0 {
			within = c.Basis.T().MulVec(c.Basis.MulVec(c.Center))
		}
		c.Center = linalg.Add(c.Center, -1, within)
	}
	return c, err
}

// moments returns the mean and the variance of each column. They are summed about a
// first estimate of the mean, so that a large offset costs no digits.
func (s Survey) moments() (mean, variances []float64) {
	mean = linalg.Add(s.low, 0.5, linalg.Add(s.high, -1, s.low))
	for _, rows := range []*rowset.Set{s.Rows.AtMost(256, 0), s.Rows} {
		shift, spread := rows.Through(block.Projection{Center: mean}).Moments(forms.Diagonal).Spread()
		mean, variances = linalg.Add(mean, 1, shift), spread.Data
	}
	return mean, variances
}

// constantColumns returns the columns that have one value throughout all the tables.
func constantColumns(tables []Survey, o Options) (constants []int, err error) {
	target, last := tables[0], tables[len(tables)-1]
	varies := false
	for j := range target.low {
		switch {
		case target.constant(j) != last.constant(j) && o.PCA == 0:
			where := map[bool]string{true: "target but not in the source", false: "source but not in the target"}[target.constant(j)]
			return nil, fmt.Errorf("%s is constant in the %s, so no bridge joins them; leave it out", o.list([]int{j}), where)
		case target.constant(j) && last.constant(j) && target.low[j] == last.low[j]:
			constants = append(constants, j)
		}
		varies = varies || !target.constant(j)
	}
	if !varies {
		return nil, ErrOneRow
	}
	return constants, nil
}

// Projection returns the map from rows to the coordinates of a frame.
func Projection(f potential.Frame) block.Projection { return block.Inverse(f.Center, f.Scale, f.Basis) }

// Projection returns the map from rows to the chosen coordinates.
func (c *Choice) Projection() block.Projection { return Projection(c.Frame) }
