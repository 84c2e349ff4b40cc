// Package fit learns a Schrödinger bridge from one table of samples, or from two.
//
// [Learn] needs no tuning. It chooses a frame, grows a Gaussian mixture on the target by
// splitting and merging components, picks its size and shape on held-out rows, turns it
// into a potential, and minimises the objective on all rows by preconditioned L-BFGS.
// The result does not depend on the number of threads.
package fit

import (
	"context"
	"fmt"
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/framing"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// A fitter holds what the stages of one fit share.
type fitter struct {
	Options
	ctx    context.Context
	stream rng.Stream
	result Result

	framing        framing.Options
	frame          framing.Choice
	target, source side            // source is empty for a normal start
	scales         *cluster.Scales // of the target's coordinates
	firmness       float64         // the factor on the strength of the prior, in every problem
}

// A side is one table. Its sets give coordinates about its own mean, so that no offset,
// and no shift between two tables, reaches the arithmetic.
type side struct {
	survey framing.Survey
	mean   []float64   // in the frame's coordinates
	all    *rowset.Set // every row that is not wild
	sample *rowset.Set // distinct rows to search on: all of them, unless the table is large
	raw    *rowset.Set // the rows of sample, place for place, in the caller's table
}

// sampleRows bounds the rows that are searched on. A mode too rare to show among them
// is worth less than 1e-4 nats a row for each nat that it would gain.
const sampleRows = 1 << 17

// Learn fits a model whose end points have the law of the target.
func Learn(ctx context.Context, target Table, options Options) (*Result, error) {
	f := &fitter{Options: options, ctx: ctx, stream: rng.New(options.Seed), firmness: 1}
	if err := f.validate(target); err != nil {
		return nil, err
	}
	if err := f.prepare(target); err != nil {
		return nil, err
	}
	finish := f.finish
	if f.Via != nil {
		through, err := f.newVia()
		if err != nil {
			return nil, err
		}
		finish = through.finish
	}
	found, err := f.search()
	if err == nil {
		err = finish(found)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	f.result.Model.Columns = target.Columns
	return &f.result, nil
}

// prepare chooses the frame, and views the tables through it.
func (f *fitter) prepare(target Table) error {
	tables, sides := []Table{target}, []*side{&f.target}
	if f.From != nil {
		tables, sides = append(tables, *f.From), append(sides, &f.source)
	}
	var surveys []framing.Survey
	for i, t := range tables {
		survey, err := framing.Take(rowset.New(linalg.View(t.Rows, t.Width), t.Weights))
		if err != nil {
			return fmt.Errorf("the %s: %w", [...]string{"target", "source"}[i], err)
		}
		surveys = append(surveys, survey)
	}
	var err error
	f.framing = framing.Options{Uniform: f.Scaling == ScaleUniform, Raw: f.Scaling == ScaleNone, PCA: f.PCA, Names: target.Columns}
	if f.frame, err = framing.Choose(surveys, f.framing); err != nil {
		return err
	}
	none := new(rowset.Set)
	f.source = side{survey: framing.Survey{Rows: none}, all: none, sample: none, raw: none}
	for i, s := range sides {
		*s = f.newSide(surveys[i], f.frame.Means[i])
	}
	f.result.Notes, f.result.Wild, f.result.WildSource = f.frame.Notes, f.target.survey.Rows.Omit, f.source.survey.Rows.Omit
	f.scales = cluster.Measure(f.target.sample)
	return f.validateInFrame()
}

func (f *fitter) newSide(survey framing.Survey, meanRow []float64) side {
	projection := f.frame.Projection()
	projection.Center = meanRow
	s := side{survey: survey, mean: f.frame.Encode(meanRow), all: survey.Rows.Through(projection)}
	limit := sampleRows
	if f.frame.Basis.Rows > 0 {
		limit = min(limit, max(4096, 1<<20/f.frame.Dim()))
	}
	s.raw = s.all.AtMost(limit, f.phase(0)).Distinct()
	switch s.sample = s.raw; {
	case f.frame.Basis.Rows > 0: // project once, not at every pass
		s.sample = rowset.New(s.raw.Points(), s.raw.Weights)
	case s.raw.Len() == s.all.Len(): // the rows are all there, and load faster in order
		s.sample = rowset.New(s.raw.Table, s.raw.Weights).Through(projection)
	}
	if s.all.Count() <= limit {
		s.all = s.sample
	}
	return s
}

// phase returns a seeded place on the circle from which rowset cuts its arcs.
func (f *fitter) phase(label uint64) float64 {
	var u [1]float64
	f.stream.Fork(label).Uniforms(u[:])
	return u[0]
}

func (f *fitter) layout(kind forms.Kind) forms.Layout {
	return forms.Layout{Dim: f.frame.Dim(), Kind: kind}
}

func (f *fitter) report(stage string, components int, loss float64) {
	if f.Progress != nil && !math.IsNaN(loss) {
		f.Progress(Progress{stage, components, loss})
	}
}

func (f *fitter) note(format string, values ...any) {
	f.result.Notes = append(f.result.Notes, fmt.Sprintf(format, values...))
}

// A structure is the outcome of the search.
type structure struct {
	clusters *cluster.Mixture
	theta    linalg.Matrix // a potential already fitted to most of the sample, if there is one
	heldOut  *candidate    // the evidence, if anything was chosen
}

// WildRows returns the rows of a table that a fit would leave out, as too far from the others.
func WildRows(t Table) ([]int, error) {
	survey, err := framing.Take(rowset.New(linalg.View(t.Rows, t.Width), t.Weights))
	return survey.Rows.Omit, err
}
