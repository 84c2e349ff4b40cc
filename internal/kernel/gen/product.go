package main

import (
	"math/bits"
	"slices"
)

var productKernels = []kernel{
	{name: "mul", parameters: "c, a, b *Matrix, down, along, add int", body: mul,
		size: "c.Rows, c.Cols, b.Rows", piece: "new(at.cells(c)), &Matrix{Data: after(a.Data, at.i.lo*down)}, new(view(b, at.k, at.j)), down, along, add", wholeDepth: true},
	{name: "addDots", parameters: "c, a, b *Matrix", body: addDots,
		size: "c.Rows, c.Cols, a.Cols", piece: "new(at.cells(c)), new(view(a, at.i, at.k)), new(view(b, at.j, at.k))"},
	{name: "dot", parameters: "x, y []float64", value: dot,
		size: "1, 1, len(x)", piece: "part(x, at.k), part(y, at.k)"},
	{name: "sum", parameters: "x []float64", value: sum,
		size: "1, 1, len(x)", piece: "part(x, at.k)"},
	{name: "peak", parameters: "rounds int", value: peak,
		size: "1, 1, rounds", piece: "at.k.len()"},
}

// bandHeights are the numbers of rows that a product takes at once. Each has its own
// code, so that the last few rows run as fast as the rest.
func (m *machine) bandHeights() []int {
	return slices.DeleteFunc([]int{6, 5, 4, 3, 2, 1}, func(height int) bool { return 2*height > m.accumulators })
}

// outer adds left(i)·right(k) to every tile[i][k]. It holds the shorter side in
// registers, and streams the other through one.
func (m *machine) outer(tile []bundle, left, right func(int) *register) {
	if len(tile) <= len(tile[0]) {
		held := build(len(tile), left)
		for k := range tile[0] {
			m.accumulate(build(len(tile), func(i int) *register { return tile[i][k] }), held, bundle{right(k)})
		}
		return
	}
	held := build(len(tile[0]), right)
	for i := range tile {
		m.accumulate(tile[i], bundle{left(i)}, held)
	}
}

func newTile(m *machine, rows, cols int) []bundle {
	tile := make([]bundle, rows)
	for i := range tile {
		tile[i] = build(cols, func(int) *register { return m.newVector() })
	}
	return tile
}

func (m *machine) clear(tile []bundle) {
	for _, row := range tile {
		for _, v := range row {
			m.zero(v)
		}
	}
}

// mul keeps a tile of c in registers while it runs down b. Every entry adds its terms
// in the same order, whatever the shape of its tile.
func mul(m *machine) {
	aRow, cRow := m.data("a"), m.data("c")
	down, along, bStride := m.bytes(m.word("down")), m.bytes(m.word("along")), m.stride("b")
	tiles := func(height int, columns walk) {
		columns(func(j *register) {
			tile := newTile(m, height, m.width)
			eachRowOfC := func(visit func(row bundle, a address)) {
				c := m.band(m.locate(entry(cRow, j)), m.stride("c"), height)
				for r, row := range tile {
					visit(row, c.row(r))
				}
			}
			m.either(m.word("add"), func() { eachRowOfC(m.loadInto) }, func() { m.clear(tile) })
			b := cursor{m.locate(entry(m.data("b"), j)), bStride}
			a := m.band(m.locate(at(aRow)), down, height)
			m.down(m.rows("b"), func() {
				m.outer(tile,
					func(r int) *register { return m.broadcast(a.row(r)) },
					func(k int) *register { return m.loadVector(at(b.row).plus(8 * m.lanes * k)) })
				for _, p := range a.pointers {
					m.increaseBy(p, along)
				}
			}, b)
			eachRowOfC(func(row bundle, a address) { m.store(a, row) })
		})
		m.increaseBy(aRow, m.times(m.constantInteger(height), down))
		m.increaseBy(cRow, m.times(m.constantInteger(height), m.stride("c")))
	}
	// A tile that is one vector wide needs more rows to hide the latency of its sums.
	rows := m.rows("c")
	m.ifLone("c", func(columns walk) { m.chunks(rows, []int{8}, func(height int) { tiles(height, columns) }) })
	m.chunks(rows, m.bandHeights(), func(height int) {
		widest := min(8, 1<<(bits.Len(uint(m.accumulators/height))-1))
		tiles(height, m.columns("c", widest))
	})
}

// addDots keeps a band of b in the nearest cache while the rows of a stream past it.
func addDots(m *machine) {
	j, aStride, bStride := m.constantInteger(0), m.stride("a"), m.stride("b")
	m.chunks(m.cols("c"), m.bandHeights(), func(cols int) {
		i := m.constantInteger(0)
		m.chunks(m.rows("c"), halves(min(6, m.accumulators/cols)), func(rows int) {
			tile := newTile(m, rows, cols)
			m.clear(tile)
			a, b := m.band(m.row("a", i), aStride, rows), m.band(m.row("b", j), bStride, cols)
			m.bundles(m.cols("a"), 1, func() {
				m.outer(tile,
					func(r int) *register { return m.loadVector(a.row(r)) },
					func(k int) *register { return m.loadVector(b.row(k)) })
				for _, p := range append(a.pointers, b.pointers...) {
					m.increase(p, 8*m.lanes)
				}
			})
			c := cursor{m.locate(entry(m.row("c", i), j)), m.stride("c")}
			for _, row := range tile {
				for k := 0; k < cols; k += 2 {
					cell, n := at(c.row).plus(8*k), min(2, cols-k)
					m.storeFew(cell, m.addFew(m.sumLanes(row[k], row[k+n-1]), m.loadFew(cell, n)), n)
				}
				m.increaseBy(c.row, c.stride)
			}
			m.increase(i, rows)
		})
		m.increase(j, cols)
	})
}

// total returns the sum of every lane of v.
func (m *machine) total(v bundle) *register {
	for len(v) > 1 {
		v = append(v[2:len(v):len(v)], m.binary(opAdd, v[0], v[1]))
	}
	return m.sumLanes(v[0], v[0])
}

// reduce runs across the slice x with a bundle of running sums, and returns their total.
func (m *machine) reduce(add func(sums bundle, x address, j *register)) *register {
	m.width = 4
	x, sums := m.word("x_base"), m.zeros()
	m.across(m.word("x_len"), len(sums), func(j *register) { add(sums[:m.width], entry(x, j), j) })
	return m.total(sums)
}

func dot(m *machine) *register {
	y := m.word("y_base")
	return m.reduce(func(sums bundle, x address, j *register) { m.accumulate(sums, m.load(x), m.load(entry(y, j))) })
}

func sum(m *machine) *register {
	return m.reduce(func(sums bundle, x address, _ *register) { m.update(sums, opAdd, x) })
}

func peak(m *machine) *register {
	m.width = m.accumulators
	counts, one := m.zeros(), m.number(1)
	m.repeat(m.word("rounds"), func() { m.accumulate(counts, one, one) })
	return m.total(counts)
}
