package main

var layoutKernels = []kernel{
	{name: "transpose", parameters: "dst, src *Matrix", body: transpose,
		size: "dst.Rows, dst.Cols, 1", piece: "new(at.cells(dst)), new(view(src, at.j, at.i))"},
	{name: "gather", parameters: "dst, src *Matrix, index []int", body: gather,
		size: "dst.Rows, dst.Cols, 1", piece: "new(at.cells(dst)), new(view(src, span{0, src.Rows}, at.i)), part(index, at.j)"},
	{name: "gatherPlanes", parameters: "dst, src *Matrix, index []int, x, y *Matrix", body: gatherPlanes,
		size: "dst.Rows, dst.Cols, 1", piece: "new(at.cells(dst)), new(view(src, span{0, src.Rows}, span{3 * at.i.lo, 3 * at.i.hi})), part(index, at.j), new(at.cells(x)), new(at.cells(y))"},
	{name: "widen", parameters: "dst []float64, src []byte", body: widen,
		size: "1, len(dst), 1", piece: "part(dst, at.j), src[4*at.j.lo:]"},
}

func transpose(m *machine) {
	m.rowsToColumns(func(j *register, n int) []*register {
		rows, stride := []*register{m.row("src", j)}, m.stride("src")
		for len(rows) < n {
			rows = append(rows, m.locate(address{base: rows[len(rows)-1], index: stride, scale: 1}))
		}
		return rows
	})
}

func gather(m *machine) { m.rowsToColumns(m.listedRows) }

// listedRows points to the n rows of src that index lists from j on.
func (m *machine) listedRows(j *register, n int) (rows []*register) {
	index, stride := m.locate(entry(m.word("index_base"), j)), m.stride("src")
	for k := range n {
		rows = append(rows, m.times(m.loadInteger(at(index).plus(8*k)), stride))
	}
	data := m.data("src")
	for _, row := range rows {
		m.increaseBy(row, data)
	}
	return rows
}

// gatherPlanes goes down a few columns at a time, in pairs.
func gatherPlanes(m *machine) {
	j := m.constantInteger(0)
	m.chunks(m.cols("dst"), []int{4, 1}, func(n int) {
		rows, few := m.listedRows(j, n), min(n, 2)
		dst, x, y := m.column("dst", j), m.column("x", j), m.column("y", j)
		m.down(m.rows("dst"), func() {
			for k := 0; k < n; k += 2 {
				left, right := at(rows[k]), at(rows[k+few-1])
				first, second := m.loadFew(left, 2), m.loadFew(right, 2)
				sum := m.zipFew(first, second, 0)
				m.addProduct(sum, m.zipFew(first, second, 1), m.loadFew(at(x.row).plus(8*k), few))
				m.addProduct(sum, m.zipFew(m.loadFew(left.plus(16), 1), m.loadFew(right.plus(16), 1), 0), m.loadFew(at(y.row).plus(8*k), few))
				m.storeFew(at(dst.row).plus(8*k), sum, few)
			}
			for _, row := range rows {
				m.increase(row, 24)
			}
		}, dst, x, y)
		m.increase(j, n)
	})
}

// rowsToColumns fills dst, where source points to the rows that become n columns from j on.
// It takes eight at a time, so as to write whole cache lines, and moves them in squares of
// two by two, which suit every shape.
func (m *machine) rowsToColumns(source func(j *register, n int) []*register) {
	j := m.constantInteger(0)
	m.chunks(m.cols("dst"), halves(8), func(n int) {
		rows := source(j, n)
		dst := m.column("dst", j)
		m.chunks(m.rows("dst"), halves(2), func(height int) {
			pieces := build(n, func(k int) *register { return m.loadFew(at(rows[k]), height) })
			for lane := range height {
				for k := 0; k < n; k += 2 {
					pair := m.zipFew(pieces[k], pieces.at(k+1), lane)
					m.storeFew(at(dst.row).plus(8*k), pair, min(n, 2))
				}
				m.increaseBy(dst.row, dst.stride)
			}
			for _, row := range rows {
				m.increase(row, 8*height)
			}
		})
		m.increase(j, n)
	})
}

// widen takes a whole number of vectors.
func widen(m *machine) {
	dst, src := m.word("dst_base"), m.word("src_base")
	m.chunks(m.word("dst_len"), []int{4 * m.lanes, m.lanes}, func(n int) {
		for k := 0; k < n; k += m.lanes {
			m.storeVector(at(dst).plus(8*k), m.loadFloat32(at(src).plus(4*k)))
		}
		m.increase(dst, 8*n)
		m.increase(src, 4*n)
	})
}
