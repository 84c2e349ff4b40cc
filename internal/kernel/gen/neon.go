package main

import "math/bits"

// neon has 32 registers of 2 lanes, so a partial vector is always a single lane.
// R25 points to the pool of constants.
type neon struct{ *state }

func newNEON(s *state) backend {
	s.integers, s.vectors = numbered("R", 16), numbered("V", s.registers)
	return &neon{s}
}

// Go's assembler lacks most floating-point vector instructions. These are their
// encodings for the arrangement 2D, with every register field zero.
var neonWords = map[string]uint32{
	"fadd": 0x4E60D400, "fsub": 0x4EE0D400, "fmul": 0x6E60DC00, "fdiv": 0x6E60FC00,
	"fmax": 0x4E60F400, "faddp": 0x6E60D400, "fcmgt": 0x6EE0E400, "bic": 0x4E601C00,
	"fsqrt": 0x6EE1F800, "fcvtl": 0x0E617800,
}

// word emits one of neonWords, of one or two operands, into a new register.
func (n *neon) word(name string, operands ...*register) *register {
	v := n.newVector()
	fields := textf("%d<<5 | %d", operands[0], v)
	if len(operands) > 1 {
		fields = textf("%d<<16 | %v", operands[1], fields)
	}
	n.emit("WORD $(%#08x | %v) // %s", neonWords[name], fields, name)
	return v
}

// indexed returns a's base plus its scaled index.
func (n *neon) indexed(a address) *register {
	if a.index == nil {
		return a.base
	}
	return n.integer("ADD %v<<%d, %v, %v", a.index, bits.TrailingZeros(uint(a.scale)), a.base)
}

func (n *neon) memory(a address) text { return textf("%d(%v)", a.offset, n.indexed(a)) }

func (n *neon) constants(low, high uint64) *register {
	return n.vector("FMOVQ %d(R25), F%d", n.pool.offset(low, high))
}

func (n *neon) enter() { n.emit("MOVD $pool<>(SB), R25") }

func (n *neon) leave(result *register) {
	if result != nil {
		n.emit("FMOVD F%d, ret+%d(FP)", result, n.parameters["ret"].offset)
	}
	n.emit("RET")
}

func (n *neon) argument(p parameter) *register {
	return n.integer("MOVD %s+%d(FP), %v", p.name, p.offset)
}
func (n *neon) loadInteger(a address) *register { return n.integer("MOVD %v, %v", n.memory(a)) }
func (n *neon) locate(a address) *register {
	return n.integer("ADD $%d, %v, %v", a.offset, n.indexed(a))
}
func (n *neon) constantInteger(k int) *register { return n.integer("MOVD $%d, %v", k) }
func (n *neon) bytes(k *register) *register     { return n.integer("LSL $3, %v, %v", k) }
func (n *neon) times(a, b *register) *register  { return n.integer("MUL %v, %v, %v", a, b) }
func (n *neon) increaseBy(r, by *register)      { n.emit("ADD %v, %v", by, r) }
func (n *neon) jump(label string)               { n.emit("B %s", label) }

func (n *neon) increase(r *register, by int) {
	if by < 0 {
		n.emit("SUB $%d, %v", -by, r)
	} else {
		n.emit("ADD $%d, %v", by, r)
	}
}

func (n *neon) jumpIf(r *register, c condition, k int, label string) {
	n.emit("CMP $%d, %v", k, r)
	n.emit("%s %s", [...]string{less: "BLT", atLeast: "BGE"}[c], label)
}

func (n *neon) countDown(r *register, label string) {
	n.emit("SUBS $1, %v", r)
	n.emit("BGT %s", label)
}

func (n *neon) limit(*register) {}

var neonMoves = [...]string{1: "FMOVD", 2: "FMOVQ"}

func (n *neon) loadFew(a address, k int) *register {
	return n.vector("%s %v, F%d", neonMoves[k], n.memory(a))
}

func (n *neon) storeFew(a address, v *register, k int) {
	n.emit("%s F%d, %v", neonMoves[k], v, n.memory(a))
}

func (n *neon) zipFew(a, b *register, lane int) *register {
	return n.vector("VZIP%d %v.D2, %v.D2, %v.D2", lane+1, b, a)
}

func (n *neon) loadVector(a address) *register     { return n.loadFew(a, n.lanesOfPair()) }
func (n *neon) storeVector(a address, v *register) { n.storeFew(a, v, n.lanesOfPair()) }
func (n *neon) loadFloat32(a address) *register    { return n.word("fcvtl", n.loadFew(a, 1)) }
func (n *neon) copyVector(to, from *register)      { n.emitCopy("VMOV %v.B16, %v.B16", from, to) }
func (n *neon) root(v *register) *register         { return n.word("fsqrt", v) }
func (n *neon) addProduct(sum, a, b *register)     { n.emit("VFMLA %v.D2, %v.D2, %v.D2", b, a, sum) }
func (n *neon) sumLanes(a, b *register) *register  { return n.word("faddp", a, b) }
func (n *neon) addFew(a, b *register) *register    { return n.word("fadd", a, b) }

func (n *neon) broadcast(a address) *register {
	if a.offset != 0 {
		a = at(n.locate(a))
	}
	return n.vector("VLD1R (%v), [%v.D2]", n.indexed(a))
}

func (n *neon) broadcastArgument(p parameter) *register {
	return n.vector("VDUP %v, %v.D2", n.argument(p))
}

func (n *neon) broadcastConstant(word uint64) *register { return n.constants(word, word) }
func (n *neon) zero(v *register)                        { n.emit("VMOVI $0, %v.B16", v) }

func (n *neon) binary(op operation, a, b *register) *register {
	switch op {
	case opAddBits:
		return n.vector("VADD %v.D2, %v.D2, %v.D2", b, a)
	case opAnd, opOr, opXor:
		return n.vector("%s %v.B16, %v.B16, %v.B16", [...]string{opAnd: "VAND", opOr: "VORR", opXor: "VEOR"}[op], b, a)
	}
	return n.word([...]string{opAdd: "fadd", opSub: "fsub", opMul: "fmul", opDiv: "fdiv", opMax: "fmax"}[op], a, b)
}

func (n *neon) shift(v *register, left int) *register {
	if left < 0 {
		return n.vector("VUSHR $%d, %v.D2, %v.D2", -left, v)
	}
	return n.vector("VSHL $%d, %v.D2, %v.D2", left, v)
}

func (n *neon) rotate(v *register, left int) *register {
	turned := n.shift(v, left)
	n.emit("VSRI $%d, %v.D2, %v.D2", 64-left, v, turned)
	return turned
}

func (n *neon) multiplyAdd(a, b, c *register) *register {
	v := n.newVector()
	n.copyVector(v, c)
	n.addProduct(v, a, b)
	return v
}

func (n *neon) zeroIfLess(v, a, b *register) *register {
	return n.word("bic", v, n.word("fcmgt", b, a))
}
