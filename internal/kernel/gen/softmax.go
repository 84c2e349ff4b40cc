package main

import "math"

var softmaxKernels = []kernel{
	{name: "exponentiate", parameters: "p *Matrix, top, sum []float64", body: exponentiate,
		size: "1, p.Cols, p.Rows", piece: "new(view(p, at.k, at.j)), part(top, at.j), part(sum, at.j)", wholeDepth: true},
	{name: "exp", parameters: "dst, x []float64", body: exp,
		size: "1, len(dst), 1", piece: "part(dst, at.j), part(x, at.j)"},
	{name: "addLog", parameters: "dst, x []float64", body: addLog,
		size: "1, len(dst), 1", piece: "part(dst, at.j), part(x, at.j)"},
	{name: "choose", parameters: "dst []int, p *Matrix, level []float64", body: choose,
		size: "1, p.Cols, p.Rows", piece: "part(dst, at.j), new(view(p, at.k, at.j)), part(level, at.j)", wholeDepth: true},
}

const negligible = -40

// exp returns e^x, or 0 where x is negligible. With t = x/log 2 and n the nearest multiple of
// 2^−tableBits, it builds 2^n from the bits of n, and takes 2^(t−n) from a polynomial.
// Rounding 1/log 2 costs a relative error in proportion to x, as rounding x has already done.
func (m *machine) exp(x bundle) bundle {
	tableBits, degree := 0, 10
	table, hasTable := m.backend.(looker)
	if hasTable {
		tableBits, degree = 4, 6
	}
	step := math.Ldexp(1, -tableBits)
	argument := m.park(x)

	// Adding shifter rounds t to n, and leaves n plus the exponent's bias in the low bits.
	rate, shifter := m.number(math.Log2E), m.number(float64(0x1.8p52*step)+1023)
	shifted := m.fma(x, rate, shifter)
	rest := build(len(x), func(i int) *register { return m.multiplyAdd(x[i], rate[0], m.binary(opSub, shifter[0], shifted[i])) })
	scale := m.shiftLeft(shifted, 52-tableBits)
	if hasTable {
		// The table turns the fraction of n, now atop the mantissa, into the mantissa of 2^n.
		var corrections []uint64
		for i, power := range powersOfTwo(tableBits) {
			corrections = append(corrections, math.Float64bits(power)-math.Float64bits(1+float64(float64(i)*step)))
		}
		scale = m.addBits(scale, table.lookUp(corrections, shifted))
	}

	// The constant term stays 1, so that e^0 is exact.
	p := append(polynomial{1}, expSeries(math.Ln2)[1:].economise(degree-1, step/2)...)
	y := m.mul(m.evaluate(p, rest), scale)
	return m.zeroWhereLess(y, argument(), m.number(negligible))
}

// log returns factor·log x for positive normal x. With x = 2^e·f and f in [√½, √2),
// log f is an odd series in s = (f−1)/(f+1).
func (m *machine) log(factor float64, x bundle) bundle {
	least := math.Float64bits(math.Sqrt2 / 2)
	carried := m.addBits(x, m.bits(math.Float64bits(1)-least))
	exponent := m.park(m.sub(m.or(m.shiftRight(carried, 52), m.number(0x1p52)), m.number(0x1p52+1023)))
	f := m.addBits(m.and(carried, m.bits(1<<52-1)), m.bits(least))
	one := m.number(1)
	s := m.div(m.sub(f, one), m.add(f, one))
	p := logSeries().economise(12, 3-2*math.Sqrt2).inSquare()
	for k := range p {
		p[k] *= factor
	}
	logF := m.mul(m.evaluate(p, m.mul(s, s)), s)
	return m.fma(exponent(), m.number(factor*math.Ln2), logF)
}

func exponentiate(m *machine) {
	m.across(m.cols("p"), 4, func(j *register) {
		top, sum := at(m.locate(entry(m.word("top_base"), j))), at(m.locate(entry(m.word("sum_base"), j)))
		p := m.column("p", j)
		largest := m.load(at(p.row))
		m.down(m.rows("p"), func() { m.update(largest, opMax, at(p.row)) }, p)
		m.store(top, largest)

		p = m.column("p", j)
		shift := m.park(largest)
		m.down(m.rows("p"), func() { m.store(at(p.row), m.exp(m.sub(m.load(at(p.row)), shift()))) }, p)

		// The sum has a pass of its own, which is quicker than a longer chain in the last.
		p = m.column("p", j)
		sums := m.zeros()
		m.down(m.rows("p"), func() { m.update(sums, opAdd, at(p.row)) }, p)
		m.store(sum, sums)
	})
}

func exp(m *machine) {
	m.mapSlices(4, func(load func(string) bundle) bundle { return m.exp(load("x")) })
}

func addLog(m *machine) {
	m.mapSlices(4, func(load func(string) bundle) bundle {
		log := m.log(1, load("x"))
		log = m.fma(load("x"), m.number(0), log) // passes NaN on
		return m.add(log, load("dst"))
	})
}

// choose counts the rows, but for the last, whose running sum does not exceed the level.
func choose(m *machine) {
	m.across(m.cols("p"), 4, func(j *register) {
		p, level := m.column("p", j), m.load(entry(m.word("level_base"), j))
		sums, counts, one := m.zeros(), m.zeros(), m.bits(1)
		rows := m.rows("p")
		m.increase(rows, -1)
		m.down(rows, func() {
			m.update(sums, opAdd, at(p.row))
			for i, count := range counts {
				m.copyVector(count, m.binary(opAddBits, count, m.zeroIfLess(one[0], level[i], sums[i])))
			}
		}, p)
		m.store(entry(m.word("dst_base"), j), counts)
	})
}
