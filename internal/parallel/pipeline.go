package parallel

import "sync"

// Pipeline streams jobs through three stages. Calls of produce, which reports false
// when there is no more to do, come one at a time. Calls of work overlap. Calls of
// consume come one at a time, in the order of production. Each worker reuses one job,
// which starts as the zero value, so its buffers stay in that processor's cache.
//
// A call of produce may wait for input as long as it likes: it holds up neither the jobs
// before it nor their errors. Pipeline stops at the first error in the order of
// production, and returns it. One call of produce may then still be running, so after
// an error the caller must leave alone what produce uses.
func Pipeline[Job any](produce func(*Job) (bool, error), work, consume func(*Job) error) error {
	var (
		intake sync.Mutex // guards produce
		q      = queue{done: make(chan struct{})}
	)
	q.turn.L = &q.mutex
	take := func(job *Job) (ticket int, ok bool, err error) {
		intake.Lock()
		defer intake.Unlock()
		if q.isClosed() {
			return 0, false, nil
		}
		more, err := produce(job)
		if more || err != nil {
			ticket, ok = q.join()
		}
		if !more || err != nil {
			q.close()
		}
		return ticket, ok, err
	}
	var failure error // belongs to the job whose turn it is
	for range Workers() {
		go func() {
			for job := new(Job); ; {
				ticket, ok, err := take(job)
				if !ok {
					return
				}
				if err == nil {
					err = work(job)
				}
				q.waitForTurn(ticket)
				if failure == nil && err == nil {
					err = consume(job)
				}
				if failure == nil && err != nil {
					failure = err
					q.close()
				}
				q.leave()
			}
		}()
	}
	<-q.done
	return failure
}

// A queue gives turns in the order in which it was joined.
type queue struct {
	mutex        sync.Mutex
	turn         sync.Cond
	joined, left int
	closed       bool
	done         chan struct{} // closed once the queue is closed and empty
}

// join returns the next place, or false if the queue is closed.
func (q *queue) join() (ticket int, ok bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.closed {
		return 0, false
	}
	q.joined++
	return q.joined - 1, true
}

func (q *queue) waitForTurn(ticket int) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for q.left != ticket {
		q.turn.Wait()
	}
}

// leave ends the current turn.
func (q *queue) leave() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.left++
	q.turn.Broadcast()
	if q.closed && q.left == q.joined {
		close(q.done)
	}
}

// close lets no more join. It may be called again.
func (q *queue) close() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if !q.closed && q.left == q.joined {
		close(q.done)
	}
	q.closed = true
}

func (q *queue) isClosed() bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.closed
}
