package kernel

// A Mode varies what Mul computes.
type Mode uint8

const (
	Set        Mode = 0      // replace c
	Add        Mode = 1 << 0 // add to c
	TransposeA Mode = 1 << 1 // use aᵀ in place of a
)

// Mul sets c to a·b, or as mode says. c must not overlap a or b.
func Mul(c, a, b Matrix, mode Mode) { mulGo(c, a, b, mode) }

func mulGo(c, a, b Matrix, mode Mode) {
	down, along := a.Stride, 1
	if mode&TransposeA != 0 {
		down, along = along, down
	}
	for i := range c.Rows {
		ci := row(c, i)
		if mode&Add == 0 {
			clear(ci)
		}
		for k := range b.Rows {
			aik := a.Data[i*down+k*along]
			for j, v := range row(b, k) {
				ci[j] += aik * v
			}
		}
	}
}

// AddDots adds a·bᵀ to c: entry (i, j) gains the dot product of row i of a and row j of b.
func AddDots(c, a, b Matrix) { addDotsGo(c, a, b) }

func addDotsGo(c, a, b Matrix) {
	for i := range c.Rows {
		for j := range c.Cols {
			c.Data[i*c.Stride+j] += dotGo(row(a, i), row(b, j))
		}
	}
}

// Dot returns the dot product of x and y.
func Dot(x, y []float64) float64 { return dotGo(x, y) }

func dotGo(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// Sum returns the sum of x.
func Sum(x []float64) float64 { return sumGo(x) }

func sumGo(x []float64) (sum float64) {
	for _, v := range x {
		sum += v
	}
	return sum
}
