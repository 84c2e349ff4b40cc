package main

import "math"

// A machine is the abstract processor on which the kernels are written. Its back end
// spells single instructions; its own methods apply them to bundles, and build loops.
type machine struct {
	backend
	*state
	width int // vectors in a bundle
}

// state is what a machine shares with its back end while it writes one function.
type state struct {
	program
	target
	pool              *pool
	integers, vectors *bank
	parameters        map[string]parameter
	partial           bool // loads and stores touch only the lanes given to limit
}

func (s *state) newInteger() *register { return &register{bank: s.integers} }
func (s *state) newVector() *register  { return &register{bank: s.vectors} }

// integer emits an instruction whose last operand is a new integer register, and returns that.
func (s *state) integer(format string, args ...any) *register {
	r := s.newInteger()
	s.emit(format, append(args, r)...)
	return r
}

// vector emits an instruction whose last operand is a new vector register, and returns that.
func (s *state) vector(format string, args ...any) *register {
	v := s.newVector()
	s.emit(format, append(args, v)...)
	return v
}

// lanesOfPair returns how many lanes of a vector of two a load or store touches.
func (s *state) lanesOfPair() int {
	if s.partial {
		return 1
	}
	return 2
}

// An address is base + index·scale + offset, in bytes. The index may be nil.
type address struct {
	base, index   *register
	scale, offset int
}

func at(base *register) address           { return address{base: base} }
func entry(base, j *register) address     { return address{base: base, index: j, scale: 8} }
func (a address) plus(offset int) address { a.offset += offset; return a }

// A backend emits the instructions of one instruction set. A method that returns a
// register leaves its arguments as they were; the others change their first.
type backend interface {
	enter()
	leave(result *register) // result, if not nil, holds a float64 in its first lane

	argument(p parameter) *register
	loadInteger(a address) *register
	locate(a address) *register
	constantInteger(n int) *register
	increase(r *register, by int)
	increaseBy(r, by *register)
	times(a, b *register) *register
	bytes(n *register) *register     // the size of n entries
	block(label string, body func()) // in body, a jump to label goes to its end
	loop(label string, body func())  // in body, a jump to label goes to its start
	jump(label string)
	jumpIf(r *register, c condition, n int, label string)
	countDown(r *register, label string) // takes 1 from r, and jumps if it is still positive

	limit(lanes *register) // chooses the lanes, fewer than all, of partial loads and stores
	loadVector(a address) *register
	storeVector(a address, v *register)
	loadFew(a address, n int) *register // n is 1 or 2
	storeFew(a address, v *register, n int)
	zipFew(a, b *register, lane int) *register // that lane of a, then that lane of b
	loadFloat32(a address) *register
	broadcast(a address) *register
	broadcastArgument(p parameter) *register
	broadcastConstant(bits uint64) *register
	copyVector(to, from *register)
	zero(v *register)

	binary(op operation, a, b *register) *register
	shift(v *register, left int) *register // to the right if negative
	rotate(v *register, left int) *register
	root(v *register) *register
	multiplyAdd(a, b, c *register) *register
	addProduct(sum, a, b *register)
	zeroIfLess(v, a, b *register) *register
	sumLanes(a, b *register) *register // the sum of a's lanes, then the sum of b's
	addFew(a, b *register) *register
}

// A looker is a back end that can index a table of 16 words by the low bits of each lane.
type looker interface {
	lookUp(table []uint64, index []*register) []*register
}

// A spiller is a back end with so few registers that parked values go to the stack.
type spiller interface {
	spill(v *register) (reload func() *register)
}

type condition int

const (
	less condition = iota
	atLeast
)

type operation int

const (
	opAdd operation = iota
	opSub
	opMul
	opDiv
	opMax
	opAddBits
	opAnd
	opOr
	opXor
)

// A bundle is a few vectors that go through the same steps, interleaved to hide each
// other's latency. A bundle of one vector combines with a bundle of any width.
type bundle []*register

func (b bundle) at(i int) *register { return b[i%len(b)] }

func build(n int, vector func(i int) *register) bundle {
	b := make(bundle, n)
	for i := range b {
		b[i] = vector(i)
	}
	return b
}

func (m *machine) apply(op operation, a, b bundle) bundle {
	return build(max(len(a), len(b)), func(i int) *register { return m.binary(op, a.at(i), b.at(i)) })
}

func (m *machine) add(a, b bundle) bundle     { return m.apply(opAdd, a, b) }
func (m *machine) sub(a, b bundle) bundle     { return m.apply(opSub, a, b) }
func (m *machine) mul(a, b bundle) bundle     { return m.apply(opMul, a, b) }
func (m *machine) div(a, b bundle) bundle     { return m.apply(opDiv, a, b) }
func (m *machine) addBits(a, b bundle) bundle { return m.apply(opAddBits, a, b) }
func (m *machine) and(a, b bundle) bundle     { return m.apply(opAnd, a, b) }
func (m *machine) or(a, b bundle) bundle      { return m.apply(opOr, a, b) }
func (m *machine) xor(a, b bundle) bundle     { return m.apply(opXor, a, b) }

func (m *machine) bits(x uint64) bundle    { return bundle{m.broadcastConstant(x)} }
func (m *machine) number(x float64) bundle { return m.bits(math.Float64bits(x)) }
func (m *machine) splat(a address) bundle  { return bundle{m.broadcast(a)} }

// zeros returns a full bundle, to be used as a variable.
func (m *machine) zeros() bundle {
	return build(m.width, func(int) *register {
		v := m.newVector()
		m.zero(v)
		return v
	})
}

func (m *machine) shiftLeft(v bundle, n int) bundle {
	return build(len(v), func(i int) *register { return m.shift(v[i], n) })
}

func (m *machine) shiftRight(v bundle, n int) bundle { return m.shiftLeft(v, -n) }

func (m *machine) rotateLeft(v bundle, n int) bundle {
	return build(len(v), func(i int) *register { return m.rotate(v[i], n) })
}

func (m *machine) sqrt(v bundle) bundle {
	return build(len(v), func(i int) *register { return m.root(v[i]) })
}

// fma returns a·b + c, rounded once where the target can.
func (m *machine) fma(a, b, c bundle) bundle {
	return build(max(len(a), len(b), len(c)), func(i int) *register {
		return m.multiplyAdd(a.at(i), b.at(i), c.at(i))
	})
}

// accumulate adds a·b to the variable sum.
func (m *machine) accumulate(sum, a, b bundle) {
	for i := range sum {
		m.addProduct(sum[i], a.at(i), b.at(i))
	}
}

// assign sets the variable v.
func (m *machine) assign(v, value bundle) {
	for i := range v {
		m.copyVector(v[i], value.at(i))
	}
}

// zeroWhereLess returns 0 where a < b, and v elsewhere, which includes where either is NaN.
func (m *machine) zeroWhereLess(v, a, b bundle) bundle {
	return build(max(len(v), len(a)), func(i int) *register { return m.zeroIfLess(v.at(i), a.at(i), b.at(i)) })
}

func (m *machine) load(a address) bundle {
	return build(m.width, func(i int) *register { return m.loadVector(a.plus(8 * m.lanes * i)) })
}

// loadInto sets the variable v to the bundle at a.
func (m *machine) loadInto(v bundle, a address) {
	for i := range v {
		m.copyVector(v[i], m.loadVector(a.plus(8*m.lanes*i)))
	}
}

func (m *machine) store(a address, v bundle) {
	for i := range m.width {
		m.storeVector(a.plus(8*m.lanes*i), v.at(i))
	}
}

// update replaces the variable v by v op (the bundle at a), with one register to spare.
func (m *machine) update(v bundle, op operation, a address) {
	for i := range m.width {
		m.copyVector(v[i], m.binary(op, v[i], m.loadVector(a.plus(8*m.lanes*i))))
	}
}

// park sets v aside, to free its registers where they are scarce, and returns a way to get it back.
func (m *machine) park(v bundle) func() bundle {
	s, scarce := m.backend.(spiller)
	if !scarce {
		return func() bundle { return v }
	}
	var reloads []func() *register
	for _, r := range v {
		reloads = append(reloads, s.spill(r))
	}
	return func() bundle { return build(len(v), func(i int) *register { return reloads[i]() }) }
}
