//go:build !purego

package kernel

// Every arm64 processor has NEON.
var available = allowed([]set{portable, neon}, godebug())
