// Package block provides the memory of blocks, and moves rows of tables in and out of
// them. A block is a matrix with one column for each point, as the kernels want it.
package block

import (
	"sync"

	"github.com/sbridge/sbridge/linalg"
)

// An Arena hands out scratch memory like a stack. Its contents start undefined.
// Once an arena has grown to fit a job, repeating that job allocates nothing.
type Arena struct {
	floats []float64
	ints   []int
	words  []uint64
	used   Mark
}

// A Mark is a level to which an arena can be rewound.
type Mark struct{ floats, ints, words int }

var arenas = sync.Pool{New: func() any { return new(Arena) }}

// Borrow returns an empty arena for the use of one goroutine.
func Borrow() *Arena { return arenas.Get().(*Arena) }

// Return gives the arena back, with all that it handed out.
func (a *Arena) Return() {
	a.used = Mark{}
	arenas.Put(a)
}

// Mark returns the present level.
func (a *Arena) Mark() Mark { return a.used }

// Rewind takes back all that was handed out since the mark.
func (a *Arena) Rewind(m Mark) { a.used = m }

// Floats returns n numbers.
func (a *Arena) Floats(n int) []float64 { return take(&a.floats, &a.used.floats, n) }

// Zeros returns n zeros.
func (a *Arena) Zeros(n int) []float64 {
	zeros := a.Floats(n)
	clear(zeros)
	return zeros
}

// Ints returns n integers.
func (a *Arena) Ints(n int) []int { return take(&a.ints, &a.used.ints, n) }

// Words returns n words of 64 bits.
func (a *Arena) Words(n int) []uint64 { return take(&a.words, &a.used.words, n) }

// Matrix returns a matrix. Rows whose length would map them all to the same few sets
// of the cache get a gap between them.
func (a *Arena) Matrix(rows, cols int) (m linalg.Matrix) {
	a.Place(&m, rows, cols)
	return m
}

// Place sets m to a Matrix. Copying a header that has just been written stalls the
// processor, and a call for one row has few nanoseconds to spare.
func (a *Arena) Place(m *linalg.Matrix, rows, cols int) {
	m.Rows, m.Cols, m.Stride = rows, cols, cols
	if cols%64 == 0 {
		m.Stride += line
	}
	m.Data = a.Floats(rows * m.Stride)
}

// line is the number of values in a cache line.
const line = 8

func take[T any](store *[]T, used *int, n int) []T {
	start := *used
	*used += (n + line - 1) &^ (line - 1)
	if *used > len(*store) {
		// What was handed out keeps the old store alive. Allocations this large start on a page.
		*store = make([]T, *used+*used/2+4096)
	}
	return (*store)[start : start+n : start+n]
}
