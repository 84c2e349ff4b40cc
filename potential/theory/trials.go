package theory

import (
	"cmp"
	"context"
	"sync"

	"github.com/sbridge/sbridge/internal/parallel"
)

// A Progress function is told how many of a study's trials are done, by one goroutine at a time.
type Progress func(done, total int)

// runTrials calls trial(i) for each i below n, on every processor. After an error it begins
// no later trial, and it returns the error of the earliest that failed.
func runTrials(ctx context.Context, n int, progress Progress, trial func(i int) error) error {
	var guard sync.Mutex
	var failure error
	done, failedAt := 0, n
	parallel.For(n, func(i int) {
		guard.Lock()
		wanted := i < failedAt && ctx.Err() == nil
		guard.Unlock()
		if !wanted {
			return
		}
		err := trial(i)
		guard.Lock()
		defer guard.Unlock()
		if err != nil && i < failedAt {
			failure, failedAt = err, i
		}
		if done++; progress != nil {
			progress(done, n)
		}
	})
	return cmp.Or(ctx.Err(), failure)
}
