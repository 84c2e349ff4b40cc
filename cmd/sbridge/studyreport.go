package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/sbridge/sbridge/cmd/internal/chart"
	"github.com/sbridge/sbridge/cmd/internal/option"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential/table"
	"github.com/sbridge/sbridge/potential/theory"
)

// A rateReport is a study of a known truth.
type rateReport struct {
	Truth      string     `json:"truth"`
	Components int        `json:"components"`
	Covariance string     `json:"covariance"`
	D          int        `json:"D"`
	Repeats    int        `json:"repeats"`
	Sizes      []int      `json:"sizes"`
	KL         []float64  `json:"kl"`
	Error      []float64  `json:"kl_error"`
	Upper      []float64  `json:"kl_q90"`
	Typical    []float64  `json:"typical_kl"`
	Slope      float64    `json:"slope"`
	Interval   [2]float64 `json:"slope_interval"`

	inside bool
}

func newRateReport(rate *theory.Rate, truth string) *rateReport {
	r := &rateReport{
		Truth: truth, Components: rate.Components, Covariance: option.Covariances[rate.Covariance], D: rate.D, Repeats: rate.Repeats,
		Sizes: rate.Sizes, KL: rate.KL, Error: rate.Error, Upper: rate.Upper, Slope: rate.Slope, Interval: rate.Interval, inside: rate.Inside,
	}
	for _, n := range r.Sizes {
		r.Typical = append(r.Typical, theory.TypicalKL(r.D, n))
	}
	return r
}

func (r *rateReport) slope() string {
	return fmt.Sprintf("%.2f (95%% interval %.2f to %.2f)", r.Slope, r.Interval[0], r.Interval[1])
}

func (r *rateReport) text() string {
	var about lines
	about.add("truth", "%s", r.Truth)
	about.add("class", "%s with %s covariance, D = %d", counted(r.Components, "component"), r.Covariance, r.D)
	about.add("fits", "%d at each size", r.Repeats)
	about.add("slope", "%s, where 1/n has -1 and 1/√n has -0.5", r.slope())
	text := about.format("") + figureTable(
		figureColumn{"n", "%.0f", asFloats(r.Sizes)}, figureColumn{"mean KL", "%.3g", r.KL}, figureColumn{"error", "%.2g", r.Error},
		figureColumn{"90% quantile", "%.3g", r.Upper}, figureColumn{"D/(2n)", "%.3g", r.Typical})
	if last := len(r.KL) - 1; !r.inside {
		text += fmt.Sprintf("\nThe truth is outside the class, so the KL levels off at the approximation error, about %.2g.\n", max(0, r.KL[last]-r.Typical[last]))
	}
	return text
}

func (r *rateReport) figure() chart.Figure {
	n, root := asFloats(r.Sizes), make([]float64, len(r.Sizes))
	for i := range n {
		root[i] = r.Typical[0] * math.Sqrt(n[0]/n[i])
	}
	return chart.Figure{
		Title: "KL from the truth to its fit", Subtitle: fmt.Sprintf("Slope %s, from %d fits at each size", r.slope(), r.Repeats),
		Charts: []chart.Chart{{
			X: chart.Axis{Label: "rows, n", Log: true}, Y: chart.Axis{Label: "KL, nats", Log: true},
			Layers: []chart.Layer{
				chart.Line{Name: "1/√n", Color: chart.Grey, X: n, Y: root, Dashed: true},
				chart.Line{Name: "1/n, as D/(2n)", Color: chart.Ink, X: n, Y: r.Typical, Dashed: true},
				chart.Line{Name: "90% quantile", Color: chart.Orange, X: n, Y: r.Upper, Markers: true},
				chart.Line{Name: "mean ± 2 errors", Color: chart.Blue, X: n, Y: r.KL, Low: linalg.Add(r.KL, -2, r.Error), High: linalg.Add(r.KL, 2, r.Error), Markers: true},
			},
		}},
	}
}

// A curveReport is a study of a table.
type curveReport struct {
	Data       tableReport `json:"data"`
	Sizes      []int       `json:"sizes"`
	Loss       []float64   `json:"loss"`
	Error      []float64   `json:"loss_error"`
	LevelError float64     `json:"level_error"`
	Components []float64   `json:"components"`
	Slope      float64     `json:"slope"`
	Gain       float64     `json:"gain"` // from moreRows times the rows
	Fragile    bool        `json:"fragile"`

	curve *theory.Curve
}

const moreRows = 10

func newCurveReport(c *theory.Curve, data *table.Table) *curveReport {
	return &curveReport{
		Data: newTableReport(data, c.Rows, c.Wild), Sizes: c.Sizes, Loss: c.Loss, Error: c.Error, LevelError: c.LevelError,
		Components: c.Components, Slope: c.Slope, Gain: c.Gain(moreRows), Fragile: c.Fragile, curve: c,
	}
}

func (r *curveReport) prediction() string {
	return fmt.Sprintf("%d times the rows would lower the loss by about %s nats a row", moreRows, fewDigits(r.Gain))
}

func (r *curveReport) text() string {
	var about lines
	r.Data.addTo(&about, "data")
	about.add("fits", "%d at each size, each scored on rows held out", theory.Folds)
	about.add("slope", "%.2f: the loss that more rows can remove falls as n to this power", r.Slope)
	about.add("gain", "%s", r.prediction())
	if r.Slope == theory.FlattestSlope {
		about.add("", "the curve has hardly begun to level off, so this is rougher than usual")
	}
	return about.format("") + figureTable(
		figureColumn{"n", "%.0f", asFloats(r.Sizes)}, figureColumn{"held-out loss", "%.4f", r.Loss},
		figureColumn{"error", "%.4f", r.Error}, figureColumn{"components", "%.1f", r.Components}) + fmt.Sprintf(`
The errors are of one size against the others; all share a further %s.
The gain is an extrapolation, usually right to within a factor of 2.
`, fewDigits(r.LevelError))
}

func (r *curveReport) figure() chart.Figure {
	n, last := asFloats(r.Sizes), len(r.Sizes)-1
	ahead, rows := chart.Line{Name: "predicted", Color: chart.Orange, Dashed: true}, float64(r.Data.Rows)
	for i := range 17 {
		x := n[last] * math.Pow(moreRows*rows/n[last], float64(i)/16)
		ahead.X, ahead.Y = append(ahead.X, x), append(ahead.Y, r.Loss[last]+r.curve.Gain(n[last]/rows)-r.curve.Gain(x/rows))
	}
	return chart.Figure{
		Title: "Held-out loss of " + r.Data.File, Subtitle: r.prediction(),
		Charts: []chart.Chart{{
			X: chart.Axis{Label: "rows, n", Log: true}, Y: chart.Axis{Label: "loss, nats a row"},
			Layers: []chart.Layer{ahead, chart.Line{
				Name: "measured ± 2 errors", Color: chart.Blue, X: n, Y: r.Loss,
				Low: linalg.Add(r.Loss, -2, r.Error), High: linalg.Add(r.Loss, 2, r.Error), Bars: true, Markers: true,
			}},
		}},
	}
}

// An approachReport is a study of the horizon. A NaN, which is null in JSON, marks a fit that was refused.
type approachReport struct {
	Truth    string    `json:"truth"`
	Sizes    []int     `json:"sizes"`
	Horizons []float64 `json:"horizons"`
	Gap      []float64 `json:"psi_gap"`
	KL       []float64 `json:"kl"`
	Slope    float64   `json:"slope"`

	drive []float64
}

func newApproachReport(a *theory.Approach, truth string) *approachReport {
	return &approachReport{truth, []int{a.Rows}, a.Horizons, a.Gap, a.KL, a.Slope, a.Drive}
}

func (r *approachReport) text() string {
	var about lines
	about.add("truth", "%s", r.Truth)
	about.add("fits", "the exact and the approximate minimiser, on one sample of %d rows", r.Sizes[0])
	about.add("slope", "%s, of the log of the gap against bT, where e^(−bT) has -1", figure(r.Slope))
	return about.format("") + figureTable(
		figureColumn{"bT", "%g", r.Horizons}, figureColumn{"rms gap in ψ", "%.3g", r.Gap},
		figureColumn{"KL between", "%.3g", r.KL}, figureColumn{"1 − 1/𝒦(T)", "%.3g", r.drive})
}

func (r *approachReport) figure() chart.Figure {
	return chart.Figure{
		Title: "The approximate minimiser nears the exact one", Subtitle: fmt.Sprintf("Both fitted to one sample of %d rows", r.Sizes[0]),
		Charts: []chart.Chart{{
			X: chart.Axis{Label: "horizon, bT"}, Y: chart.Axis{Label: "nats", Log: true},
			Layers: []chart.Layer{
				chart.Line{Name: "rms gap in ψ", Color: chart.Blue, X: r.Horizons, Y: r.Gap, Markers: true},
				chart.Line{Name: "KL between their laws", Color: chart.Orange, X: r.Horizons, Y: r.KL, Markers: true},
				chart.Line{Name: "1 − 1/K(T)", Color: chart.Grey, X: r.Horizons, Y: r.drive, Dashed: true},
			},
		}},
	}
}

type figureColumn struct {
	name, format string
	values       []float64
}

// figureTable sets columns side by side, after an empty line.
func figureTable(columns ...figureColumn) string {
	rows := make([]string, 1+len(columns[0].values))
	for _, c := range columns {
		rows[0] += fmt.Sprintf(" %13s", c.name)
		for i, v := range c.values {
			rows[i+1] += fmt.Sprintf(" %13s", strings.ReplaceAll(fmt.Sprintf(c.format, v), "NaN", "-"))
		}
	}
	return "\n" + strings.Join(rows, "\n") + "\n"
}

// fewDigits formats a rough figure, with no exponent if it is large.
func fewDigits(x float64) string {
	if x >= 10 && x < 1e6 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.2g", x)
}

func asFloats(sizes []int) []float64 {
	x := make([]float64, len(sizes))
	for i, n := range sizes {
		x[i] = float64(n)
	}
	return x
}
