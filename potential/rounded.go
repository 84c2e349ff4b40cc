package potential

import (
	"math"
	"slices"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/forms"
	"github.com/sbridge/sbridge/internal/normal"
	"github.com/sbridge/sbridge/linalg"
)

// matters reports whether a cell is so wide that some component's density changes across it.
func (l *rowLaw) matters(e *evidence, i int) bool {
	const negligible = 1e-4 // the error is a twenty-fourth of this
	width := e.above[i] - e.below[i]
	return width*width*l.sharpest[i] > negligible
}

// widen replaces each term's density at the point by its mean over the rounded cells. That is
// exact for a single cell, and for a diagonal mixture.
func (l *rowLaw) widen(p *posterior, arena *block.Arena) {
	const negligible = 12 // nats below the heaviest term
	cells := arena.Ints(len(p.listed))[:0]
	for a := p.unknown; a < len(p.listed); a++ {
		if l.matters(&p.evidence, p.listed[a]) {
			cells = append(cells, a)
		}
	}
	if len(cells) == 0 {
		return
	}
	n, top := len(p.weights), largest(p.weights)
	heaviest := max(0, slices.Index(p.weights, top))
	p.offset = linalg.View(arena.Zeros(len(p.listed)*n), n)

	// A term is concave, so it rises within the cells by no more than its slopes say. That
	// matters only in a cell that is wider than some component.
	reach := arena.Floats(n)
	copy(reach, p.weights)
	for _, a := range cells {
		i := p.listed[a]
		if middle, span := (p.above[i]+p.below[i])/2, p.above[i]-p.below[i]; span*span*l.sharpest[i] > 4 {
			for k, slope := range p.slope.Row(a)[:n] {
				reach[k] += slope*middle + math.Abs(slope)*span/2
			}
		}
	}
	ties, variances := arena.Matrix(len(cells), len(cells)), arena.Floats(len(cells))
	for k, term := range reach {
		if term > top-negligible {
			l.widenTerm(p, k, cells, &ties, variances)
		}
	}
	if len(cells) > 1 && l.layout.Kind == forms.Full {
		p.correction = p.weights[heaviest] - top
	}
}

// widenTerm integrates component k over one listed cell after another. A wide cell passes its
// mean and variance on to the later ones, through their joint precisions, which go in ties.
func (l *rowLaw) widenTerm(p *posterior, k int, cells []int, ties *linalg.Matrix, variances []float64) {
	const mostTied = 24 // cells, beyond which each is taken alone, since ties cost the cube of their number
	tied := false
	for c, a := range cells {
		i, slope, curvature := p.listed[a], element(&p.slope, a, k), element(&p.curvature, a, k)
		for e := 0; tied && e < c; e++ {
			if tie := element(ties, e, c); variances[e] > 0 {
				slope, curvature = slope-tie*element(&p.offset, cells[e], k), curvature-tie*tie*variances[e]
			}
		}
		gain, mean, variance := integrateCell(p.below[i], p.above[i], p.width(i), slope, curvature)
		p.weights[k], p.offset.Row(a)[k], variances[c] = p.weights[k]+gain, mean, variance
		if variance == 0 || l.layout.Kind != forms.Full || len(cells) > mostTied {
			continue
		}
		for next := c + 1; next < len(cells); next++ {
			tie := l.jointPrecision(p, k, a, cells[next])
			for e, v := range variances[:c] {
				if v > 0 {
					tie -= element(ties, e, c) * element(ties, e, next) * v
				}
			}
			ties.Row(c)[next], tied = tie, true
		}
	}
	// Each mean so far takes the later cells to be at the point.
	for c := len(cells) - 2; tied && c >= 0; c-- {
		for next := c + 1; variances[c] > 0 && next < len(cells); next++ {
			p.offset.Row(cells[c])[k] -= variances[c] * element(ties, c, next) * element(&p.offset, cells[next], k)
		}
	}
}

// jointPrecision returns that of two known listed coordinates in component k, once the unknown ones are integrated out.
func (l *rowLaw) jointPrecision(p *posterior, k, a, b int) float64 {
	joint := element(&l.precision[p.listed[a]], p.listed[b], k)
	for u := range p.unknown {
		first := p.leanStart(u) - u - 1
		joint -= element(&p.lean, first+a, k) * element(&p.lean, first+b, k) * element(&p.curvature, u, k)
	}
	return joint
}

// meanPoint returns the point, with each rounded cell at its mean in component k.
func (p *posterior) meanPoint(k int) []float64 {
	point := slices.Clone(p.point)
	for a := range p.offset.Rows {
		point[p.listed[a]] += element(&p.offset, a, k)
	}
	return point
}

// narrowCell is integrateCell by a series, and reports whether that is good to 1e-4.
func narrowCell(middle, span, slope, curvature float64) (logMean, mean float64, ok bool) {
	tilt, twelfth := slope-curvature*middle, span*span*(1.0/12)
	return (middle*(slope+tilt) + twelfth*(tilt*tilt-curvature)) / 2, middle + twelfth*tilt, span <= mostWidth && twelfth*(tilt*tilt+curvature) < 0.5/12
}

// integrateCell returns the logarithm of the integral of e^(slope·t − curvature·t²/2) from lo to hi,
// over width. It also returns the mean and variance of t there; the variance is 0 for a narrow cell.
func integrateCell(lo, hi, width, slope, curvature float64) (logMean, mean, variance float64) {
	if logMean, mean, ok := narrowCell((lo+hi)/2, hi-lo, slope, curvature); ok {
		return logMean, mean, 0
	}
	root, peak := math.Sqrt(curvature), slope/curvature
	lo, hi = (lo-peak)*root, (hi-peak)*root
	unit := 1 / root
	if lo+hi < 0 {
		lo, hi, unit = -hi, -lo, -unit
	}
	if lo > 30 { // so far out, the integrand is exponential, and t is at the near end
		mass := max(-math.Expm1(-lo*(hi-lo)), 1e-300) / lo
		return (slope*peak-lo*lo)/2 + math.Log(mass/(root*width)), peak + unit*lo, 1e-12 / curvature
	}
	mass := max(normal.CDF(-lo)-normal.CDF(-hi), 1e-300)
	near, far := normal.Density(lo)/mass, normal.Density(hi)/mass
	mean = min(max(near-far, lo), hi)
	variance = min(max(1+lo*near-hi*far-mean*mean, 1e-12), 1-1e-9)
	return slope*peak/2 + math.Log(mass*math.Sqrt(2*math.Pi)/(root*width)), peak + unit*mean, variance / curvature
}

// element is m.At without a copy of m, which took over a third of the time of a score.
func element(m *linalg.Matrix, i, j int) float64 { return m.Data[i*m.Stride+j] }
