//go:build !purego && go1.27

package kernel

// Go's assembler has WebAssembly's vector instructions from 1.27 on. There is nothing to
// detect: an engine that lacks them refuses the whole module.
var available = []set{portable, simd128}
