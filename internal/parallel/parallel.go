// Package parallel spreads numbered tasks over the processors that Go may use
// (GOMAXPROCS). What a task computes must not depend on which worker runs it; then
// no result depends on the number of threads.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers returns the most goroutines that For or Pipeline will use.
func Workers() int { return runtime.GOMAXPROCS(0) }

// For calls task(i) for each i in [0, n) and returns when all have finished.
func For(n int, task func(i int)) {
	var next atomic.Int64
	run(min(n, Workers()), func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			task(i)
		}
	})
}

// Ranges cuts [0, n) into runs of the given size and calls task on each, as For does.
func Ranges(n, size int, task func(lo, hi int)) {
	For((n+size-1)/size, func(i int) { task(i*size, min(n, (i+1)*size)) })
}

// run calls work on n goroutines, of which the caller's is one.
func run(n int, work func()) {
	var group sync.WaitGroup
	for range n - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
}
