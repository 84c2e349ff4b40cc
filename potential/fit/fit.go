// Package fit learns a Schrödinger bridge from one table of samples, or from two.
//
// [Learn] needs no tuning. It chooses a frame, grows a Gaussian mixture on the target by
// splitting and merging components, picks its size and shape by cross-validation, turns it
// into a potential, and minimises the objective on all rows by preconditioned L-BFGS.
// The result does not depend on the number of threads.
package fit

import (
	"cmp"
	"context"
	"slices"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/framing"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
)

// Learn fits a model whose end points have the law of the target.
func Learn(ctx context.Context, target Table, options Options) (*Result, error) {
	if err := options.validate(&target); err != nil {
		return nil, err
	}
	learn := learnPlain
	if options.FindsKinds() && options.From == nil {
		learn = learnKinds
	}
	result, err := learn(ctx, &target, options)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	result.Model.Columns = target.Columns
	return result, nil
}

// learnPlain fits a bridge in the scaled columns themselves.
func learnPlain(ctx context.Context, target *Table, o Options) (*Result, error) {
	t, err := newTask(ctx, target, o, nil)
	if err != nil {
		return nil, err
	}
	found := t.search()
	var result *Result
	if t.via != nil {
		result, err = t.finishVia(found.clustering)
	} else if result, err = t.finish(t.rule, found); err == nil {
		result = t.enlarge(result, found.clustering)
	}
	if err != nil {
		return nil, err
	}
	result.Wild, result.WildSource = t.target.wild, t.source.wild
	result.Notes = slices.Concat(t.frame.Notes, found.notes, result.Notes)
	if t.start == potential.SampledStart && o.FindsKinds() {
		err = t.keepEndKinds(result, target)
	}
	return result, err
}

// WildRows returns the rows of a table that a fit would leave out, as too far from the others.
func WildRows(t Table) ([]int, error) {
	survey, err := t.survey()
	return survey.Rows.Omit, err
}

func (t *Table) survey() (framing.Survey, error) {
	return framing.Take(rowset.New(linalg.View(t.Rows, t.Width), t.Weights))
}
