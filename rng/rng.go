// Package rng gives seeded random numbers in bulk, addressed by row.
//
// A [Stream] is an endless table of random numbers. Row i depends only on the seed
// and on i, so a draw can be split among threads or machines in any way and still give
// the same rows. One seed gives the same uniform numbers on every target, and normal
// numbers that agree to about 1e-13.
//
// The generator is Threefry-2×64 with 14 rounds, keyed by the seed, with the row and
// the column as its counter. It is not cryptographic.
package rng

import (
	"math/rand/v2"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/kernel"
	"github.com/sbridge/sbridge/linalg"
)

// A Stream is a value: drawing from it does not change it, so drawing twice gives the
// same numbers twice. [Stream.Skip] moves on to later rows, and [Stream.Fork] gives an
// independent stream. The zero Stream is New(0).
type Stream struct {
	key   kernel.Key
	first uint64
	rows  []uint64 // if not nil, row i is first + rows[i], and there are no others
}

// Normals count their columns up from 0. The other uses of a key take the last ones.
const (
	uniformSlot = 1<<64 - 1 - iota
	forkSlot
	randSlot
)

// New returns the stream of a seed.
func New(seed uint64) Stream { return Stream{key: kernel.Key{seed}} }

// Skip returns the stream whose row 0 is row n of s.
func (s Stream) Skip(n uint64) Stream {
	if s.rows != nil {
		s.rows = s.rows[n:]
	} else {
		s.first += n
	}
	return s
}

// Pick returns the finite stream whose row i is row rows[i] of s. It keeps the slice, and
// panics if s is itself finite.
func (s Stream) Pick(rows []uint64) Stream {
	if s.rows != nil {
		panic("rng: rows are picked from a finite stream")
	}
	return Stream{s.key, s.first, rows}
}

// counting holds 0, 1, 2, …. It never changes.
var counting = func() (rows [1024]uint64) {
	for i := range rows {
		rows[i] = uint64(i)
	}
	return rows
}()

// run returns the numbers of the rows from lo on, at least one and no further than hi, as
// offsets from first.
func (s *Stream) run(lo, hi int) (offsets []uint64, first uint64) {
	if s.rows != nil {
		return s.rows[lo:hi:len(s.rows)], s.first
	}
	return counting[:min(hi-lo, len(counting))], s.first + uint64(lo)
}

// Fork returns a stream that is independent of s and of its forks with other labels.
// It has skipped as many rows as s has.
func (s Stream) Fork(label uint64) Stream {
	x, y := kernel.Threefry(s.key, label, forkSlot)
	return Stream{kernel.Key{x, y}, s.first, s.rows}
}

// Uniforms sets dst[i] to the uniform number of row i, in [0, 1).
func (s Stream) Uniforms(dst []float64) {
	for lo := 0; lo < len(dst); {
		rows, first := s.run(lo, len(dst))
		kernel.Uniforms(dst[lo:lo+len(rows)], s.key, rows, first, uniformSlot)
		lo += len(rows)
	}
}

// Normals sets row i of dst to the first standard normal numbers of row i of the stream.
func (s Stream) Normals(dst linalg.Matrix) {
	const width = 128
	arena := block.Borrow()
	defer arena.Return()
	columns := arena.Matrix(dst.Cols, width)
	for lo := 0; lo < dst.Rows; lo += width {
		n := min(width, dst.Rows-lo)
		s.Skip(uint64(lo)).NormalColumns(columns.ColRange(0, n))
		kernel.Transpose(dst.RowRange(lo, lo+n), columns.ColRange(0, n))
	}
}

// NormalColumns fills dst with the transpose of what [Stream.Normals] gives: column j
// is row j of the stream. It is the faster of the two.
func (s Stream) NormalColumns(dst linalg.Matrix) {
	for lo := 0; lo < dst.Cols; {
		rows, first := s.run(lo, dst.Cols)
		kernel.Normals(dst.ColRange(lo, lo+len(rows)), s.key, rows, first, 0)
		lo += len(rows)
	}
}

// Rand returns an ordinary sequential generator seeded by s, for shuffles and the like.
func (s Stream) Rand() *rand.Rand {
	rows, first := s.run(0, 1)
	return rand.New(rand.NewPCG(kernel.Threefry(s.key, first+rows[0], randSlot)))
}
