package main

var elementwiseKernels = []kernel{
	{name: "hadamard", parameters: "dst, a, b *Matrix", body: hadamard,
		size: "dst.Rows, dst.Cols, 1", piece: "new(at.cells(dst)), new(at.cells(a)), new(at.cells(b))"},
	{name: "addHadamard", parameters: "dst, a, b *Matrix", body: addHadamard,
		size: "dst.Rows, dst.Cols, 1", piece: "new(at.cells(dst)), new(at.cells(a)), new(at.cells(b))"},
	{name: "affine", parameters: "dst, src *Matrix, from, scale, to []float64", body: affine,
		size: "dst.Rows, dst.Cols, 1", piece: "new(at.cells(dst)), new(at.cells(src)), after(from, at.i.lo), after(scale, at.i.lo), after(to, at.i.lo)"},
	{name: "combine", parameters: "dst *Matrix, a float64, x *Matrix, b float64, y *Matrix, c float64, z *Matrix, scale, to []float64", body: combine,
		size: "dst.Rows, dst.Cols, 1", piece: "new(at.cells(dst)), a, new(at.cells(x)), b, new(at.cells(y)), c, new(at.cells(z)), after(scale, at.i.lo), after(to, at.i.lo)"},
	{name: "divide", parameters: "dst, x, y []float64", body: divide,
		size: "1, len(dst), 1", piece: "part(dst, at.j), part(x, at.j), part(y, at.j)"},
	{name: "sqrt", parameters: "dst, x []float64", body: sqrt,
		size: "1, len(dst), 1", piece: "part(dst, at.j), part(x, at.j)"},
}

// A formula gives an entry of a result from the same entry of the inputs.
type formula func(in []bundle) bundle

// mapMatrices fills the matrix dst from the named ones, by the formula that f makes for each row i.
func (m *machine) mapMatrices(names []string, widest int, f func(i *register) formula) {
	rows := func(columns walk) {
		cursors, i := []cursor{m.cursor("dst")}, m.constantInteger(0)
		for _, name := range names {
			cursors = append(cursors, m.cursor(name))
		}
		m.down(m.rows("dst"), func() {
			result := f(i)
			columns(func(j *register) {
				var in []bundle
				for _, c := range cursors[1:] {
					in = append(in, m.load(entry(c.row, j)))
				}
				m.store(entry(cursors[0].row, j), result(in))
			})
			m.increase(i, 1)
		}, cursors...)
	}
	end := m.label()
	m.block(end, func() {
		m.ifLone("dst", func(columns walk) {
			rows(columns)
			m.jump(end)
		})
		rows(m.columns("dst", widest))
	})
}

// entryOr returns entry i of the named slice in every lane, or missing if the slice is empty.
func (m *machine) entryOr(name string, i *register, missing float64) bundle {
	v := m.number(missing)
	m.when(m.word(name+"_len"), atLeast, 1, func() { m.assign(v, m.splat(entry(m.word(name+"_base"), i))) })
	return v
}

// mapSlices sets each entry of the slice dst to f of the same entry of the named ones,
// which f loads when it needs them.
func (m *machine) mapSlices(widest int, f func(load func(name string) bundle) bundle) {
	m.across(m.word("dst_len"), widest, func(j *register) {
		result := f(func(name string) bundle { return m.load(entry(m.word(name+"_base"), j)) })
		m.store(entry(m.word("dst_base"), j), result)
	})
}

func hadamard(m *machine) {
	m.mapMatrices([]string{"a", "b"}, 4, func(*register) formula {
		return func(in []bundle) bundle { return m.mul(in[0], in[1]) }
	})
}

func addHadamard(m *machine) {
	m.mapMatrices([]string{"a", "b", "dst"}, 4, func(*register) formula {
		return func(in []bundle) bundle { return m.fma(in[0], in[1], in[2]) }
	})
}

func combine(m *machine) {
	a, b := m.scalar("a"), m.scalar("b")
	m.mapMatrices([]string{"x", "y", "z"}, 2, func(i *register) formula {
		c, to := m.mul(m.entryOr("scale", i, 1), m.scalar("c")), m.entryOr("to", i, 0)
		return func(in []bundle) bundle { return m.fma(in[2], c, m.fma(in[1], b, m.fma(in[0], a, to))) }
	})
}

func affine(m *machine) {
	m.mapMatrices([]string{"src"}, 4, func(i *register) formula {
		from, scale, to := m.entryOr("from", i, 0), m.entryOr("scale", i, 1), m.entryOr("to", i, 0)
		return func(in []bundle) bundle { return m.fma(m.sub(in[0], from), scale, to) }
	})
}

func divide(m *machine) {
	m.mapSlices(1, func(load func(string) bundle) bundle { return m.div(load("x"), load("y")) })
}

func sqrt(m *machine) {
	m.mapSlices(1, func(load func(string) bundle) bundle {
		x := load("x")
		return m.sqrt(m.zeroWhereLess(x, x, m.number(0)))
	})
}
