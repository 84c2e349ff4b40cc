package fit

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/internal/quad"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/cluster"
	"github.com/sbridge/sbridge/potential/fit/internal/framing"
	"github.com/sbridge/sbridge/potential/fit/internal/rowset"
	"github.com/sbridge/sbridge/rng"
)

// A task is a fit whose options have been resolved against its tables. Once newTask has
// returned it is only read: each later step returns what it chose.
type task struct {
	ctx     context.Context
	options Options
	stream  rng.Stream

	framing framing.Options
	frame   framing.Choice
	scales  *cluster.Scales // of the target's coordinates
	shapes  []forms.Layout  // the shapes of component to try, smallest first
	rule    processRule
	heldOut int     // the rows to hold out over all folds, if the table has so many
	slack   float64 // see plan

	start          potential.Source
	forgets        bool        // the end point forgets a normal start, so the potential is a plain mixture
	target, source side        // for a normal start, the source is nodes that stand for it
	via            *rowset.Set // the table to pass through, if there is one
}

// A side is one end of the bridge. Its sets give coordinates about its own mean, so that no
// offset, and no shift between two tables, reaches the arithmetic.
type side struct {
	survey framing.Survey
	rows   int         // how many are used
	wild   []int       // the others
	mean   []float64   // in the frame's coordinates
	all    *rowset.Set // every row that is not wild
	sample *rowset.Set // distinct rows to search on: all of them, unless the table is large
	raw    *rowset.Set // the rows of sample, place for place, in the caller's table
	order  *rowset.Set // the different rows as the caller gave them

	// discrete is set if the sample is the whole law, so that new rows would repeat its own.
	discrete bool
	size     int // the independent rows that the sample stands for
}

const (
	// sampleRows bounds the rows that are searched on. A mode too rare to show among them
	// is worth less than 1e-4 nats a row for each nat that it would gain.
	sampleRows = 1 << 17

	// A table is discrete if it has at most fewPoints different rows, which come on average
	// at least manyCopies times each. So few would make folds of a handful of rows.
	fewPoints, manyCopies = 32, 20

	// In up to fewDimensions, full covariances cost little more than diagonal ones, which would
	// slowly tile any curve. So the search starts with them, and may drop the correlations last.
	fewDimensions = 6

	// normalNodes stand for the normal start in the coupling objective.
	normalNodes = 4096
)

// newTask takes valid options. If the target is the points of an encoding, that brings their levels.
func newTask(ctx context.Context, target *Table, o Options, e *encoding) (*task, error) {
	t := &task{ctx: ctx, options: o, stream: rng.New(o.Seed), heldOut: wantedHeldOut}
	if err := t.readTables(target); err != nil {
		return nil, err
	}
	t.scales, t.shapes = cluster.Measure(t.target.sample), t.possibleShapes()
	if e != nil {
		e.adapt(t)
	}
	if err := t.validateInFrame(); err != nil {
		return nil, err
	}
	var err error
	if t.rule, err = t.newProcessRule(); err != nil {
		return nil, err
	}
	if d := t.frame.Dim(); t.start == potential.NormalStart {
		starts := rowset.New(linalg.New(1, d), nil)
		if t.forgets = t.rule.forgets(t.scales.Variances); !t.forgets {
			starts = nodes(quad.Normal(d, normalNodes))
		}
		t.source = side{mean: make([]float64, d), all: starts, sample: starts, raw: starts, discrete: true}
	}
	return t, t.validateLevel(t.rule.process.M)
}

// readTables chooses the frame, and views the tables through it.
func (t *task) readTables(target *Table) (err error) {
	o, tables := &t.options, []*Table{target}
	if o.From != nil {
		t.start, tables = potential.SampledStart, append(tables, o.From)
	}
	surveys := make([]framing.Survey, len(tables))
	for i, table := range tables {
		if surveys[i], err = table.survey(); err != nil {
			return fmt.Errorf("the %s: %w", [...]string{"target", "source"}[i], err)
		}
	}
	t.framing = framing.Options{Uniform: o.Scaling == ScaleUniform, Raw: o.Scaling == ScaleNone, PCA: o.PCA, Names: target.Columns, Given: o.Frame}
	if t.frame, err = framing.Choose(surveys, t.framing); err != nil {
		return err
	}
	for i, s := range t.tables() {
		*s = t.newSide(tables[i], surveys[i], t.frame.Means[i])
	}
	if o.Via == nil {
		return nil
	}
	via, err := o.Via.survey()
	if err != nil {
		return fmt.Errorf("the table to pass through: %w", err)
	}
	if t.via = via.Rows; t.via.Count() < 2 {
		return errors.New("the table to pass through needs at least two rows")
	}
	return nil
}

// tables returns the sides that are tables: the target, and the source if there is one.
func (t *task) tables() []*side {
	if t.start == potential.NormalStart {
		return []*side{&t.target}
	}
	return []*side{&t.target, &t.source}
}

func (t *task) newSide(table *Table, survey framing.Survey, meanRow []float64) side {
	projection := t.frame.Projection()
	projection.Center = meanRow
	s := side{survey: survey, rows: survey.Rows.Count(), wild: survey.Rows.Omit, mean: t.frame.Encode(meanRow), all: survey.Rows.Through(projection)}
	limit := sampleRows
	if t.frame.Basis.Rows > 0 {
		limit = min(limit, max(4096, 1<<20/t.frame.Dim()))
	}
	s.raw = s.all.AtMost(limit, t.phase(0)).Distinct()
	switch s.sample, s.order = s.raw, s.raw; {
	case t.frame.Basis.Rows > 0: // project once, not at every pass
		s.sample = rowset.New(s.raw.Points(), s.raw.Weights)
	case s.raw.Len() == s.all.Len(): // the rows are all there, and load faster in order
		s.sample = rowset.New(s.raw.Table, s.raw.Weights).Through(projection)
	}
	if s.rows <= limit {
		s.all = s.sample
	}
	copies := max(float64(s.rows), kernel.Sum(table.Weights))
	s.discrete, s.size = s.sample.Len() <= fewPoints && copies >= manyCopies*float64(s.sample.Len()), s.sample.Len()
	if s.discrete {
		s.size = int(min(copies, sampleRows))
	}
	return s
}

// possibleShapes returns the shapes of component that the options and the rows allow.
func (t *task) possibleShapes() []forms.Layout {
	o, d := &t.options, t.frame.Dim()
	diagonal, full := forms.Layout{Dim: d, Kind: forms.Diagonal}, forms.Layout{Dim: d, Kind: forms.Full}
	affordable := d <= MaxFullDim && t.target.sample.Len() > d+leastToHoldOut && max(1, o.Components) <= o.mostParameters()/full.Size()
	switch {
	case d > 1 && o.Covariance == Full:
		return []forms.Layout{full}
	case d == 1 || o.Covariance == Diagonal || !affordable || t.target.discrete:
		return []forms.Layout{diagonal}
	case o.Init == nil && d <= fewDimensions:
		return []forms.Layout{full}
	case o.Init == nil:
		return []forms.Layout{diagonal, full}
	case o.Init.Bridge().Mixture().IsDiagonal():
		return []forms.Layout{diagonal}
	}
	return []forms.Layout{full}
}

// choosesShape reports whether the search may end with either shape.
func (t *task) choosesShape() bool {
	return t.options.Covariance == ChooseCovariance && t.options.Init == nil && t.shapes[len(t.shapes)-1].Kind == forms.Full
}

// leastRows returns how many rows a component must stand for, so that the model holds no training
// row. A few stray rows may have one during the fit, which keeps them from widening the others.
func (t *task) leastRows() float64 {
	if t.options.Components > 0 || t.target.discrete {
		return 0
	}
	return 2.5 // three, less what their neighbours take of them
}

// phase returns a seeded place on the circle from which rowset cuts its arcs.
func (t *task) phase(label uint64) float64 {
	var u [1]float64
	t.stream.Fork(label).Uniforms(u[:])
	return u[0]
}

func (t *task) report(stage string, components int, loss float64) {
	if t.options.Progress != nil && !math.IsNaN(loss) {
		t.options.Progress(Progress{stage, components, loss})
	}
}
