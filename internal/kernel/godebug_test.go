//go:build !purego && (amd64 || arm64)

package kernel

import (
	"slices"
	"testing"
)

func TestGODEBUGTurnsSetsOff(t *testing.T) {
	all := []set{portable, neon, avx2, avx512}
	for settings, want := range map[string][]set{
		"":                                all,
		"cpu.all=off":                     {portable},
		"gctrace=1,cpu.avx2=off":          {portable, neon},
		"cpu.fma=off":                     {portable, neon},
		"cpu.avx512f=off":                 {portable, neon, avx2},
		"cpu.avx512vl=off,cpu.avx512vl=1": {portable, neon, avx2},
		"cpu.avx2=off,cpu.all=on":         all,
		"cpu.aes=off,avx2=off,cpu.avx2":   all,

		"cpu.all=off,cpu.avx=on,cpu.avx2=on,cpu.fma=on": {portable, avx2},
	} {
		if got := allowed(slices.Clone(all), settings); !slices.Equal(got, want) {
			t.Errorf("%q leaves %v, want %v", settings, got, want)
		}
	}
}
