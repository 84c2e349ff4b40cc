package kernel

// A set is a version of all the kernels.
type set uint8

const (
	portable set = iota
	neon
	avx2
	avx512
	simd128
)

// active is the best set that the processor has and GODEBUG allows. Only Each changes it.
var active = available[len(available)-1]

// Name returns the name of the kernels in use.
func Name() string { return [...]string{"portable", "NEON", "AVX2", "AVX-512", "SIMD128"}[active] }

// Pad rounds a number of columns up to one that the kernels in use handle at full speed.
func Pad(n int) int {
	spare := [...]int{0, 1, 3, 7, 1}[active]
	return (n + spare) &^ spare
}

// Each calls body with each set of kernels that the processor has, the portable one
// first. It is for tests and benchmarks: nothing else may be using the kernels.
func Each(body func()) {
	defer func(best set) { active = best }(active)
	for _, active = range available {
		body()
	}
}
