//go:build !purego

package kernel

var available = allowed(detect(), godebug())

func cpuid(leaf uint32) (eax, ebx, ecx uint32)
func xgetbv() uint32

// detect asks the processor what it can do, and the system which registers it saves.
func detect() []set {
	const (
		fma, osxsave, avx            = 1 << 12, 1 << 27, 1 << 28         // leaf 1, ECX
		hasAVX2, f512, dq512, vl512  = 1 << 5, 1 << 16, 1 << 17, 1 << 31 // leaf 7, EBX
		savesYMM, savesZMMAndOpmasks = 0x06, 0xE0
	)
	all := func(word, bits uint32) bool { return word&bits == bits }
	leaves, _, _ := cpuid(0)
	_, _, basic := cpuid(1)
	if leaves < 7 || !all(basic, fma|osxsave|avx) {
		return []set{portable}
	}
	_, extended, _ := cpuid(7)
	switch saved := xgetbv(); {
	case !all(saved, savesYMM) || !all(extended, hasAVX2):
		return []set{portable}
	case !all(saved, savesZMMAndOpmasks) || !all(extended, f512|dq512|vl512):
		return []set{portable, avx2}
	}
	return []set{portable, avx2, avx512}
}
