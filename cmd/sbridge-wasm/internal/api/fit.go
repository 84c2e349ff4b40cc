package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
)

// fitOptions are the FitOptions of sbridge.d.ts.
type fitOptions struct {
	From        *tableArgument `json:"from"`
	Via         *tableArgument `json:"via"`
	At          float64        `json:"at"`
	Relax       string         `json:"relax"`
	Reach       float64        `json:"reach"`
	Bend        *float64       `json:"bend"`
	Tail        bool           `json:"tail"`
	Plain       bool           `json:"plain"`
	Categorical []string       `json:"categorical"`
	Components  uint32         `json:"components"`
	Covariance  string         `json:"covariance"`
	Scale       string         `json:"scale"`
	PCA         uint32         `json:"pca"`
	B           *float64       `json:"b"`
	M           []float64      `json:"m"`
	Eps         *float64       `json:"eps"`
	Sigma       [][]float64    `json:"sigma"`
	T           *float64       `json:"T"`
	Objective   string         `json:"objective"`
	Optimizer   string         `json:"optimizer"`
	Init        int            `json:"init"`
	Seed        *uint64        `json:"seed"`
}

func (e *Engine) fit(a struct {
	Target  *tableArgument `json:"target"`
	Course  bool           `json:"course"`
	Options fitOptions     `json:"options"`
}) (any, error) {
	options, err := a.Options.settings()
	if err != nil {
		return nil, err
	}
	var want layout
	if a.Options.Init != 0 {
		if options.Init, err = e.model(a.Options.Init); err != nil {
			return nil, err
		}
		if want = layoutOf(options.Init); a.Target != nil {
			want.levels = a.Target.Levels.inGo() // only the components are taken over
		}
	}
	var tables [3]*fit.Table
	for i, given := range []*tableArgument{a.Target, a.Options.From, a.Options.Via} {
		if given == nil && i > 0 {
			continue
		}
		if tables[i], err = e.table([...]string{"target", "from", "via"}[i], given, want); err != nil {
			return nil, err
		}
		if want.width, want.levels = tables[i].Width, tables[i].Levels; want.columns == nil {
			want.columns = tables[i].Columns
		}
	}
	tables[0].Columns, options.From, options.Via = want.columns, tables[1], tables[2]
	if options.Categorical, err = places(a.Options.Categorical, want); err != nil {
		return nil, fmt.Errorf("categorical: %w", err)
	}

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	options.Progress = func(p fit.Progress) {
		if ctx.Err() == nil && !e.host.Progress(p) {
			cancel()
		}
	}
	if a.Course {
		return e.fitCourse(ctx, tables[0], a.Target, fit.CourseOptions{Options: options, Bend: a.Options.Bend})
	}
	if a.Options.Bend != nil {
		return nil, errors.New("bend is for fitCourse")
	}
	result, err := fit.Learn(ctx, *tables[0], options)
	if err != nil {
		return nil, err
	}
	result.Model.Missing = a.Target.Missing
	kept, err := e.keep(result.Model)
	if err == nil {
		kept["report"] = report(result)
	}
	return kept, err
}

// settings returns the options that need nothing from the engine.
func (a *fitOptions) settings() (o fit.Options, err error) {
	if or(a.Eps, 1) <= 0 || or(a.T, 1) <= 0 {
		return o, errors.New("eps and T must be positive; leave them out for their defaults")
	}
	o = fit.Options{
		Plain: a.Plain, At: a.At, Reach: a.Reach, Tail: a.Tail, Components: int(a.Components), PCA: int(a.PCA),
		B: a.B, M: a.M, Eps: or(a.Eps, 0), T: or(a.T, 0), Seed: or(a.Seed, defaultSeed),
	}
	var errs [6]error
	o.Covariance, errs[0] = choose("covariance", a.Covariance, option.Covariances)
	o.Scaling, errs[1] = choose("scale", a.Scale, option.Scalings)
	o.Objective, errs[2] = choose("objective", a.Objective, option.Objectives)
	o.Optimizer, errs[3] = choose("optimizer", a.Optimizer, option.Optimizers)
	o.Relax, errs[4] = choose("relax", a.Relax, option.Relaxations)
	if a.Sigma != nil {
		o.Sigma, errs[5] = square(a.Sigma)
	}
	return o, cmp.Or(errs[:]...)
}

// places returns those of some columns, each given by its name or by its number from 1.
func places(listed []string, in layout) (all []int, err error) {
	for _, name := range listed {
		j := slices.Index(in.columns, name)
		if number, err := strconv.Atoi(name); j < 0 && err == nil {
			j = number - 1
		}
		if j < 0 || j >= in.width {
			return nil, fmt.Errorf("there is no column %.40q; give a name, or a number from 1 to %d", name, in.width)
		}
		all = append(all, j)
	}
	return all, nil
}

// square returns Σ from its rows, or from one row with its diagonal.
func square(rows [][]float64) (linalg.Square, error) {
	n := len(rows)
	if n == 1 && len(rows[0]) > 0 {
		return linalg.Diagonal(rows[0]), nil
	}
	if n == 0 || slices.ContainsFunc(rows, func(row []float64) bool { return len(row) != n }) {
		return linalg.Square{}, errors.New("sigma must be a square matrix, or one row with its diagonal")
	}
	return linalg.Square{N: n, Data: slices.Concat(rows...)}, nil
}

// report returns a Report of sbridge.d.ts.
func report(r *fit.Result) object {
	var mismatch *float64
	record := r.Model.Fit
	if r.Model.Source() == potential.SampledStart {
		mismatch = &r.Mismatch
	}
	parts := []object{}
	for _, part := range r.Parts {
		parts = append(parts, object{"center": part.Center, "share": part.Share, "growth": part.Growth})
	}
	return object{
		"parts": parts, "loss": record.Loss, "heldOutLoss": record.HeldOutLoss, "iterations": record.Iterations, "converged": record.Converged,
		"wild": append([]int{}, r.Wild...), "wildSource": append([]int{}, r.WildSource...), "noise": r.Noise, "mismatch": mismatch,
		"gapRows": r.GapRows, "gapCells": r.GapCells, "notes": adviser.Notes(r.Notes), "noteKinds": option.NoteKinds(r.Notes),
	}
}
