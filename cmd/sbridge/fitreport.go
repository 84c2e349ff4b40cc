package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/potential/table"
)

// A fitReport is what a user is told of a fit.
type fitReport struct {
	Target      tableReport          `json:"target"`
	Source      *tableReport         `json:"source,omitempty"`
	Columns     []string             `json:"columns,omitempty"`
	Kinds       []string             `json:"kinds,omitempty"` // of each column, unless all are plain
	Missing     []string             `json:"missing,omitempty"`
	Width       int                  `json:"width"`
	Dimensions  int                  `json:"dimensions"`
	Components  int                  `json:"components"`
	Covariance  string               `json:"covariance"`
	Process     processReport        `json:"process"`
	Objective   string               `json:"objective"`
	Loss        float64              `json:"loss"`
	HeldOutLoss *float64             `json:"held_out_loss,omitempty"`
	Iterations  int                  `json:"iterations"`
	Converged   bool                 `json:"converged"`
	Stop        string               `json:"stop"`
	Noise       []float64            `json:"noise,omitempty"`
	Mismatch    *float64             `json:"mismatch,omitempty"`
	ViaDistance *float64             `json:"via_distance,omitempty"`
	Parts       []partReport         `json:"parts,omitempty"`
	Notes       []string             `json:"notes"`
	NoteKinds   []potential.NoteKind `json:"note_kinds"`

	names    []string         // of the columns, even if they have none
	fitNotes []potential.Note // those of Notes that reading the tables has not already shown
}

type tableReport struct {
	File     string  `json:"file"`
	Rows     int     `json:"rows"`
	Skipped  int64   `json:"skipped"`
	GapRows  int     `json:"rows_with_gaps"`
	GapCells int     `json:"gaps"`
	Wild     []int64 `json:"wild_lines"`

	unit string // what Wild counts
}

type processReport struct {
	B     float64   `json:"b"`
	M     []float64 `json:"m"`
	Eps   float64   `json:"eps,omitempty"`   // if Σ is a multiple of I
	Noise []float64 `json:"sigma,omitempty"` // if Σ is another diagonal
	T     float64   `json:"T"`
}

func newFitReport(result *fit.Result, target, source *table.Table, via bool) *fitReport {
	model := result.Model
	bridge, record := model.Bridge(), model.Fit
	r := &fitReport{
		Target: newTableReport(target, record.Rows, result.Wild), Columns: model.Columns, Width: model.Width(),
		Dimensions: bridge.Dim(), Components: len(bridge.Mixture()), Covariance: option.Covariances[fit.Full],
		Process: newProcessReport(bridge.Process()), Objective: record.Objective, Loss: record.Loss, HeldOutLoss: record.HeldOutLoss,
		Iterations: record.Iterations, Converged: record.Converged, Stop: record.Stop, Noise: result.Noise, Parts: newPartReports(result.Parts),
		Missing: model.Missing, names: columnNames(model), fitNotes: result.Notes,
	}
	r.Target.GapRows, r.Target.GapCells = result.GapRows, result.GapCells
	for _, kind := range model.Kinds() {
		r.Kinds = append(r.Kinds, kind.String())
	}
	notes := slices.Clone(target.Notes)
	if bridge.Mixture().IsDiagonal() {
		r.Covariance = option.Covariances[fit.Diagonal]
	}
	if source != nil {
		r.Source, r.Mismatch = new(newTableReport(source, record.SourceRows, result.WildSource)), &result.Mismatch
		notes = append(notes, source.Notes...)
	}
	if via {
		r.ViaDistance = &result.ViaDistance
	}
	notes = append(notes, result.Notes...)
	r.Notes, r.NoteKinds = adviser.Notes(notes), option.NoteKinds(notes)
	return r
}

func newTableReport(t *table.Table, used int, wild []int) tableReport {
	r := tableReport{File: t.Name, Rows: used, Skipped: t.Skipped, Wild: make([]int64, len(wild)), unit: "line"}
	if t.Format == table.NPY {
		r.unit = "row"
	}
	for i, row := range wild {
		r.Wild[i] = t.Line(row)
	}
	return r
}

func newProcessReport(p ou.Process) processReport {
	r := processReport{B: p.B, M: p.M, T: p.T}
	if p.Sigma.IsDiagonal() && allEqual(p.Sigma.Data) {
		r.Eps = p.Sigma.Data[0]
	} else if p.Sigma.IsDiagonal() {
		r.Noise = p.Sigma.Data
	}
	return r
}

func allEqual(x []float64) bool { return slices.Min(x) == slices.Max(x) }

// warn writes to standard error what must be seen even if the report is not.
func (r *fitReport) warn(c *call) {
	for _, t := range []*tableReport{&r.Target, r.Source} {
		if t != nil && len(t.Wild) > 0 {
			c.note("%s: %s", t.File, t.wildRows())
		}
	}
	c.sayNotes(r.fitNotes)
	if !r.Converged {
		c.warn("the fit did not converge (%s). The model is saved, but may be poor: check it before use", r.Stop)
	}
}

// sayNotes passes on the notes of a fit.
func (c *call) sayNotes(notes []potential.Note) {
	for _, note := range notes {
		if note.Kind == fit.MissesTarget {
			c.warn("%s", note)
		} else {
			c.note("%s", note)
		}
	}
}

func describeColumns(width int, names []string) string {
	if names == nil {
		return fmt.Sprint(width)
	}
	return fmt.Sprintf("%d (%s)", width, someOf("%.40q", names))
}

func (r *fitReport) text() string {
	var l lines
	r.Target.addTo(&l, "target")
	if r.Source != nil {
		r.Source.addTo(&l, "source")
	}
	columns := describeColumns(r.Width, r.Columns)
	if r.Dimensions < r.Width {
		columns += ", modelled in " + counted(r.Dimensions, "dimension")
	}
	l.add("columns", "%s", columns)
	r.addKinds(&l)
	if r.Missing != nil {
		l.add("missing codes", "%s", strings.Join(r.Missing, ", "))
	}
	l.add("components", "%d, with %s covariance", r.Components, r.Covariance)
	l.add("process", "%s", r.Process.text())
	l.add("loss", "%.4f nats a row (%s)", r.Loss, r.Objective)
	if r.HeldOutLoss != nil {
		l.add("held-out loss", "%.4f", *r.HeldOutLoss)
	}
	outcome := r.Stop
	if !r.Converged {
		outcome = "NOT converged: " + r.Stop
	}
	when := "after " + counted(r.Iterations, "iteration")
	if r.Iterations == 0 {
		when = "where the search had ended"
	}
	l.add("stopped", "%s, %s", when, outcome)
	if r.Noise != nil {
		l.add("noise of a draw", "%s (standard deviation in each column)", someOf("%.3g", r.Noise))
	}
	if r.Mismatch != nil {
		l.add("mismatch", "%.1f noise floors between the moved source and the target (up to 5 is a match)", *r.Mismatch)
	}
	addParts(&l, "growth", r.Parts)
	if r.ViaDistance != nil {
		l.add("distance to -via", "%.4g (energy distance, in the scaled coordinates)", *r.ViaDistance)
	}
	return l.format("")
}

// addKinds lists the columns that are not plain real numbers.
func (r *fitReport) addKinds(l *lines) {
	const most = 50 // lines; the JSON has them all
	var kinds lines
	for j, kind := range r.Kinds {
		if kind != (potential.Kind{}).String() {
			kinds.add(fmt.Sprintf("%.40q", r.names[j]), "%s", kind)
		}
	}
	if len(kinds) > most {
		kinds = append(kinds[:most], [2]string{fmt.Sprintf("and %d more", len(kinds)-most)})
	}
	label := "kinds"
	for line := range strings.Lines(kinds.format("")) {
		l.add(label, "%s", strings.TrimSuffix(line, "\n"))
		label = ""
	}
}

func (t tableReport) addTo(l *lines, label string) {
	l.add(label, "%s, %s", t.File, counted(t.Rows, "row"))
	if t.GapRows > 0 {
		l.add("", "%s in %s", counted(t.GapCells, "gap"), counted(t.GapRows, "row"))
	}
	if t.Skipped > 0 {
		l.add("", "left out %s", counted(t.Skipped, "incomplete row"))
	}
	if len(t.Wild) > 0 {
		l.add("", "%s", t.wildRows())
	}
}

func (t tableReport) wildRows() string {
	return fmt.Sprintf("left out %s, far from all others: %s", counted(len(t.Wild), "wild row"), someOf(t.unit+" %d", t.Wild))
}

func (p processReport) text() string {
	level, noise := fmt.Sprintf("%.4g", p.M[0]), fmt.Sprintf("eps = %.4g", p.Eps)
	if !allEqual(p.M) {
		level = "(" + someOf("%.4g", p.M) + ")"
	}
	if p.Noise != nil {
		noise = "Σ = diag(" + someOf("%.3g", p.Noise) + ")"
	} else if p.Eps == 0 {
		noise = "Σ as in the model file"
	}
	return fmt.Sprintf("b = %.4g, m = %s, %s, T = %.4g", p.B, level, noise, p.T)
}
