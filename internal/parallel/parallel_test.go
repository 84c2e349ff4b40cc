package parallel

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
)

func withWorkers(body func(workers int)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, workers := range []int{1, 2, 5} {
		runtime.GOMAXPROCS(workers)
		body(workers)
	}
}

func TestRangesCoverEachIndexOnce(t *testing.T) {
	withWorkers(func(workers int) {
		for _, n := range []int{0, 1, 6, 7, 8, 1000} {
			visits := make([]int, n)
			Ranges(n, 7, func(lo, hi int) {
				if lo%7 != 0 || hi != min(lo+7, n) {
					t.Errorf("[%d, %d) is not a run of 7 in %d", lo, hi, n)
				}
				for i := lo; i < hi; i++ {
					visits[i]++
				}
			})
			if !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
				t.Errorf("%d workers: visits %v", workers, visits)
			}
		}
	})
}

// Each task waits for all the others, so For returns only if they overlap.
func TestForUsesEveryWorker(t *testing.T) {
	withWorkers(func(workers int) {
		var arrived sync.WaitGroup
		arrived.Add(workers)
		passed := make([]bool, workers)
		For(workers, func(i int) {
			arrived.Done()
			arrived.Wait()
			passed[i] = true
		})
		if slices.Contains(passed, false) {
			t.Errorf("For returned with only these tasks done: %v", passed)
		}
	})
}

func TestPipelineKeepsOrderAndStopsAtTheFirstError(t *testing.T) {
	const jobs, firstBad = 200, 50
	first, later := errors.New("first"), errors.New("later")
	withWorkers(func(workers int) {
		for _, failing := range []string{"nothing", "produce", "work", "consume"} {
			outcome := func(stage string, job int) error {
				switch {
				case stage != failing || job < firstBad:
					return nil
				case job == firstBad:
					return first
				}
				return later
			}
			produced, consumed := 0, 0
			err := Pipeline(func(job *int) (bool, error) {
				*job = produced
				produced++
				return *job < jobs, outcome("produce", *job)
			}, func(job *int) error {
				for range *job % 3 {
					runtime.Gosched() // lets later jobs overtake
				}
				return outcome("work", *job)
			}, func(job *int) error {
				if *job != consumed {
					t.Errorf("job %d came in place %d", *job, consumed)
				}
				err := outcome("consume", *job)
				if err == nil {
					consumed++
				}
				return err
			})
			want, wantErr := firstBad, first
			if failing == "nothing" {
				want, wantErr = jobs, nil
			}
			if consumed != want || err != wantErr || produced > want+workers {
				t.Errorf("%d workers, %s fails: %d produced, %d consumed, error %v", workers, failing, produced, consumed, err)
			}
		}
	})
}
