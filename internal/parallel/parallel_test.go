package parallel

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// eachWorkerCount runs a test with fewer and with more workers than a machine is likely to have.
func eachWorkerCount(t *testing.T, test func(t *testing.T)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, n := range []int{1, 2, 3, 16} {
		if runtime.GOARCH == "wasm" && n > 1 {
			break // it has one thread
		}
		runtime.GOMAXPROCS(n)
		if Workers() != n {
			t.Fatalf("%d workers with GOMAXPROCS %d", Workers(), n)
		}
		t.Run(fmt.Sprint(n), test)
	}
}

func TestForDoesEachTaskOnce(t *testing.T) {
	eachWorkerCount(t, func(t *testing.T) {
		for _, n := range []int{0, 1, 2, 17, 1000} {
			calls := make([]int, n)
			For(n, func(i int) { calls[i]++ })
			if !slices.Equal(calls, slices.Repeat([]int{1}, n)) {
				t.Errorf("calls of %d tasks: %v", n, calls)
			}
		}
	})
}

func TestForUsesEveryWorkerAndNoMore(t *testing.T) {
	eachWorkerCount(t, func(t *testing.T) {
		var busy atomic.Int64
		var gathering sync.WaitGroup
		gathering.Add(Workers())
		For(10*Workers(), func(i int) {
			defer busy.Add(-1)
			if n := busy.Add(1); n > int64(Workers()) {
				t.Errorf("%d tasks at once", n)
			}
			if i < Workers() { // these end only if they all run at once
				gathering.Done()
				gathering.Wait()
			}
		})
	})
}

func TestForNests(t *testing.T) {
	eachWorkerCount(t, func(t *testing.T) {
		var sum atomic.Int64
		For(10, func(i int) { For(10, func(j int) { sum.Add(int64(10*i + j)) }) })
		if sum.Load() != 4950 {
			t.Errorf("0 to 99 add up to %d", sum.Load())
		}
	})
}

func TestRangesDoNotDependOnTheWorkers(t *testing.T) {
	eachWorkerCount(t, func(t *testing.T) {
		for n, want := range map[int][][2]int{
			0: {},
			3: {{0, 3}},
			8: {{0, 4}, {4, 8}},
			9: {{0, 4}, {4, 8}, {8, 9}},
		} {
			got := make([][2]int, len(want))
			Ranges(n, 4, func(lo, hi int) { got[lo/4] = [2]int{lo, hi} })
			if !slices.Equal(got, want) {
				t.Errorf("ranges of %d: %v, want %v", n, got, want)
			}
		}
	})
}
