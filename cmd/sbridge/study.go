package main

import (
	"fmt"
	"math"

	"github.com/sbridge/sbridge/cmd/internal/chart"
	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/potential/table"
	"github.com/sbridge/sbridge/potential/theory"
)

var studyCommand = &command{
	name:    "study",
	usage:   "[DATA] [-o PLOT.svg] [flags]",
	summary: "measure how the error of a fit falls as its rows grow",
	about: `
With DATA, it fits parts of the table as 'sbridge fit -plain' does, scores them on rows
held out, and predicts what ten times the rows would gain. Without, it fits many samples
of a known truth and measures their KL from it. The truth is five Gaussians in the plane,
unless -model gives another, which is taken in its own coordinates. See docs/theory.md.`,
	examples: []string{"data.csv -o curve.svg", "-o rate.svg", "-outside", "-horizons", "-model model.json -sizes 1000,4000,16000"},
	run:      runStudy,
}

// A studyReport is marshalled as it is under -json.
type studyReport interface {
	text() string
	figure() chart.Figure
}

// A studyRequest is the command line of a study.
type studyRequest struct {
	data, model, plot string
	outside, horizons bool
	pca               int
	reading           table.Options
	options           theory.RateOptions
}

func parseStudy(c *call) (*studyRequest, error) {
	var (
		o        = &c.options
		plot     = c.text("o", "draw the result in `PLOT`, an .svg")
		model    = c.file("model", "take `MODEL` as the truth")
		outside  = c.toggle("outside", "take a truth outside the class, so that the KL levels off")
		horizons = c.toggle("horizons", "show the paper's approximate minimiser nearing the exact one as T grows")
		sizes    = declare(o, "sizes", nil, "fit samples of `N,N` rows (default: doubling from 250 to 64000)", listOf(wholeNumber(2, math.MaxInt32)))
		repeats  = c.integer("repeats", 0, 2, 10_000, "fit `N` samples of each size (default 20, or 5 for over 200 parameters)")
		k        = c.integer("k", 0, 1, fit.MaxComponents, "fit `N` components (default: as the truth has, or chosen from DATA)")
		cov      = choice(o, "cov", option.Covariances, "fit covariances of the kind `C`: diag or full (default: likewise)")
		pca      = c.integer("pca", 0, 1, fit.MaxColumns, "model only the first `N` principal components of DATA")
		reading  = c.tableFlags(leaveOutIncomplete)
		seed     = c.seed()
	)
	c.jsonFlag()
	c.conflict("outside", "model", "to leave a model outside the class, give a smaller -k or -cov diag")
	for _, name := range []string{"outside", "sizes", "repeats", "k", "cov"} {
		c.conflict("horizons", name, "the horizons are compared on one sample, in the truth's own class")
	}
	c.rule(func() bool { return *plot != "" && extension(*plot) != "svg" }, "-o names the plot, and must end in .svg")
	c.rule(func() bool { return c.given["sizes"] && !ascending(*sizes) }, "-sizes needs two sizes or more, each larger than the last")
	c.rule(func() bool { return *outside && *cov == fit.Full }, "-outside and -cov full do not go together: that class holds the truth")
	files, err := c.parse("[DATA]")
	if err != nil {
		return nil, err
	}
	r := &studyRequest{model: *model, plot: *plot, outside: *outside, horizons: *horizons, pca: *pca, reading: *reading}
	r.options = theory.RateOptions{Sizes: *sizes, Repeats: *repeats, Components: *k, Covariance: *cov, Seed: *seed}
	unfit, why := []string{"pca", "columns", "ignore", "missing", "skip-incomplete"}, "has no effect without DATA"
	if len(files) > 0 {
		r.data, unfit, why = files[0], []string{"model", "outside", "horizons", "sizes", "repeats"}, "is for a known truth, and does not go with DATA"
	}
	for _, name := range unfit {
		if c.given[name] {
			return nil, wrongCallf("-%s %s", name, why)
		}
	}
	if len(files) > 0 && r.data == "" {
		return nil, wrongCall("DATA is an empty name")
	}
	return r, nil
}

func ascending(sizes []int) bool {
	for i, n := range sizes[1:] {
		if n <= sizes[i] {
			return false
		}
	}
	return len(sizes) > 1
}

func runStudy(c *call) error {
	request, err := parseStudy(c)
	if err != nil {
		return err
	}
	var plot output
	if request.plot != "" {
		if plot, err = c.create(request.plot); err != nil {
			return err
		}
	}
	defer holdTables()()
	request.options.Progress = func(done, total int) { c.progress("fitting: %d of %d", done, total) }
	study := request.ofTruth
	if request.data != "" {
		study = request.ofTable
	}
	report, err := study(c)
	if err != nil {
		return err
	}
	if plot != nil {
		if err := report.figure().WriteSVG(plot); err != nil {
			return err
		}
		if err := plot.Commit(); err != nil {
			return err
		}
	}
	return c.report(report, report.text())
}

func (r *studyRequest) ofTable(c *call) (studyReport, error) {
	data, err := c.readTable(r.data, r.reading)
	if err != nil {
		return nil, err
	}
	o := r.options
	curve, err := theory.StudyTable(c.ctx, *forFit(data), fit.Options{Components: o.Components, Covariance: o.Covariance, PCA: r.pca, Seed: o.Seed}, o.Progress)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", data.Name, err)
	}
	if curve.Fragile {
		c.warn("a few rows decide the held-out loss, so the gain cannot be trusted. Look for stray rows with 'sbridge score', and for a column that is nearly constant or has heavy tails")
	}
	return newCurveReport(curve, data), nil
}

func (r *studyRequest) ofTruth(c *call) (studyReport, error) {
	truth, name, err := r.truth(c)
	if err != nil {
		return nil, err
	}
	if r.horizons {
		approach, err := theory.StudyHorizon(c.ctx, truth, r.options.Seed, r.options.Progress)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, note := range approach.Notes {
			c.note("%s", note)
		}
		return newApproachReport(approach, name), nil
	}
	if r.outside {
		r.options.Covariance = fit.Diagonal
	}
	rate, err := theory.StudyRate(c.ctx, truth, r.options)
	if err != nil {
		return nil, err
	}
	return newRateReport(rate, name), nil
}

func (r *studyRequest) truth(c *call) (truth *potential.Model, name string, err error) {
	switch {
	case r.outside:
		return theory.OutsideTruth(), "five Gaussians in the plane, one of them tilted", nil
	case r.model == "":
		return theory.Truth(), "five Gaussians in the plane", nil
	}
	if truth, err = c.loadModel(r.model); err == nil {
		err = needLaw(truth, r.model, "a truth must be a model of one table")
	}
	if err == nil {
		truth, err = c.innerModel(truth, r.model)
	}
	return truth, nameOf(r.model), err
}
