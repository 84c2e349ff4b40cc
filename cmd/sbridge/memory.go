package main

import (
	"runtime"
	"runtime/debug"
)

// streamingGCPercent puts off the first collection until the heap is 8 MB, which most
// commands that stream never reach.
const streamingGCPercent = 200

// holdTables sets the collector for a command that keeps whole tables in memory, until
// restore is called: garbage may grow to a fifth of the live heap, plus 16 MB.
//
// The runtime has no setting for the constant part, so that comes from a ballast, which
// is never written and takes up addresses but no memory. A memory limit would serve
// small models as well, but would have the collector run without pause for large ones.
// Without the ballast, fits of small and medium tables take 25 to 70% more processor time.
func holdTables() (restore func()) {
	const percent, slack = 20, 16 << 20
	ballast := make([]byte, slack*100/percent)
	former := debug.SetGCPercent(percent)
	return func() {
		debug.SetGCPercent(former)
		runtime.KeepAlive(ballast)
	}
}
