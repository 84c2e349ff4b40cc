package main

var randomKernels = []kernel{
	{name: "uniforms", parameters: "dst []float64, key Key, rows []uint64, first, slot uint64", body: uniforms,
		size: "1, len(dst), 1", piece: "part(dst, at.j), key, part(rows, at.j), first, slot"},
	{name: "normals", parameters: "dst *Matrix, key Key, rows []uint64, first, slot uint64", body: normals,
		size: "dst.Rows, dst.Cols, 1", piece: "new(at.cells(dst)), key, part(rows, at.j), first, slot+uint64(at.i.lo/2)"},
}

// A generator computes Threefry for the counters (first + a row, slot).
type generator struct {
	*machine
	injections [6]func() bundle // what x and y gain after rounds 4, 8 and 12
	first      func() bundle    // plus the key
	y          bundle           // a variable: the slot, plus the key
}

func newGenerator(m *machine) *generator {
	k0, k1 := m.scalar("key_0"), m.scalar("key_1")
	k2 := m.xor(m.xor(k0, k1), m.bits(0x1BD11BDAA9FC1A22))
	g := &generator{machine: m, y: m.addBits(m.scalar("slot"), k1), first: m.park(m.addBits(m.scalar("first"), k0))}
	schedule := []bundle{k1, k2, k0, k1}
	for i := range 3 {
		g.injections[2*i] = m.park(schedule[i])
		g.injections[2*i+1] = m.park(m.addBits(schedule[i+1], m.bits(uint64(i+1))))
	}
	return g
}

// bitsOf returns the random bits of a bundle of rows.
func (g *generator) bitsOf(rows bundle) (x, y bundle) {
	x, y = g.addBits(rows, g.addBits(g.first(), g.y)), g.y
	for round, turn := range []int{16, 42, 12, 31, 16, 32, 24, 21, 16, 42, 12, 31, 16, 32} {
		if round > 0 {
			x = g.addBits(x, y)
		}
		y = g.xor(g.rotateLeft(y, turn), x)
		if round%4 == 3 {
			x = g.addBits(x, g.injections[round/4*2]())
			y = g.addBits(y, g.injections[round/4*2+1]())
		}
	}
	return x, y
}

func (m *machine) oneToTwo(x bundle) bundle { return m.or(m.shiftRight(x, 12), m.number(1)) }

func uniforms(m *machine) {
	g := newGenerator(m)
	m.mapSlices(4, func(load func(string) bundle) bundle {
		x, _ := g.bitsOf(load("rows"))
		return m.sub(m.oneToTwo(x), m.number(1))
	})
}

// normals takes three passes over each pair of rows, and keeps its work in them. Short loops
// let the processor overlap their turns, where one long one would wait on its own results.
func normals(m *machine) {
	g, upper := newGenerator(m), m.cursor("dst")
	m.chunks(m.rows("dst"), []int{2}, func(int) {
		lower := m.locate(address{base: upper.row, index: upper.stride, scale: 1})
		pass := func(body func(first, second address)) {
			m.across(m.cols("dst"), 4, func(j *register) { body(entry(upper.row, j), entry(lower, j)) })
		}
		m.across(m.cols("dst"), 4, func(j *register) {
			x, y := g.bitsOf(m.load(entry(m.word("rows_base"), j)))
			m.store(entry(upper.row, j), m.sub(m.number(2), m.oneToTwo(x)))
			m.store(entry(lower, j), y)
		})
		pass(func(first, _ address) { m.store(first, m.log(-2, m.load(first))) })
		pass(func(first, second address) {
			radius := m.park(m.sqrt(m.load(first)))
			turn := m.sub(m.oneToTwo(m.load(second)), m.number(1.5))
			square := m.mul(turn, turn)
			angle := m.park(turn)
			wave := func(parity int) bundle {
				return m.evaluate(waveSeries(parity).economise(14, 0.5).inSquare(), square)
			}
			m.store(first, m.mul(m.xor(wave(0), m.shiftLeft(m.load(second), 63)), radius()))
			m.store(second, m.mul(m.mul(wave(1), angle()), radius()))
		})
		m.assign(g.y, m.addBits(g.y, m.bits(1)))
		m.increaseBy(upper.row, upper.stride)
		m.increaseBy(upper.row, upper.stride)
	})
}
