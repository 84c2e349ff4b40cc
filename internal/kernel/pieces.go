//go:build !purego && (amd64 || arm64 || (wasm && go1.27))

package kernel

// The runtime cannot stop a goroutine that is in assembly, and the garbage collector makes
// all others wait for it. So the dispatchers cut a long call into pieces, and the runtime
// has its chance at the start of the Go function that takes each.
//
// The work of a call is a box: the rows and columns of its result, and the depth, which is
// the number of terms in each entry.
const (
	// maxWork bounds the volume of a piece. The slowest kernels then take about as long as
	// the scheduler's time slice, and the fastest still dwarf the cost of a call.
	maxWork = 1 << 22

	// maxDepth bounds the depth of a piece, and leaves room for a product's full tile.
	// Depth is cut at its multiples alone, so the order of a sum depends only on its length.
	maxDepth = 1 << 16

	// Long sides are cut at multiples of grain, which splits no vector, band of a product
	// or pair of normals.
	grain = 96
)

// long reports whether a call needs more than one piece.
func long(rows, cols, depth int) bool {
	return depth > maxDepth || float64(rows)*float64(cols)*float64(max(depth, 1)) > maxWork
}

// A span is the indices from lo up to, but not including, hi.
type span struct{ lo, hi int }

// A piece is some rows i, columns j and terms k of a call's work.
type piece struct{ i, j, k span }

// eachPiece covers a box with pieces that are not long. Along each side they come in order.
func eachPiece(rows, cols, depth int, visit func(piece)) {
	for k := (span{}); ; k.lo = k.hi {
		k.hi += min(depth-k.lo, maxDepth)
		piece{span{0, rows}, span{0, cols}, k}.halve(visit)
		if k.hi == depth {
			return
		}
	}
}

// halve cuts the longer of p's rows and columns in two, until the pieces are not long.
func (p piece) halve(visit func(piece)) {
	if !long(p.i.len(), p.j.len(), p.k.len()) {
		visit(p)
		return
	}
	first, second := p, p
	if p.i.len() > p.j.len() {
		first.i, second.i = p.i.halves()
	} else {
		first.j, second.j = p.j.halves()
	}
	first.halve(visit)
	second.halve(visit)
}

func (s span) len() int { return s.hi - s.lo }

func (s span) halves() (span, span) {
	half := s.len() / 2
	if half > grain {
		half -= half % grain
	}
	return span{s.lo, s.lo + half}, span{s.lo + half, s.hi}
}

// cells returns p's part of a matrix that has the result's shape.
func (p piece) cells(m *Matrix) Matrix { return view(m, p.i, p.j) }

func view(m *Matrix, rows, cols span) Matrix {
	return Matrix{after(m.Data, rows.lo*m.Stride+cols.lo), rows.len(), cols.len(), m.Stride}
}

func part[T any](s []T, at span) []T { return s[at.lo:at.hi] }

// after returns s from entry n on. An empty s, which stands for a missing operand, stays empty.
func after(s []float64, n int) []float64 { return s[min(uint(n), uint(len(s))):] }
