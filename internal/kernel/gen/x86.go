package main

import "math/bits"

// x86 is what the AVX2 and AVX-512 back ends share.
type x86 struct {
	*state
	logic string // the suffix of the bitwise instructions
}

// x86Integers leaves out SP, BP and R15, which dynamic linking uses.
var x86Integers = &bank{[]string{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14"}}

func (x *x86) memory(a address) text {
	if a.index == nil {
		return textf("%d(%v)", a.offset, a.base)
	}
	return textf("%d(%v)(%v*%d)", a.offset, a.base, a.index, a.scale)
}

func (x *x86) constants(words ...uint64) text { return textf("pool<>+%d(SB)", x.pool.offset(words...)) }

func (x *x86) enter() {}

func (x *x86) leave(result *register) {
	if result != nil {
		x.emit("VMOVSD X%d, ret+%d(FP)", result, x.parameters["ret"].offset)
	}
	x.emit("VZEROUPPER")
	x.emit("RET")
}

func (x *x86) argument(p parameter) *register {
	return x.integer("MOVQ %s+%d(FP), %v", p.name, p.offset)
}
func (x *x86) loadInteger(a address) *register { return x.integer("MOVQ %v, %v", x.memory(a)) }
func (x *x86) locate(a address) *register      { return x.integer("LEAQ %v, %v", x.memory(a)) }
func (x *x86) constantInteger(n int) *register { return x.integer("MOVQ $%d, %v", n) }
func (x *x86) bytes(n *register) *register     { return x.integer("LEAQ 0(%v*8), %v", n) }
func (x *x86) increase(r *register, by int)    { x.emit("ADDQ $%d, %v", by, r) }
func (x *x86) increaseBy(r, by *register)      { x.emit("ADDQ %v, %v", by, r) }
func (x *x86) jump(label string)               { x.emit("JMP %s", label) }

func (x *x86) times(a, b *register) *register {
	r := x.newInteger()
	x.emitCopy("MOVQ %v, %v", a, r)
	x.emit("IMULQ %v, %v", b, r)
	return r
}

func (x *x86) jumpIf(r *register, c condition, n int, label string) {
	x.emit("CMPQ %v, $%d", r, n)
	x.emit("%s %s", [...]string{less: "JLT", atLeast: "JGE"}[c], label)
}

func (x *x86) countDown(r *register, label string) {
	x.emit("DECQ %v", r)
	x.emit("JGT %s", label)
}

var x86Moves = [...]string{1: "VMOVSD", 2: "VMOVUPD"}

func (x *x86) loadFew(a address, n int) *register {
	return x.vector("%s %v, X%d", x86Moves[n], x.memory(a))
}

func (x *x86) storeFew(a address, v *register, n int) {
	x.emit("%s X%d, %v", x86Moves[n], v, x.memory(a))
}

func (x *x86) zipFew(a, b *register, lane int) *register {
	return x.vector("VUNPCK%cPD X%d, X%d, X%d", "LH"[lane], b, a)
}

func (x *x86) addFew(a, b *register) *register { return x.vector("VADDPD X%d, X%d, X%d", b, a) }
func (x *x86) loadFloat32(a address) *register { return x.vector("VCVTPS2PD %v, %v", x.memory(a)) }
func (x *x86) broadcast(a address) *register   { return x.vector("VBROADCASTSD %v, %v", x.memory(a)) }
func (x *x86) copyVector(to, from *register)   { x.emitCopy("VMOVAPD %v, %v", from, to) }
func (x *x86) root(v *register) *register      { return x.vector("VSQRTPD %v, %v", v) }
func (x *x86) addProduct(sum, a, b *register)  { x.emit("VFMADD231PD %v, %v, %v", b, a, sum) }

func (x *x86) broadcastArgument(p parameter) *register {
	return x.vector("VBROADCASTSD %s+%d(FP), %v", p.name, p.offset)
}

func (x *x86) broadcastConstant(word uint64) *register {
	return x.vector("VBROADCASTSD %v, %v", x.constants(word))
}

func (x *x86) zero(v *register) { x.emit("VXORPD X%d, X%d, X%d", v, v, v) }

func (x *x86) binary(op operation, a, b *register) *register {
	name := [...]string{
		opAdd: "VADDPD", opSub: "VSUBPD", opMul: "VMULPD", opDiv: "VDIVPD", opMax: "VMAXPD",
		opAddBits: "VPADDQ", opAnd: "VPAND" + x.logic, opOr: "VPOR" + x.logic, opXor: "VPXOR" + x.logic,
	}[op]
	return x.vector("%s %v, %v, %v", name, b, a)
}

func (x *x86) shift(v *register, left int) *register {
	if left < 0 {
		return x.vector("VPSRLQ $%d, %v, %v", -left, v)
	}
	return x.vector("VPSLLQ $%d, %v, %v", left, v)
}

func (x *x86) multiplyAdd(a, b, c *register) *register {
	v := x.newVector()
	x.copyVector(v, a)
	x.emit("VFMADD213PD %v, %v, %v", c, b, v)
	return v
}

// pairSums returns a₀+a₁, b₀+b₁, a₂+a₃, b₂+b₃ and so on.
func (x *x86) pairSums(a, b *register) *register {
	return x.binary(opAdd, x.vector("VUNPCKLPD %v, %v, %v", b, a), x.vector("VUNPCKHPD %v, %v, %v", b, a))
}

// avx2 has 16 registers of 4 lanes, and needs FMA too.
type avx2 struct {
	x86
	mask address // of the lanes that limit chose
}

func newAVX2(s *state) backend {
	s.integers, s.vectors = x86Integers, numbered("Y", s.registers)
	return &avx2{x86: x86{state: s}}
}

// limit points into a table at as many words of ones as there are lanes, followed by zeros.
func (x *avx2) limit(lanes *register) {
	const ones = 1<<64 - 1
	back := x.integer("IMUL3Q $-8, %v, %v", lanes)
	x.increaseBy(back, x.integer("LEAQ %v, %v", x.constants(ones, ones, ones, ones, 0, 0, 0, 0)))
	x.mask = at(back).plus(32)
}

func (x *avx2) loadMask() *register { return x.vector("VMOVUPD %v, %v", x.memory(x.mask)) }

func (x *avx2) loadVector(a address) *register {
	if x.partial {
		return x.vector("VMASKMOVPD %v, %v, %v", x.memory(a), x.loadMask())
	}
	return x.vector("VMOVUPD %v, %v", x.memory(a))
}

func (x *avx2) storeVector(a address, v *register) {
	if x.partial {
		x.emit("VMASKMOVPD %v, %v, %v", v, x.loadMask(), x.memory(a))
	} else {
		x.emit("VMOVUPD %v, %v", v, x.memory(a))
	}
}

// rotate shuffles bytes where it can, which takes one instruction in place of three.
func (x *avx2) rotate(v *register, left int) *register {
	if left%8 != 0 {
		return x.binary(opOr, x.shift(v, left), x.shift(v, left-64))
	}
	low, high := bits.RotateLeft64(0x0706050403020100, left), bits.RotateLeft64(0x0F0E0D0C0B0A0908, left)
	return x.vector("VPSHUFB %v, %v, %v", x.constants(low, high, low, high), v)
}

func (x *avx2) zeroIfLess(v, a, b *register) *register {
	const lessThan = 0x11
	return x.vector("VANDNPD %v, %v, %v", v, x.vector("VCMPPD $%d, %v, %v, %v", lessThan, b, a))
}

func (x *avx2) sumLanes(a, b *register) *register {
	four := x.pairSums(a, b)
	return x.addFew(four, x.vector("VEXTRACTF128 $1, %v, X%d", four))
}

func (x *avx2) spill(v *register) func() *register {
	slot := textf("%d(SP)", x.frame)
	x.frame += 32
	x.emit("VMOVUPD %v, %v", v, slot)
	return func() *register { return x.vector("VMOVUPD %v, %v", slot) }
}

// avx512 has 32 registers of 8 lanes, and needs the F, DQ and VL subsets.
// K1 holds the lanes that limit chose, and K2 a comparison.
type avx512 struct{ x86 }

func newAVX512(s *state) backend {
	s.integers, s.vectors = x86Integers, numbered("Z", s.registers)
	return &avx512{x86{s, "Q"}}
}

func (x *avx512) limit(lanes *register) {
	masks := x.integer("LEAQ %v, %v", x.constants(0x7F3F1F0F07030100))
	x.emit("KMOVB (%v)(%v*1), K1", masks, lanes)
}

func (x *avx512) loadVector(a address) *register {
	if x.partial {
		return x.vector("VMOVUPD.Z %v, K1, %v", x.memory(a))
	}
	return x.vector("VMOVUPD %v, %v", x.memory(a))
}

func (x *avx512) storeVector(a address, v *register) {
	if x.partial {
		x.emit("VMOVUPD %v, K1, %v", v, x.memory(a))
	} else {
		x.emit("VMOVUPD %v, %v", v, x.memory(a))
	}
}

func (x *avx512) rotate(v *register, left int) *register {
	return x.vector("VPROLQ $%d, %v, %v", left, v)
}

func (x *avx512) zeroIfLess(v, a, b *register) *register {
	const notLessThan = 0x15
	x.emit("VCMPPD $%d, %v, %v, K2", notLessThan, b, a)
	return x.vector("VMOVAPD.Z %v, K2, %v", v)
}

func (x *avx512) sumLanes(a, b *register) *register {
	eight := x.pairSums(a, b)
	four := x.vector("VADDPD Y%d, Y%d, Y%d", x.vector("VEXTRACTF64X4 $1, %v, Y%d", eight), eight)
	return x.addFew(four, x.vector("VEXTRACTF64X2 $1, Y%d, X%d", four))
}

func (x *avx512) lookUp(table []uint64, index []*register) []*register {
	high := x.vector("VMOVUPD %v, %v", x.constants(table[8:]...))
	return build(len(index), func(i int) *register {
		v := x.vector("VMOVUPD %v, %v", x.constants(table[:8]...))
		x.emit("VPERMT2PD %v, %v, %v", high, index[i], v)
		return v
	})
}
