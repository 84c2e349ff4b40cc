package main

import (
	"fmt"
	"slices"

	"github.com/sbridge/sbridge/cmd/internal/flow"
	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/cmd/internal/outfile"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/potential/modelfile"
	"github.com/sbridge/sbridge/potential/table"
)

var fitCommand = &command{
	name:    "fit",
	usage:   "TARGET [-from SOURCE | -time COLUMN] -o MODEL [flags]",
	summary: "learn a model of one table, a bridge between two, or a time course",
	about: `
With one table, paths start at N(0, I) and end like its rows. With -from they start like
the rows of SOURCE, which need not pair with those of TARGET. The base process is
dX = b(m − X)dt + Σ^½ dW up to the time T, in the scaled coordinates. -columns, -ignore,
-missing, -weights and -skip-incomplete apply to every table.

A fit of one table finds the kind of each column, such as a category, whole numbers or
a bound, and uses rows with gaps. With -plain, -pca, another -scale or a process set by
hand, every column is a real number and text is left out.

With -time, the rows that share a time are a snapshot, and the model is a chain of
bridges from each snapshot to the next.`,
	examples: []string{"data.csv -o model.json", "after.csv -from before.csv -o bridge.json", "cells.csv -time day -relax source -o course.json"},
	run:      runFit,
}

// A fitRequest is the command line of a fit.
type fitRequest struct {
	target, from, via, init, sigma, out string
	reading                             table.Options
	options                             fit.Options
	bend                                *float64 // nil unless it is given
}

func parseFit(c *call) (*fitRequest, error) {
	var (
		o     = &c.options
		out   = c.text("o", "write the model to `MODEL`")
		from  = c.file("from", "start the paths like the rows of the table `SOURCE`")
		clock = c.text("time", "fit a time course, whose times are in `COLUMN`")
		bend  = c.number("bend", 0, span{"a number from 0 to 2", func(x float64) bool { return x >= 0 && x <= potential.MaxBend }},
			"curve its paths by `F`: 0 is straight, and 1 follows a spline (default: chosen)")
		k         = c.integer("k", 0, 1, fit.MaxComponents, "use `N` components (default: chosen on held-out rows)")
		cov       = choice(o, "cov", option.Covariances, "give them covariances of the kind `C`: diag or full (default: chosen)")
		scale     = choice(o, "scale", option.Scalings, "scale the data in the way `S`: columns, uniform or none (default columns)")
		pca       = c.integer("pca", 0, 1, fit.MaxColumns, "model only the first `N` principal components")
		b         = c.number("b", 0, anyNumber, "pull towards m at the rate `B` (default 1, or 0 with -from)")
		m         = declare(o, "m", nil, "pull towards the level `M`: one number, or a list with commas (default 0)", listOf(anyNumber.parse))
		eps       = c.number("eps", 0, positive, "set Σ to `E` times I (default: from the data)")
		sigma     = c.file("sigma", "read Σ from `FILE`: a matrix, or one row with its diagonal")
		horizon   = c.number("T", 0, positive, "end at the `TIME` (default: from the data, or 1 with -from)")
		via       = c.file("via", "choose -eps and -b so that the bridge passes through `TABLE`")
		at        = c.number("at", 0, openFraction, "place the table of -via at the fraction `F` of the way")
		relax     = choice(o, "relax", option.Relaxations, "let the proportions of the `SIDE` change: source or target")
		reach     = c.number("reach", 0, positive, "change a proportion sooner than move rows beyond the scaled distance `R` (default 1)")
		tail      = c.toggle("tail", "hold rows out for tail probabilities, although -k and -cov are both given")
		objective = choice(o, "objective", option.Objectives, "minimise `O`: likelihood, stationary or coupling (default likelihood, or coupling with -from)")
		optimizer = choice(o, "optimizer", option.Optimizers, "finish with the method `M`: lbfgs or nelder-mead (default lbfgs)")
		initial   = c.file("init", "start from the components of an earlier `MODEL`")
		weights   = c.text("weights", "count each row as often as its `COLUMN` says")
		listed    = declare(o, "categorical", nil, "take the columns `A,B` for categories, whatever they hold", listOf(nonEmpty))
		plain     = c.toggle("plain", "take every column for a real number, and leave text out")
		reading   = c.tableFlags(leaveOutIncomplete)
		seed      = c.seed()
	)
	c.jsonFlag()
	c.require("o", "to name the model file")
	c.conflict("eps", "sigma", "each sets the noise")
	c.conflict("categorical", "plain", "a plain model has only numbers")
	c.conflict("categorical", "from", "a bridge moves only numbers; to carry a column through, leave it out with -ignore")
	c.needs("via", "from")
	c.needs("at", "via")
	c.needs("bend", "time")
	c.rule(func() bool { return c.given["relax"] && *from == "" && *clock == "" }, "-relax has no effect without -from or -time")
	for _, name := range []string{"from", "init", "categorical", "tail"} {
		c.conflict("time", name, "a time course is bridges between the snapshots of one table of numbers")
	}
	c.needs("reach", "relax")
	c.conflict("tail", "from", "a score from a given start has no tail")
	c.rule(func() bool { return *via != "" && *at == 0 }, "-via needs -at, to say when the bridge passes through it")
	c.rule(func() bool { return *via != "" && c.given["b"] && (*eps > 0 || *sigma != "") }, "-via has nothing left to choose when -b and the noise are both given")
	c.rule(func() bool {
		return (*from != "" || *clock != "") && (*objective == fit.Likelihood || *objective == fit.Stationary)
	}, "with -from or -time, the only -objective is coupling")
	c.rule(func() bool { return *objective == fit.Stationary && c.given["b"] && *b <= 0 }, "-objective stationary needs a positive -b")
	c.rule(func() bool { return extension(*out) == "csv" || extension(*out) == "npy" }, "-o names the model, which is JSON and not a table")
	c.rule(func() bool { return outfile.IsStandardOutput(*out) && c.given["json"] }, "-json and this -o would both write to standard output")
	files, err := c.parse("TARGET")
	if err != nil {
		return nil, err
	}
	if reading.Weights, reading.Categorical = *weights, *listed; !c.given["b"] {
		b = nil
	}
	if reading.Group = *clock; !c.given["bend"] {
		bend = nil
	}
	return &fitRequest{
		target: files[0], from: *from, via: *via, init: *initial, sigma: *sigma, out: *out, reading: *reading, bend: bend,
		options: fit.Options{
			At: *at, Components: *k, Covariance: *cov, Scaling: *scale, PCA: *pca, Plain: *plain,
			Relax: *relax, Reach: *reach, Tail: *tail,
			B: b, M: *m, Eps: *eps, T: *horizon, Objective: *objective, Optimizer: *optimizer, Seed: *seed,
		},
	}, nil
}

func runFit(c *call) error {
	request, err := parseFit(c)
	if err != nil {
		return err
	}
	out, err := c.create(request.out)
	if err != nil {
		return err
	}
	defer holdTables()()
	target, source, err := request.read(c)
	if err != nil {
		return err
	}
	request.options.Progress = c.fitProgress
	if request.reading.Group != "" {
		return c.fitCourse(request, out, target)
	}
	result, err := fit.Learn(c.ctx, *forFit(target), request.options)
	if err != nil {
		return err
	}
	model := result.Model
	model.Missing = request.reading.Missing
	if model.Shape = target.Shape; model.Columns == nil && source != nil {
		model.Columns = source.Names
	}
	if err := modelfile.Write(out, model); err != nil {
		return err
	}
	if err := out.Commit(); err != nil {
		return err
	}
	report := newFitReport(result, target, source, request.via != "")
	report.warn(c)
	if outfile.IsStandardOutput(request.out) {
		return nil
	}
	return c.report(report, report.text())
}

func (c *call) fitProgress(p fit.Progress) {
	c.progress("%s: %s, loss %.4f", p.Stage, counted(p.Components, "component"), p.Loss)
}

// read reads the files of a request into its options. source is nil without -from.
func (r *fitRequest) read(c *call) (target, source *table.Table, err error) {
	if r.init != "" {
		if r.options.Init, err = c.loadModel(r.init); err != nil {
			return nil, nil, err
		}
		r.reading = withOwnLevels(flow.LikeModel(r.reading, r.options.Init))
	}
	mixed := r.from == "" && r.reading.Group == "" && r.sigma == "" && r.options.FindsKinds()
	if r.reading.Categorical != nil && !mixed {
		return nil, nil, wrongCall("-categorical has no effect with -pca, another -scale, a process set by hand or a plain -init, which take every column for a real number")
	}
	r.reading.Gaps, r.reading.Categories = mixed, mixed
	if target, err = c.readTable(r.target, r.reading); err != nil {
		return nil, nil, err
	}
	r.options.Plain = r.options.Plain || target.Shape != nil
	for _, j := range target.Categorical {
		if target.Format == table.NPY { // in text they have levels
			r.options.Categorical = append(r.options.Categorical, j)
		}
	}
	reading := likeTable(r.reading, target)
	if r.from != "" {
		if source, err = c.readTable(r.from, reading); err != nil {
			return nil, nil, err
		}
		if r.options.From = forFit(source); reading.Names == nil {
			reading.Names = source.Names
		}
	}
	if r.via != "" {
		via, err := c.readTable(r.via, reading)
		if err != nil {
			return nil, nil, err
		}
		r.options.Via = forFit(via)
	}
	if r.sigma != "" {
		r.options.Sigma, err = c.readSigma(r.sigma, target.Names)
	}
	return target, source, err
}

// withOwnLevels returns options that find the levels of a model's categories afresh, since
// a later table may have new ones. It needs names to list those columns by.
func withOwnLevels(reading table.Options) table.Options {
	if reading.Names == nil {
		return reading
	}
	for j, levels := range reading.Levels {
		if levels != nil {
			reading.Categorical = append(reading.Categorical, reading.Names[j])
		}
	}
	reading.Levels = nil
	return reading
}

func forFit(t *table.Table) *fit.Table {
	return &fit.Table{Rows: t.Values, Width: t.Width, Weights: t.Weights, Columns: t.Names, Levels: t.Levels}
}

// readSigma reads a matrix or a diagonal. If it names columns of the data, they must be in order.
func (c *call) readSigma(path string, columns []string) (sigma linalg.Square, err error) {
	t, err := c.readTable(path, table.Options{})
	if err != nil {
		return sigma, err
	}
	for j, name := range t.Names {
		if k := slices.Index(columns, name); k >= 0 && k != j {
			return sigma, fmt.Errorf("%s: %.40q is in place %d, and in place %d of the data; put Σ in the data's order", t.Name, name, j+1, k+1)
		}
	}
	switch {
	case t.Rows == 1 || t.Width == 1:
		return linalg.Diagonal(t.Values), nil
	case t.Rows == t.Width:
		return linalg.Square{N: t.Width, Data: t.Values}, nil
	}
	return sigma, fmt.Errorf("%s: has %d rows of %d; Σ is a square matrix, or one row with its diagonal", t.Name, t.Rows, t.Width)
}
