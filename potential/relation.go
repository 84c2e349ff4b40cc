package potential

import "math"

// A Relation gives a column as Constant plus the sum of some columns times their coefficients.
type Relation struct {
	Columns      []int
	Coefficients []float64
	Constant     float64
	Tolerance    float64 // a row that misses it by more is impossible
}

// value returns what the relation gives for a row.
func (r *Relation) value(row []float64) float64 {
	sum := r.Constant
	for i, j := range r.Columns {
		sum += r.Coefficients[i] * row[j]
	}
	return sum
}

// misses reports whether a row does not give total. One with a gap among the inputs does not miss.
func (r *Relation) misses(row []float64, total float64) bool {
	return math.Abs(total-r.value(row)) > r.Tolerance
}

// solve sets input i of the relation in a row, to the value of its kind that comes nearest to giving total.
func (r *Relation) solve(row []float64, i int, total float64, kinds []Kind) {
	j := r.Columns[i]
	row[j] = 0
	exact, least := (total-r.value(row))/r.Coefficients[i], math.Inf(1)
	if kinds[j].HasCoordinate() {
		row[j] = kinds[j].round(exact)
		if least = math.Abs(row[j] - exact); kinds[j].Step == 0 {
			least = max(least, r.Tolerance/math.Abs(r.Coefficients[i])) // or rounding errors would miss a spike
		}
	}
	for _, v := range kinds[j].Values {
		if away := math.Abs(v - exact); away <= least {
			row[j], least = v, away
		}
	}
}

// readRelation checks a column that follows from others, or solves for the one of those that is missing.
func (l *rowLaw) readRelation(e *evidence, j int) {
	r, total, missing, last := l.columns[j].Relation, e.row[j], 0, 0
	if e.outcomes[j] = noOutcome; math.IsNaN(total) {
		return
	}
	for i, input := range r.Columns {
		if math.IsNaN(e.row[input]) {
			missing, last = missing+1, i
		}
	}
	if missing == 1 {
		r.solve(e.row, last, total, l.kinds)
	}
	if low, high := l.kinds[j].bounds(); total < low || total > high || r.misses(e.row, total) {
		e.outcomes[j] = newOutcome
		if e.impossible++; missing == 1 {
			e.row[r.Columns[last]] = math.NaN()
		}
	} else if missing == 1 {
		// A density of the input becomes one of the total, and a probability stays as it is.
		if input := r.Columns[last]; l.kinds[input].Step < 1 && l.kinds[input].Outcome(e.row[input]) < 0 {
			e.logMeasure -= math.Log(math.Abs(r.Coefficients[last]))
		}
	}
}

// derive fills the gaps of a row that follow from its other cells, and reports whether they are within their bounds.
func (l *rowLaw) derive(row []float64) (possible bool) {
	possible = true
	for j := range l.columns {
		if c := &l.columns[j]; c.Relation != nil && math.IsNaN(row[j]) {
			row[j] = c.round(c.Relation.value(row))
			possible = possible && !c.Relation.misses(row, row[j])
		}
	}
	return possible
}

// mend changes the inputs that were gaps until the relations of a filled row hold. They share what
// is missing from a total in proportion to their sizes, as the parts of a sum of counts would.
func (l *rowLaw) mend(row []float64, outcomes []int) {
	for j := range l.columns {
		r := l.columns[j].Relation
		if r == nil {
			continue
		}
		size := func(i int) float64 { return math.Abs(r.Coefficients[i]*row[r.Columns[i]]) + r.Tolerance + 1e-300 }
		// The second round makes up for what bounds and steps held back.
		for round := range 2 {
			for i := 0; i < len(r.Columns) && r.misses(row, row[j]); i++ {
				if outcomes[r.Columns[i]] != anyOutcome {
					continue
				}
				later := 0.0
				for next := i + 1; next < len(r.Columns) && round == 0; next++ {
					if outcomes[r.Columns[next]] == anyOutcome {
						later += size(next)
					}
				}
				r.solve(row, i, row[j]-(row[j]-r.value(row))*later/(later+size(i)), l.kinds)
			}
		}
	}
}
