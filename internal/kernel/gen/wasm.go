package main

import "math/bits"

// wasm is WebAssembly's SIMD128, with 16 registers of 2 lanes. It has no fused multiply-add
// but the relaxed one, whose rounding depends on the host. WebAssembly is a stack machine,
// so each operation is a line that gets its operands, computes, and sets its result.
//
// Go's assembler cannot write the immediates of a shuffle, or of a vector load other than
// V128Load. It reads a lane or a store's offset from a second operand, and ignores the first.
type wasm struct{ *state }

func newWasm(s *state) backend {
	s.integers, s.vectors = numbered("R", 16), numbered("V", s.registers)
	return &wasm{s}
}

// WebAssembly has no free jumps. A branch names a Block to leave it, or a Loop to repeat it.

func (w *wasm) block(label string, body func()) { w.nest(label, "Block", body) }
func (w *wasm) loop(label string, body func())  { w.nest(label, "Loop", body) }

func (w *wasm) nest(label, kind string, body func()) {
	w.emit("%s:", label)
	w.emit(kind)
	body()
	w.emit("End")
}

// sum puts a's base plus its scaled index on the stack.
func (w *wasm) sum(a address) text {
	if a.index == nil {
		return textf("Get %v", a.base)
	}
	return textf("Get %v; Get %v; I64Const $%d; I64Mul; I64Add", a.base, a.index, a.scale)
}

// pointer is sum in the 32 bits that loads and stores take.
func (w *wasm) pointer(a address) text { return textf("%v; I32WrapI64", w.sum(a)) }

func (w *wasm) enter() {}

func (w *wasm) leave(result *register) {
	if result != nil {
		w.emit("Get SP; %v; F64Store ret+%d(FP)", lane(result, 0), w.parameters["ret"].offset)
	}
	w.emit("RET")
}

func (w *wasm) argument(p parameter) *register {
	return w.integer("MOVD %s+%d(FP), %v", p.name, p.offset)
}

func (w *wasm) loadInteger(a address) *register {
	return w.integer("%v; I64Load $%d; Set %v", w.pointer(a), a.offset)
}

func (w *wasm) locate(a address) *register {
	return w.integer("%v; I64Const $%d; I64Add; Set %v", w.sum(a), a.offset)
}

func (w *wasm) constantInteger(n int) *register { return w.integer("MOVD $%d, %v", n) }
func (w *wasm) bytes(n *register) *register {
	return w.integer("Get %v; I64Const $3; I64Shl; Set %v", n)
}
func (w *wasm) times(a, b *register) *register {
	return w.integer("Get %v; Get %v; I64Mul; Set %v", a, b)
}
func (w *wasm) increase(r *register, by int) {
	w.emit("Get %v; I64Const $%d; I64Add; Set %v", r, by, r)
}
func (w *wasm) increaseBy(r, by *register) { w.emit("Get %v; Get %v; I64Add; Set %v", r, by, r) }
func (w *wasm) jump(label string)          { w.emit("Br %s", label) }

func (w *wasm) jumpIf(r *register, c condition, n int, label string) {
	w.emit("Get %v; I64Const $%d; %s; BrIf %s", r, n, [...]string{less: "I64LtS", atLeast: "I64GeS"}[c], label)
}

func (w *wasm) countDown(r *register, label string) {
	w.increase(r, -1)
	w.jumpIf(r, atLeast, 1, label)
}

func (w *wasm) limit(*register) {}

// lane puts one lane of v on the stack.
func lane(v *register, i int) text { return textf("Get %v; F64x2ExtractLane $0, $%d", v, i) }

// loadFew leaves zero beside a single entry, so that it can join a sum.
func (w *wasm) loadFew(a address, n int) *register {
	if n == 1 {
		return w.vector("V128Const $0, $0; %v; F64Load $%d; F64x2ReplaceLane $0, $0; Set %v", w.pointer(a), a.offset)
	}
	return w.vector("%v; V128Load $%d; Set %v", w.pointer(a), a.offset)
}

func (w *wasm) storeFew(a address, v *register, n int) {
	if n == 1 {
		w.emit("%v; %v; F64Store $%d", w.pointer(a), lane(v, 0), a.offset)
	} else {
		w.emit("%v; Get %v; V128Store $0, $%d", w.pointer(a), v, a.offset)
	}
}

// zipped puts lane i of a, then lane i of b, on the stack as one vector.
func zipped(a, b *register, i int) text {
	pair := [...]*register{a, b}
	return textf("Get %v; %v; F64x2ReplaceLane $0, $%d", pair[i], lane(pair[1-i], i), 1-i)
}

func (w *wasm) zipFew(a, b *register, i int) *register {
	return w.vector("%v; Set %v", zipped(a, b, i))
}
func (w *wasm) loadVector(a address) *register     { return w.loadFew(a, w.lanesOfPair()) }
func (w *wasm) storeVector(a address, v *register) { w.storeFew(a, v, w.lanesOfPair()) }
func (w *wasm) copyVector(to, from *register)      { w.emitCopy("Get %v; Set %v", from, to) }
func (w *wasm) zero(v *register)                   { w.emit("V128Const $0, $0; Set %v", v) }
func (w *wasm) root(v *register) *register         { return w.vector("Get %v; F64x2Sqrt; Set %v", v) }
func (w *wasm) addFew(a, b *register) *register    { return w.binary(opAdd, a, b) }

func (w *wasm) loadFloat32(a address) *register {
	return w.vector("Get %v; F64x2PromoteLowF32x4; Set %v", w.broadcast(a))
}

func (w *wasm) broadcast(a address) *register {
	return w.vector("%v; F64Load $%d; F64x2Splat; Set %v", w.pointer(a), a.offset)
}

func (w *wasm) broadcastArgument(p parameter) *register {
	return w.vector("Get %v; I64x2Splat; Set %v", w.argument(p))
}

func (w *wasm) broadcastConstant(word uint64) *register {
	return w.vector("V128Const $%#x, $%#x; Set %v", word, word)
}

func (w *wasm) binary(op operation, a, b *register) *register {
	name := [...]string{
		opAdd: "F64x2Add", opSub: "F64x2Sub", opMul: "F64x2Mul", opDiv: "F64x2Div", opMax: "F64x2Pmax",
		opAddBits: "I64x2Add", opAnd: "V128And", opOr: "V128Or", opXor: "V128Xor",
	}[op]
	return w.vector("Get %v; Get %v; %s; Set %v", a, b, name)
}

// shifted puts v, shifted to the left or if negative to the right, on the stack.
func shifted(v *register, left int) text {
	if left < 0 {
		return textf("Get %v; I32Const $%d; I64x2ShrU", v, -left)
	}
	return textf("Get %v; I32Const $%d; I64x2Shl", v, left)
}

func (w *wasm) shift(v *register, left int) *register {
	return w.vector("%v; Set %v", shifted(v, left))
}

// rotate moves whole bytes where it can, which takes one instruction in place of three.
func (w *wasm) rotate(v *register, left int) *register {
	if left%8 != 0 {
		return w.vector("%v; %v; V128Or; Set %v", shifted(v, left), shifted(v, left-64))
	}
	low, high := bits.RotateLeft64(0x0706050403020100, left), bits.RotateLeft64(0x0F0E0D0C0B0A0908, left)
	return w.vector("Get %v; V128Const $%#x, $%#x; I8x16Swizzle; Set %v", v, low, high)
}

const wasmMultiplyAdd = "Get %v; Get %v; F64x2Mul; Get %v; F64x2Add; Set %v"

func (w *wasm) multiplyAdd(a, b, c *register) *register { return w.vector(wasmMultiplyAdd, a, b, c) }
func (w *wasm) addProduct(sum, a, b *register)          { w.emit(wasmMultiplyAdd, a, b, sum, sum) }

func (w *wasm) zeroIfLess(v, a, b *register) *register {
	return w.vector("Get %v; Get %v; Get %v; F64x2Lt; V128Andnot; Set %v", v, a, b)
}

func (w *wasm) sumLanes(a, b *register) *register {
	return w.vector("%v; %v; F64x2Add; Set %v", zipped(a, b, 0), zipped(a, b, 1))
}

func (w *wasm) spill(v *register) func() *register {
	slot := w.frame
	w.frame += 16
	w.emit("Get SP; Get %v; V128Store $0, $%d", v, slot)
	return func() *register { return w.vector("Get SP; V128Load $%d; Set %v", slot) }
}
