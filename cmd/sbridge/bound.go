package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbridge/sbridge/cmd/internal/flow"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/theory"
)

var boundCommand = &command{
	name:    "bound",
	usage:   "MODEL DATA [-delta D] [flags]",
	summary: "check the paper's theorem on a model and its data, and print its rate",
	about: `
The theorem bounds the excess KL of a fit to n rows by an unknown multiple of Υ(n, δ), so
Υ is a rate and never a certificate. The practical figure is D/(2n), for D parameters.
The exit status is 0 whether or not the assumptions hold. A model with categories or mapped
columns is checked in its own coordinates. See docs/theory.md.`,
	examples: []string{"model.json data.csv", "model.json data.csv -delta 0.01 -level 0.001 -json"},
	run:      runBound,
}

// A boundReport has an infinity or a NaN, which is null in JSON, for each figure that is undefined.
type boundReport struct {
	Data          tableReport   `json:"data"`
	Latent        bool          `json:"latent"`
	N             int           `json:"n"`
	Dim           int           `json:"d"`
	Delta         float64       `json:"delta"`
	Lambda        float64       `json:"Lambda"`
	M             float64       `json:"M"`
	D             int           `json:"D"`
	R             float64       `json:"R"`
	L             float64       `json:"L"`
	V             float64       `json:"v"`
	DensityMax    float64       `json:"density_max"`
	TailIndex     float64       `json:"tail_index"`
	PsiShift      float64       `json:"psi_shift"`
	Horizon       float64       `json:"horizon"`
	HorizonNeeded float64       `json:"horizon_needed"`
	K             float64       `json:"K"`
	Approximation float64       `json:"approximation_order"`
	Upsilon       float64       `json:"upsilon"`
	TypicalKL     float64       `json:"typical_kl"`
	Level         float64       `json:"level"`
	RowsUpsilon   float64       `json:"n_for_level"`
	RowsTypical   float64       `json:"typical_n_for_level"`
	Hold          bool          `json:"assumptions_hold"`
	Checks        []checkReport `json:"checks"`

	inside bool
}

func runBound(c *call) error {
	belowHalf := span{"a number between 0 and 0.5, and neither", func(x float64) bool { return x > 0 && x < 0.5 }}
	delta := c.number("delta", 0.05, belowHalf, "let the bound fail with probability twice `D` (default 0.05)")
	level := c.number("level", 0.01, positive, "say how many rows bring the rate down to `KL` nats (default 0.01)")
	reading := c.tableFlags(leaveOutIncomplete)
	c.jsonFlag()
	files, err := c.parse("MODEL", "DATA")
	if err != nil {
		return err
	}
	model, err := c.loadModel(files[0])
	if err != nil {
		return err
	}
	inner, err := c.innerModel(model, files[0])
	if err != nil {
		return err
	}
	defer holdTables()()
	reading.Gaps = model.Source() == potential.NormalStart && model.Bridge().Forgets() // Assess then draws what they leave open
	data, err := c.readTable(files[1], flow.LikeModel(*reading, model))
	if err != nil {
		return err
	}
	found, err := theory.Assess(model, data.Values)
	if err != nil {
		return fmt.Errorf("%s: %w", data.Name, err)
	}
	if model.Fit != nil && model.Fit.Rows > 0 && model.Fit.Rows != found.Rows {
		c.note("the model was fitted to %s, and the figures are for a fit to the %d of %s", counted(model.Fit.Rows, "row"), found.Rows, data.Name)
	}
	r := newBoundReport(found, inner, *delta, *level)
	r.Data, r.Latent = newTableReport(data, found.Rows, found.Wild), model.Latent()
	return c.report(r, r.text())
}

// innerModel returns the part of a model that the theorem speaks of, and says so if that is not all of it.
func (c *call) innerModel(model *potential.Model, path string) (*potential.Model, error) {
	if !model.Latent() {
		return model, nil
	}
	if !slices.ContainsFunc(model.Kinds(), func(k potential.Kind) bool { return k.HasCoordinate() }) {
		return nil, fmt.Errorf("%s: the theorem is about paths, and no column of this model moves along one, since a category has no drift", nameOf(path))
	}
	c.note("the figures are for the bridge in the model's coordinates, and leave out its categories, spikes and maps; for a model that is the bridge alone, fit with -plain")
	return model.Inner(), nil
}

func newBoundReport(a *theory.Assessment, model *potential.Model, delta, level float64) *boundReport {
	r := &boundReport{
		N: a.Rows, Dim: a.Process.Dim(), Delta: delta, Level: level, D: a.D, Hold: a.Holds(), Checks: checksOf(a, model), inside: a.Inside(),
		Lambda: a.Lambda, M: a.M, R: a.R, L: a.L,
		V: a.V, DensityMax: math.Exp(a.LogDensityMax), TailIndex: a.TailIndex,
		PsiShift: a.PsiShift, Horizon: a.Process.B * a.Process.T, HorizonNeeded: a.HorizonNeeded,
		K: a.K, Approximation: a.ApproximationOrder(),
		Upsilon: a.Upsilon(float64(a.Rows), delta), RowsUpsilon: a.RowsFor(level, delta),
		TypicalKL: math.NaN(), RowsTypical: math.NaN(),
	}
	if !a.Fails(theory.NormalStart) { // a sampled start has an error of its own
		r.TypicalKL, r.RowsTypical = theory.TypicalKL(a.D, a.Rows), math.Ceil(theory.TypicalKL(a.D, 1)/level)
	}
	return r
}

func (r *boundReport) text() string {
	var about, checks, constants, rate lines
	r.Data.addTo(&about, "data")
	about.add("model", "%s, %s", counted(r.Dim, "dimension"), counted(r.D, "parameter"))
	for _, check := range r.Checks {
		check.addTo(&checks)
	}
	text := about.format("") + "\nAssumptions\n" + checks.format("  ")
	if !r.inside {
		return text + "\nThis model is outside the theorem, which gives it no rate.\n"
	}

	const format = "%-10s  %s"
	constants.add("𝒯_∞ψ", format, figure(r.PsiShift), "by quadrature; subtracted from ψ")
	constants.add("Λ", format, figure(r.Lambda), "bound: ψ(x) ≥ −Λ‖Σ^(−½)(x − m)‖² − M")
	constants.add("M", format, figure(r.M), "bound: ψ(x) ≤ M")
	constants.add("D", format, fmt.Sprint(r.D), "exact: the number of parameters")
	constants.add("R", format, figure(r.R), "bound: on each parameter, in a box around the fit")
	constants.add("L", format, figure(r.L), "bound: the Lipschitz constant in that box")
	constants.add("v", format, figure(r.V), "estimate: the sub-Gaussian constant")
	constants.add("ρ_max", format, figure(r.DensityMax), "estimate: the highest density")
	constants.add("𝒦(T)", format, figure(r.K), "exact")
	constants.add("M√d·e^(−bT)", format, figure(r.Approximation), "the order of the error of the paper's approximate log-density")

	reaches := func(rows float64) string {
		if !linalg.Finite(rows) {
			return ""
		}
		return fmt.Sprintf("reaches %g at n = %s", r.Level, figure(rows))
	}
	rate.add("Υ(n, δ)", format, figure(r.Upsilon), reaches(r.RowsUpsilon))
	rate.add("D/(2n)", format, figure(r.TypicalKL), reaches(r.RowsTypical))
	verdict := "The model meets every condition, and the data refute none."
	if !r.Hold {
		verdict = "An assumption fails, so the theorem does not apply."
	}
	return fmt.Sprintf(`%s
Constants, in the model's scaled coordinates
%s
Rate, at n = %d and δ = %g
%s
%s
The theorem's hidden constant is unknown, so Υ is a rate and never a certificate.
The practical figure is D/(2n): the usual KL, in nats, when the truth is in the class.
`, text, constants.format("  "), r.N, r.Delta, rate.format("  "), verdict)
}

// figure formats a number that may be undefined.
func figure(x float64) string {
	switch {
	case !linalg.Finite(x):
		return "undefined"
	case math.Abs(x) >= 1e3 && math.Abs(x) < 1e7:
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.4g", x)
}
