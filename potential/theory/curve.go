package theory

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/rng"
)

// Folds is the number of parts into which [StudyTable] deals a table.
const Folds = 5

// FlattestSlope is the slope that is assumed for a curve that has hardly begun to level off.
const FlattestSlope = -0.25

const (
	minRows  = 100 // of a table, which then has three sizes
	minSize  = 20
	maxSizes = 6
)

// A Curve says how the held-out loss of a table's fit falls with the number of rows.
// Losses are minus the mean log-density, in nats a row and in the data's units.
type Curve struct {
	Rows int   // that were used
	Wild []int // rows that were left out, as a fit leaves them out

	// Every size is scored on the same rows. So Error is the standard error of a loss
	// against the others, and LevelError that which they all share.
	Sizes       []int
	Loss, Error []float64
	LevelError  float64
	Fragile     bool // five rows make 90% of the variance of the last loss, so no figure can be trusted

	Optimism   []float64 // how much lower the loss of a row is when it is among those fitted
	Components []float64 // their mean number

	Slope float64 // the loss that more rows can remove falls as n^Slope, from −1 to FlattestSlope
	Fall  float64 // −d Loss/d log n at n = Rows
}

// Gain returns the predicted fall in the held-out loss, in nats a row, from a fit to the
// whole table to one to factor times as many rows.
func (c *Curve) Gain(factor float64) float64 {
	return c.Fall * math.Expm1(c.Slope*math.Log(factor)) / c.Slope
}

// StudyTable fits nested parts of a table with the given options, and scores each fit on
// the fold that was held out from it. That is about eight times the work of one fit. The
// rows must be independent, so the table may have no weights, and there is no source table.
// The fits are plain, so it may have no gaps or levels either.
func StudyTable(ctx context.Context, table fit.Table, options fit.Options, progress Progress) (*Curve, error) {
	if table.Weights != nil || options.From != nil {
		return nil, errors.New("a study takes one table, without weights")
	}
	if table.Levels != nil {
		return nil, errors.New("a study takes columns of numbers, and no categories")
	}
	if n := linalg.View(table.Rows, table.Width).Rows; n < minRows {
		return nil, fmt.Errorf("a study needs at least %d rows, and the table has %d", minRows, n)
	}
	inliers, wild, err := withoutWild(table.Rows, table.Width)
	if err != nil {
		return nil, err
	}
	c := &Curve{Rows: inliers.Rows, Wild: wild}
	for n := c.Rows - (c.Rows+Folds-1)/Folds; len(c.Sizes) < maxSizes && (n >= max(minSize, options.PCA+2, 2*options.Components) || len(c.Sizes) < 3); n /= 2 {
		c.Sizes = slices.Insert(c.Sizes, 0, n)
	}

	// The shuffled rows stand in a ring. A fit takes those that follow its fold.
	order := rng.New(options.Seed).Rand().Perm(c.Rows)
	ring := func(from, n int) []float64 {
		rows := make([]float64, 0, n*inliers.Cols)
		for i := range n {
			rows = append(rows, inliers.Row(order[(from+i)%c.Rows])...)
		}
		return rows
	}
	trials := make([]trial, len(c.Sizes)*Folds)
	options.Progress = nil
	err = runTrials(ctx, len(trials), progress, func(i int) error {
		size, fold := i%len(c.Sizes), i/len(c.Sizes)
		t, lo, hi := &trials[size*Folds+fold], c.foldStart(fold), c.foldStart(fold+1)
		rows := ring(hi, c.Sizes[size])
		model, err := learn(ctx, rows, inliers.Cols, options)
		if err != nil {
			return err
		}
		t.components = len(model.Bridge().Mixture())
		if t.fitted, err = logDensities(model, rows); err == nil {
			t.held, err = logDensities(model, ring(lo, hi-lo))
		}
		if err != nil { // the number of a row in the ring would mislead
			return fmt.Errorf("a fit to %d rows cannot score all the others: some are too far out", c.Sizes[size])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.summarise(trials)
	c.extrapolate()
	return c, nil
}

// A trial holds the scores that one fit gives to its own rows and to its fold.
type trial struct {
	fitted, held []float64
	components   int
}

func (c *Curve) foldStart(fold int) int { return int(int64(c.Rows) * int64(fold) / Folds) }

// summarise takes the trials of each size, fold after fold.
func (c *Curve) summarise(trials []trial) {
	losses := linalg.New(len(c.Sizes), Folds)
	for size, n := range c.Sizes {
		folds := trials[size*Folds:][:Folds]
		var held []float64 // in the order of the ring
		for fold, t := range folds {
			held = append(held, t.held...)
			losses.Row(size)[fold], _ = meanOf(linalg.Scale(-1, t.held))
		}
		// A row is compared with itself, so the scatter between rows cancels.
		optimism, components := 0.0, 0.0
		for fold, t := range folds {
			components += float64(t.components)
			for i, score := range t.fitted {
				optimism += score - held[(c.foldStart(fold+1)+i)%c.Rows]
			}
		}
		score, levelError := meanOf(held)
		c.Loss, c.LevelError, c.Fragile = append(c.Loss, -score), levelError, restsOnFew(held, score)
		c.Optimism, c.Components = append(c.Optimism, optimism/Folds/float64(n)), append(c.Components, components/Folds)
	}
	// How hard a fold is shows best at the largest sizes, whose fits vary least.
	foldEffect := linalg.Scale(0.5, linalg.Add(losses.Row(losses.Rows-1), 1, losses.Row(losses.Rows-2)))
	for size := range c.Sizes {
		_, standardError := meanOf(linalg.Add(losses.Row(size), -1, foldEffect))
		if size >= losses.Rows-2 { // these have been compared with their own mean
			standardError *= math.Sqrt2
		}
		c.Error = append(c.Error, standardError)
	}
}

// restsOnFew reports whether five of the scores make 90% of their variance.
func restsOnFew(scores []float64, mean float64) bool {
	squares := mapped(scores, func(s float64) float64 { return square(s - mean) })
	slices.Sort(squares)
	return kernel.Sum(squares[len(squares)-5:]) > 0.9*kernel.Sum(squares)
}

// extrapolate sets Slope and Fall from the largest sizes.
//
// For a fit that chooses its own size, as for one that does not, the loss falls against
// log n at about half the optimism. That is measured precisely, so it gives the slope. But it
// misses what a fit gains by finding structure that it had overlooked. The falls over the
// last one and two doublings have that, with more noise, and make up a third of Fall.
func (c *Curve) extrapolate() {
	last := len(c.Sizes) - 1
	if c.Slope = FlattestSlope; c.Optimism[last] > 0 && c.Optimism[last-1] > 0 {
		c.Slope = min(max(math.Log2(c.Optimism[last]/c.Optimism[last-1]), -1), FlattestSlope)
	}
	measured := func(doublings int) float64 {
		return max(0, c.Loss[last-doublings]-c.Loss[last]) * -c.Slope / (math.Exp2(-c.Slope*float64(doublings)) - 1)
	}
	fall := max(0, c.Optimism[last])/3 + (measured(1)+measured(2))/6
	c.Fall = fall * math.Pow(float64(c.Rows)/float64(c.Sizes[last]), c.Slope)
}
