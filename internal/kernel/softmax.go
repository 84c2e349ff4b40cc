package kernel

import "math"

// negligible is the exponent below which a term cannot change a sum that holds a 1.
// Such terms become exactly zero, which also keeps subnormals out of later products.
const negligible = -40

// Exponentiate does the work of a softmax down each column of p. It stores the
// column's largest entry in top, replaces each entry x by e^(x − top), and stores
// their sum, added from the first row to the last, in sum. Entries may be −Inf if
// each column has one that is finite. A NaN or +Inf makes its column's sum NaN.
func Exponentiate(p Matrix, top, sum []float64) {
	need(min(len(top), len(sum)), p.Cols)
	if filled(&p, p.Rows, p.Cols) {
		exponentiate(&p, top, sum)
	}
}

func exponentiateGo(p *Matrix, top, sum []float64) {
	top = top[:p.Cols]
	sum = sum[:len(top)]
	copy(top, row(p, 0))
	for k := 1; k < p.Rows; k++ {
		for j, v := range row(p, k)[:len(top)] {
			if v > top[j] {
				top[j] = v
			}
		}
	}
	clear(sum)
	for k := range p.Rows {
		pk := row(p, k)[:len(top)]
		for j, v := range pk {
			if v -= top[j]; v < negligible {
				pk[j] = 0
			} else {
				pk[j] = quickExp(v)
				sum[j] += pk[j]
			}
		}
	}
}

// powers holds 2^(i/256). It never changes.
var powers = func() (table [256]float64) {
	for i := range table {
		table[i] = math.Exp2(float64(i) / 256)
	}
	return table
}()

// quickExp returns e^x for |x| up to 700, as 2^(n/256)·e^r with a whole n and a tiny r.
func quickExp(x float64) float64 {
	const shifter = 0x1.8p52 + 1023<<8 // leaves n in the low bits, with the exponent's bias
	shifted := x*(256/math.Ln2) + shifter
	n := math.Float64bits(shifted)
	x -= (shifted - shifter) * (math.Ln2 / 256)
	return math.Float64frombits(n>>8<<52) * powers[n%256] * (1 + x*(1+x*(1.0/2+x*(1.0/6+x*(1.0/24)))))
}

// Exp sets dst to e^x for x up to 700, and to 0 for x below −40. dst may be x.
func Exp(dst, x []float64) {
	need(len(x), len(dst))
	exp(dst, x)
}

func expGo(dst, x []float64) {
	for i := range dst {
		if v := x[i]; v < negligible {
			dst[i] = 0
		} else {
			dst[i] = quickExp(v)
		}
	}
}

// AddLog adds log x to dst. Each x is a positive normal number, or NaN, which is passed on.
func AddLog(dst, x []float64) {
	need(len(x), len(dst))
	addLog(dst, x)
}

func addLogGo(dst, x []float64) {
	for i := range dst {
		dst[i] += quickLog(x[i]) + 0*x[i] // passes NaN on
	}
}

// quickLog returns log x for a positive normal x. With x = 2^e·f and f in [√½, √2),
// log f is an odd series in s = (f−1)/(f+1).
func quickLog(x float64) float64 {
	const least = 0x3FE6A09E667F3BCD // the bits of √½
	carried := math.Float64bits(x) - least
	f := math.Float64frombits(carried&(1<<52-1) + least)
	s := (f - 1) / (f + 1)
	t := s * s
	u := t * t
	even := 2 + u*(2.0/5+u*(2.0/9+u*(2.0/13+u*(2.0/17))))
	odd := 2.0/3 + u*(2.0/7+u*(2.0/11+u*(2.0/15+u*(2.0/19))))
	return float64(int32(int64(carried)>>52))*math.Ln2 + s*(even+t*odd)
}

// Choose draws a row for each column j of p: the first at which the column's running
// sum exceeds level[j], or the last row if none does. The entries of p are not negative.
func Choose(dst []int, p Matrix, level []float64) {
	need(min(len(dst), len(level)), p.Cols)
	if filled(&p, p.Rows, p.Cols) {
		choose(dst, &p, level)
	}
}

func chooseGo(dst []int, p *Matrix, level []float64) {
	for j := range p.Cols {
		k := 0
		for sum := p.Data[j]; k < p.Rows-1 && !(sum > level[j]); sum += p.Data[k*p.Stride+j] {
			k++
		}
		dst[j] = k
	}
}
