//go:build !purego && (amd64 || arm64)

package kernel

import (
	"os"
	"slices"
	"strings"
)

// godebug returns the runtime's settings. The runtime does not tell other packages which
// of the processor's features they turn off.
func godebug() string { return os.Getenv("GODEBUG") }

// features returns what a set needs, by the names that follow "cpu." in GODEBUG.
func (s set) features() []string {
	switch s {
	case neon:
		return []string{"all"} // it has no name of its own
	case avx2:
		return []string{"avx", "avx2", "fma"}
	case avx512:
		return append(avx2.features(), "avx512f", "avx512dq", "avx512vl")
	}
	return nil
}

// allowed removes the sets that need a feature which the settings turn off.
func allowed(sets []set, settings string) []set {
	return slices.DeleteFunc(sets, func(s set) bool {
		return slices.ContainsFunc(s.features(), func(feature string) bool { return turnedOff(feature, settings) })
	})
}

// turnedOff reads the settings as the runtime does: the last valid one for a feature counts.
func turnedOff(feature, settings string) (off bool) {
	for setting := range strings.SplitSeq(settings, ",") {
		key, value, _ := strings.Cut(setting, "=")
		if (key == "cpu.all" || key == "cpu."+feature) && (value == "on" || value == "off") {
			off = value == "off"
		}
	}
	return off
}
