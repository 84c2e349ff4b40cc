package main

// This file holds the machine's loops and branches, and its access to arguments.

// when runs body if r stands in the relation c to n.
func (m *machine) when(r *register, c condition, n int, body func()) {
	skip := m.label()
	m.block(skip, func() {
		m.jumpIf(r, less+atLeast-c, n, skip)
		body()
	})
}

// either runs yes if r is positive, and otherwise no.
func (m *machine) either(r *register, yes, no func()) {
	end := m.label()
	m.block(end, func() {
		m.when(r, atLeast, 1, func() {
			yes()
			m.jump(end)
		})
		no()
	})
}

// chunks counts left down: as often as it can by the first size, then by the next, and so on.
func (m *machine) chunks(left *register, sizes []int, body func(size int)) {
	for _, size := range sizes {
		m.when(left, atLeast, size, func() {
			top, start := m.label(), len(m.code)
			m.loop(top, func() {
				body(size)
				if size == 1 {
					m.countDown(left, top)
				} else {
					m.increase(left, -size)
					m.jumpIf(left, atLeast, size, top)
				}
			})
			m.loops = append(m.loops, [2]int{start, len(m.code)})
		})
	}
}

// repeat runs body n times, and uses n up.
func (m *machine) repeat(n *register, body func()) {
	m.chunks(n, []int{1}, func(int) { body() })
}

// halves returns n, n/2 and so on, down to 1.
func halves(n int) (sizes []int) {
	for ; n > 0; n /= 2 {
		sizes = append(sizes, n)
	}
	return sizes
}

// bundles covers n entries with bundles of the given width, then with single vectors, and last
// with a partial one. Every entry thus goes through the same arithmetic, wherever it lies.
func (m *machine) bundles(n *register, widest int, body func()) {
	outer := m.width
	sizes := []int{widest * m.lanes, m.lanes}[:min(widest, 2)]
	m.chunks(n, sizes, func(size int) {
		m.width = size / m.lanes
		body()
	})
	m.when(n, atLeast, 1, func() {
		m.limit(n)
		m.partial = true
		body()
		m.partial = false
	})
	m.width = outer
}

// across is bundles, with the index of each bundle's first entry.
func (m *machine) across(n *register, widest int, body func(j *register)) {
	j := m.constantInteger(0)
	m.bundles(n, widest, func() {
		body(j)
		m.increase(j, m.width*m.lanes)
	})
}

// A walk runs body for each bundle of a matrix's columns, as across does.
type walk func(body func(j *register))

// columns returns the walk across the named matrix.
func (m *machine) columns(name string, widest int) walk {
	return func(body func(*register)) { m.across(m.cols(name), widest, body) }
}

// ifLone runs body if the named matrix is one vector wide, as the block of a lone point is.
// Such a block would spend its time in the branches of across, so body gets a walk with none.
func (m *machine) ifLone(name string, body func(columns walk)) {
	cols := m.cols(name)
	m.when(cols, less, m.lanes+1, func() {
		m.when(cols, atLeast, m.lanes, func() {
			first := m.constantInteger(0)
			body(func(visit func(*register)) { visit(first) })
		})
	})
}

// A parameter is one word of a function's arguments.
type parameter struct {
	name   string
	offset int
}

// word loads an integer or a pointer from the arguments. The words of a slice x are
// x_base and x_len.
func (m *machine) word(name string) *register { return m.argument(m.parameter(name)) }

// scalar loads a 64-bit argument into every lane.
func (m *machine) scalar(name string) bundle { return bundle{m.broadcastArgument(m.parameter(name))} }

func (m *machine) parameter(name string) parameter {
	p, ok := m.parameters[name]
	if !ok {
		panic("no parameter " + name)
	}
	return p
}

// These load the fields of a *Matrix argument. The stride comes in bytes.

func (m *machine) data(name string) *register   { return m.field(name, 0) }
func (m *machine) rows(name string) *register   { return m.field(name, 3) }
func (m *machine) cols(name string) *register   { return m.field(name, 4) }
func (m *machine) stride(name string) *register { return m.bytes(m.field(name, 5)) }

func (m *machine) field(name string, word int) *register {
	return m.loadInteger(at(m.word(name)).plus(8 * word))
}

// row returns a pointer to row i of a matrix argument.
func (m *machine) row(name string, i *register) *register {
	p := m.times(m.stride(name), i)
	m.increaseBy(p, m.data(name))
	return p
}

// A cursor walks down the rows of a matrix.
type cursor struct{ row, stride *register }

func (m *machine) cursor(name string) cursor { return cursor{m.data(name), m.stride(name)} }

// column returns a cursor at the top of column j.
func (m *machine) column(name string, j *register) cursor {
	return cursor{m.locate(entry(m.data(name), j)), m.stride(name)}
}

// down runs body n times, and moves the cursors one row on after each.
func (m *machine) down(n *register, body func(), cursors ...cursor) {
	m.repeat(n, func() {
		body()
		for _, c := range cursors {
			m.increaseBy(c.row, c.stride)
		}
	})
}

// A band addresses a few evenly spaced rows, with one pointer for every three.
type band struct {
	pointers []*register
	stride   *register
}

// band takes over the pointer first.
func (m *machine) band(first, stride *register, rows int) band {
	b := band{[]*register{first}, stride}
	for i := 3; i < rows; i += 3 {
		next := m.locate(b.row(i - 1))
		m.increaseBy(next, stride)
		b.pointers = append(b.pointers, next)
	}
	return b
}

func (b band) row(i int) address {
	if i%3 == 0 {
		return at(b.pointers[i/3])
	}
	return address{base: b.pointers[i/3], index: b.stride, scale: i % 3}
}
