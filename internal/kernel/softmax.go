package kernel

import "math"

// negligible is the exponent below which a term cannot change a sum that holds a 1.
// Such terms become exactly zero, which also keeps subnormals out of later products.
const negligible = -40

// Exponentiate does the work of a softmax down each column of p. It stores the
// column's largest entry in top, replaces each entry x by e^(x − top), and stores
// their sum, added from the first row to the last, in sum. Entries may be −Inf if
// each column has one that is finite. A NaN or +Inf makes its column's sum NaN.
func Exponentiate(p Matrix, top, sum []float64) { exponentiateGo(p, top, sum) }

func exponentiateGo(p Matrix, top, sum []float64) {
	top, sum = top[:p.Cols], sum[:p.Cols]
	copy(top, row(p, 0))
	for k := 1; k < p.Rows; k++ {
		for j, v := range row(p, k) {
			if v > top[j] {
				top[j] = v
			}
		}
	}
	clear(sum)
	for k := range p.Rows {
		pk := row(p, k)
		for j, v := range pk {
			pk[j] = expOrZero(v - top[j])
			sum[j] += pk[j]
		}
	}
}

func expOrZero(x float64) float64 {
	if x < negligible {
		return 0
	}
	return math.Exp(x)
}

// Exp sets dst to e^x for x up to 700, and to 0 for x below −40. dst may be x.
func Exp(dst, x []float64) { expGo(dst, x) }

func expGo(dst, x []float64) {
	for i := range dst {
		dst[i] = expOrZero(x[i])
	}
}

// AddLog adds log x to dst. Each x is a positive normal number, or NaN, which is passed on.
func AddLog(dst, x []float64) { addLogGo(dst, x) }

func addLogGo(dst, x []float64) {
	for i := range dst {
		dst[i] += math.Log(x[i])
	}
}

// Choose draws a row for each column j of p: the first at which the column's running
// sum exceeds level[j], or the last row if none does. The entries of p are not negative.
func Choose(dst []int, p Matrix, level []float64) { chooseGo(dst, p, level) }

func chooseGo(dst []int, p Matrix, level []float64) {
	for j := range p.Cols {
		k := 0
		for sum := p.Data[j]; k < p.Rows-1 && sum <= level[j]; sum += p.Data[k*p.Stride+j] {
			k++
		}
		dst[j] = k
	}
}
