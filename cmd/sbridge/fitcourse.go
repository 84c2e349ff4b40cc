package main

import (
	"fmt"
	"slices"

	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/cmd/internal/outfile"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/potential/modelfile"
	"github.com/sbridge/sbridge/potential/table"
)

// fitCourse fits a chain through the snapshots of a table, and saves and reports it.
func (c *call) fitCourse(request *fitRequest, out output, t *table.Table) error {
	if err := checkTimes(t); err != nil {
		return err
	}
	result, err := fit.LearnCourse(c.ctx, *forFit(t), t.Groups, fit.CourseOptions{Options: request.options, Bend: request.bend})
	if err != nil {
		return fmt.Errorf("%s: %w", t.Name, err)
	}
	result.Chain.Missing = request.reading.Missing
	if err := modelfile.WriteChain(out, result.Chain); err != nil {
		return err
	}
	if err := out.Commit(); err != nil {
		return err
	}
	report := newCourseReport(result, t)
	report.warn(c)
	if outfile.IsStandardOutput(request.out) {
		return nil
	}
	return c.report(report, report.text())
}

// checkTimes returns an error if the column of -time holds text.
func checkTimes(t *table.Table) error {
	if t.GroupLevels == nil {
		return nil
	}
	return fmt.Errorf("%s: the column of -time holds text (%s); write each time as a number, such as the days since the first", t.Name, firstOf(3, "%.40q", t.GroupLevels))
}

// A courseReport is what a user is told of the fit of a time course.
type courseReport struct {
	Table     tableReport          `json:"table"`
	Columns   []string             `json:"columns,omitempty"`
	Width     int                  `json:"width"`
	Times     []float64            `json:"times"`
	Bend      float64              `json:"bend"`
	Steps     []stepReport         `json:"steps"`
	LeftOut   []leftOutReport      `json:"left_out"`
	Converged bool                 `json:"converged"`
	Notes     []string             `json:"notes"`
	NoteKinds []potential.NoteKind `json:"note_kinds"`

	fitNotes []potential.Note // those of Notes that reading the table has not already shown
}

type stepReport struct {
	Start      float64      `json:"start"`
	Time       float64      `json:"time"`
	SourceRows int          `json:"source_rows"`
	Rows       int          `json:"rows"`
	Components int          `json:"components"`
	Noise      []float64    `json:"noise"`
	Mismatch   float64      `json:"mismatch"`
	Converged  bool         `json:"converged"`
	Parts      []partReport `json:"parts,omitempty"`
}

// A leftOutReport is a [fit.LeftOut].
type leftOutReport struct {
	Time     float64 `json:"time"`
	Distance float64 `json:"distance"`
	Straight float64 `json:"straight"`
	Unmoved  float64 `json:"unmoved"`
}

func newCourseReport(result *fit.CourseResult, t *table.Table) *courseReport {
	chain := result.Chain
	r := &courseReport{Columns: chain.Columns, Width: chain.Width(), Times: chain.Times(), Bend: chain.Bend, Converged: true, fitNotes: option.CourseNotes(result)}
	var wild []int
	for k, step := range result.Steps {
		record := step.Model.Fit
		r.Steps = append(r.Steps, stepReport{
			Start: r.Times[k], Time: r.Times[k+1], SourceRows: record.SourceRows, Rows: record.Rows, Components: len(step.Model.Bridge().Mixture()),
			Noise: step.Noise, Mismatch: step.Mismatch, Converged: record.Converged, Parts: newPartReports(step.Parts),
		})
		r.Converged, wild = r.Converged && record.Converged, slices.Concat(wild, step.WildSource, step.Wild)
	}
	slices.Sort(wild)
	wild = slices.Compact(wild)
	r.Table = newTableReport(t, t.Rows-len(wild), wild)
	for _, left := range result.LeftOut {
		r.LeftOut = append(r.LeftOut, leftOutReport(left))
	}
	notes := slices.Concat(t.Notes, r.fitNotes)
	r.Notes, r.NoteKinds = adviser.Notes(notes), option.NoteKinds(notes)
	return r
}

// warn writes to standard error what must be seen even if the report is not.
func (r *courseReport) warn(c *call) {
	if len(r.Table.Wild) > 0 {
		c.note("%s: %s", r.Table.File, r.Table.wildRows())
	}
	c.sayNotes(r.fitNotes)
	if !r.Converged {
		c.warn("not every step converged. The model is saved, but may be poor: check it before use")
	}
}

func (r *courseReport) text() string {
	var head lines
	r.Table.addTo(&head, "table")
	head.add("columns", "%s", describeColumns(r.Width, r.Columns))
	head.add("snapshots", "%d, from time %g to %g", len(r.Times), r.Times[0], r.Times[len(r.Times)-1])
	head.add("bend", "%g (0 is straight between snapshots, and 1 follows a spline)", r.Bend)

	steps := lines{{"step", "    rows  components  mismatch (noise floors; up to 5 is a match)"}}
	var growth, leftOut lines
	for _, s := range r.Steps {
		label := fmt.Sprintf("%g to %g", s.Start, s.Time)
		steps.add(label, "%8d  %10d  %8.1f", s.Rows, s.Components, s.Mismatch)
		addParts(&growth, "growth, "+label, s.Parts)
	}
	if r.LeftOut != nil {
		leftOut.add("left out", "predicted  straight   unmoved (energy distances to that snapshot)")
	}
	for _, left := range r.LeftOut {
		leftOut.add(fmt.Sprintf("%g", left.Time), "%9.4f  %8.4f  %8.4f", left.Distance, left.Straight, left.Unmoved)
	}
	text := head.format("")
	for _, block := range []lines{steps, leftOut, growth} {
		if block != nil {
			text += "\n" + block.format("")
		}
	}
	return text
}
