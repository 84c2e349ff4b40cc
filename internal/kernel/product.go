package kernel

// A Mode varies what Mul computes.
type Mode uint8

const (
	Set        Mode = 0      // replace c
	Add        Mode = 1 << 0 // add to c
	TransposeA Mode = 1 << 1 // use aᵀ in place of a
)

// Mul sets c to a·b, or as mode says. c must not overlap a or b.
func Mul(c, a, b Matrix, mode Mode) {
	down, along := a.Stride, 1
	if mode&TransposeA != 0 {
		down, along = along, down
		filled(&a, b.Rows, c.Rows)
	} else {
		filled(&a, c.Rows, b.Rows)
	}
	if filled(&b, b.Rows, c.Cols); !filled(&c, c.Rows, c.Cols) {
		return
	}
	// A deep product goes by slices of b, each of which stays in cache while a passes over it.
	const depth = 96
	add := int(mode & Add)
	for left := b.Rows; ; add = 1 {
		if b.Rows = left; left > 2*depth {
			b.Rows = depth
		}
		mul(&c, &a, &b, down, along, add)
		if left -= b.Rows; left == 0 {
			return
		}
		a.Data, b.Data = a.Data[depth*along:], b.Data[depth*b.Stride:]
	}
}

// mulGo takes entry (i, k) of the left factor from a.Data[i*down+k*along]. It keeps two
// rows and four columns of c in registers. An odd last row stands in for both.
func mulGo(c, a, b *Matrix, down, along, add int) {
	left, right, depth, stride := a.Data, b.Data, b.Rows, b.Stride
	for i := 0; i < c.Rows; i += 2 {
		next := min(i+1, c.Rows-1)
		upper, lower, gap := row(c, i), row(c, next), (next-i)*down
		if add == 0 {
			clear(upper)
			clear(lower)
		}
		j := 0
		for ; j+4 <= len(upper); j += 4 {
			mulTile((*[4]float64)(upper[j:]), (*[4]float64)(lower[j:]), left, right, i*down, gap, along, j, stride, depth)
		}
		for ; j < len(upper); j++ {
			u, l := upper[j], lower[j]
			for k, p, q := 0, i*down, j; k < depth; k, p, q = k+1, p+along, q+stride {
				u, l = u+left[p]*right[q], l+left[p+gap]*right[q]
			}
			upper[j], lower[j] = u, l
		}
	}
}

// mulTile adds to u and l the products of left from p and p + gap on with right from q on.
func mulTile(u, l *[4]float64, left, right []float64, p, gap, along, q, stride, depth int) {
	u0, u1, u2, u3, l0, l1, l2, l3 := u[0], u[1], u[2], u[3], l[0], l[1], l[2], l[3]
	for ; depth > 0; depth, p, q = depth-1, p+along, q+stride {
		// A bounds check between two columns keeps the compiler from spilling their products.
		x, y := left[p], left[p+gap]
		z0, z1 := right[q], right[q+1]
		u0, l0, u1, l1 = u0+x*z0, l0+y*z0, u1+x*z1, l1+y*z1
		z0, z1 = right[q+2], right[q+3]
		u2, l2, u3, l3 = u2+x*z0, l2+y*z0, u3+x*z1, l3+y*z1
	}
	u[0], u[1], u[2], u[3], l[0], l[1], l[2], l[3] = u0, u1, u2, u3, l0, l1, l2, l3
}

// AddDots adds a·bᵀ to c: entry (i, j) gains the dot product of row i of a and row j of b.
func AddDots(c, a, b Matrix) {
	filled(&b, c.Cols, a.Cols)
	if some := filled(&a, c.Rows, a.Cols); filled(&c, c.Rows, c.Cols) && some {
		addDots(&c, &a, &b)
	}
}

// addDotsGo works on squares of two by two. An odd last row or column stands in for both.
func addDotsGo(c, a, b *Matrix) {
	for i := 0; i < c.Rows; i += 2 {
		below := min(i+1, c.Rows-1)
		upper, lower, a0 := row(c, i), row(c, below), row(a, i)
		a1 := row(a, below)[:len(a0)]
		for j := 0; j < c.Cols; j += 2 {
			beside := min(j+1, c.Cols-1)
			b0, b1 := row(b, j)[:len(a0)], row(b, beside)[:len(a0)]
			s00, s01, s10, s11 := upper[j], upper[beside], lower[j], lower[beside]
			for k, x := range a0 {
				y, z, w := a1[k], b0[k], b1[k]
				s00, s01, s10, s11 = s00+x*z, s01+x*w, s10+y*z, s11+y*w
			}
			upper[j], upper[beside], lower[j], lower[beside] = s00, s01, s10, s11
		}
	}
}

// Dot returns the dot product of x and y.
func Dot(x, y []float64) float64 {
	need(len(y), len(x))
	return dot(x, y)
}

func dotGo(x, y []float64) float64 {
	var even, odd float64
	for ; len(x) >= 2 && len(y) >= 2; x, y = x[2:], y[2:] {
		even, odd = even+x[0]*y[0], odd+x[1]*y[1]
	}
	if len(x) > 0 {
		even += x[0] * y[0]
	}
	return even + odd
}

// Sum returns the sum of x.
func Sum(x []float64) float64 { return sum(x) }

func sumGo(x []float64) (sum float64) {
	for _, v := range x {
		sum += v
	}
	return sum
}

// Peak runs rounds of independent multiply-adds that touch no memory, and returns how
// many it did. Benchmarks measure other kernels against it.
func Peak(rounds int) float64 { return peak(rounds) }

func peakGo(rounds int) float64 {
	var a, b, c, d, e, f, g, h float64
	one := float64(min(rounds, 1))
	for range rounds {
		a, b, c, d, e, f, g, h = a*one+1, b*one+1, c*one+1, d*one+1, e*one+1, f*one+1, g*one+1, h*one+1
	}
	return a + b + c + d + e + f + g + h
}
