package parallel

import "sync"

// Pipeline streams jobs through three stages. Calls of produce, which reports false
// when there is no more to do, come one at a time. Calls of work overlap. Calls of
// consume come one at a time, in the order of production. Each worker reuses one job,
// which starts as the zero value, so its buffers stay in that processor's cache.
//
// Pipeline stops at the first error in the order of production, and returns it.
func Pipeline[Job any](produce func(*Job) (bool, error), work, consume func(*Job) error) error {
	var (
		intake   sync.Mutex // guards produce, issued and drained
		issued   int
		drained  bool
		outlet   = sync.NewCond(new(sync.Mutex)) // guards consume, finished and failure
		finished int
		failure  error
	)
	take := func(job *Job) (ticket int, ok bool, err error) {
		intake.Lock()
		defer intake.Unlock()
		if drained {
			return 0, false, nil
		}
		more, err := produce(job)
		drained = !more || err != nil
		issued++
		return issued - 1, more || err != nil, err
	}
	deliver := func(job *Job, ticket int, err error) bool {
		outlet.L.Lock()
		defer outlet.L.Unlock()
		for finished != ticket {
			outlet.Wait()
		}
		if failure == nil {
			if failure = err; err == nil {
				failure = consume(job)
			}
		}
		finished++
		outlet.Broadcast()
		return failure == nil
	}
	run(Workers(), func() {
		for job := new(Job); ; {
			ticket, ok, err := take(job)
			if !ok {
				return
			}
			if err == nil {
				err = work(job)
			}
			if !deliver(job, ticket, err) {
				return
			}
		}
	})
	return failure
}
