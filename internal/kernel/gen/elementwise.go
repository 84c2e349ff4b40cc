package main

var elementwiseKernels = []kernel{
	{name: "hadamard", parameters: "dst, a, b *Matrix", body: hadamard},
	{name: "addHadamard", parameters: "dst, a, b *Matrix", body: addHadamard},
	{name: "affine", parameters: "dst, src *Matrix, from, scale, to []float64", body: affine},
	{name: "combine", parameters: "dst *Matrix, a float64, x *Matrix, b float64, y *Matrix, c float64, z *Matrix", body: combine},
	{name: "divide", parameters: "dst, x, y []float64", body: divide},
	{name: "sqrt", parameters: "dst, x []float64", body: sqrt},
}

// mapMatrices sets each entry of the matrix dst to f of the same entry of the named ones.
func (m *machine) mapMatrices(names []string, f func(in []bundle) bundle) {
	cursors := []cursor{m.cursor("dst")}
	for _, name := range names {
		cursors = append(cursors, m.cursor(name))
	}
	m.down(m.rows("dst"), func() {
		m.across(m.cols("dst"), 2, func(j *register) {
			var in []bundle
			for _, c := range cursors[1:] {
				in = append(in, m.load(entry(c.row, j)))
			}
			m.store(entry(cursors[0].row, j), f(in))
		})
	}, cursors...)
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
	m.mapMatrices([]string{"a", "b"}, func(in []bundle) bundle { return m.mul(in[0], in[1]) })
}

func addHadamard(m *machine) {
	m.mapMatrices([]string{"a", "b", "dst"}, func(in []bundle) bundle { return m.fma(in[0], in[1], in[2]) })
}

func combine(m *machine) {
	a, b, c := m.scalar("a"), m.scalar("b"), m.scalar("c")
	m.mapMatrices([]string{"x", "y", "z"}, func(in []bundle) bundle {
		return m.fma(in[2], c, m.fma(in[1], b, m.mul(in[0], a)))
	})
}

func affine(m *machine) {
	dst, src, i := m.cursor("dst"), m.cursor("src"), m.constantInteger(0)
	coefficient := func(name string, missing float64) bundle {
		v := m.number(missing)
		m.when(m.word(name+"_len"), atLeast, 1, func() { m.assign(v, m.splat(entry(m.word(name+"_base"), i))) })
		return v
	}
	m.down(m.rows("dst"), func() {
		from, scale, to := coefficient("from", 0), coefficient("scale", 1), coefficient("to", 0)
		m.across(m.cols("dst"), 4, func(j *register) {
			m.store(entry(dst.row, j), m.fma(m.sub(m.load(entry(src.row, j)), from), scale, to))
		})
		m.increase(i, 1)
	}, dst, src)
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
