package parallel

import (
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
)

// A trial is a pipeline that squares the numbers below n. Its counters have no lock, so
// that the race detector sees any overlap between calls of produce, or of consume. The
// exception is the one that is read after an error, when produce may still be running.
type trial struct {
	n                      int
	produce, work, consume func(i int) error // optional
	consumed, fresh        int
	produced               atomic.Int64
}

type square struct {
	of, value int
	used      bool
}

func (p *trial) run(t *testing.T) error {
	call := func(hook func(int) error, i int) error {
		if hook == nil {
			return nil
		}
		return hook(i)
	}
	ended := false
	return Pipeline(func(s *square) (bool, error) {
		if ended {
			t.Error("produce was called after its end")
		}
		if !s.used {
			p.fresh++
		}
		*s = square{of: int(p.produced.Add(1)) - 1, used: true}
		err := call(p.produce, s.of)
		ended = s.of == p.n || err != nil
		return s.of < p.n, err
	}, func(s *square) error {
		for range s.of % 5 {
			runtime.Gosched()
		}
		s.value = s.of * s.of
		return call(p.work, s.of)
	}, func(s *square) error {
		if s.of != p.consumed || s.value != s.of*s.of {
			t.Errorf("job %d is %+v", p.consumed, *s)
		}
		p.consumed++
		return call(p.consume, s.of)
	})
}

var errFirst, errLater = errors.New("first"), errors.New("later")

func failAt(place int, err error) func(int) error {
	return func(i int) error {
		if i == place {
			return err
		}
		return nil
	}
}

func TestPipelineKeepsOrderAndReusesJobs(t *testing.T) {
	eachWorkerCount(t, func(t *testing.T) {
		for _, n := range []int{0, 1, 2, 300} {
			p := trial{n: n}
			if err := p.run(t); err != nil || p.consumed != n || p.fresh > Workers() {
				t.Errorf("consumed %d of %d in %d jobs, with error %v", p.consumed, n, p.fresh, err)
			}
		}
	})
}

func TestPipelineStopsAtAnError(t *testing.T) {
	eachWorkerCount(t, func(t *testing.T) {
		for name, c := range map[string]struct {
			*trial
			want int // jobs consumed
		}{
			"produce":            {&trial{n: 300, produce: failAt(20, errFirst)}, 20},
			"produce at once":    {&trial{n: 300, produce: failAt(0, errFirst)}, 0},
			"produce at its end": {&trial{n: 20, produce: failAt(20, errFirst)}, 20},
			"work":               {&trial{n: 300, work: failAt(20, errFirst), produce: failAt(21, errLater)}, 20},
			"consume":            {&trial{n: 300, consume: failAt(20, errFirst), work: failAt(21, errLater)}, 21},
		} {
			err := c.run(t)
			if err != errFirst || c.consumed != c.want || int(c.produced.Load()) > c.want+Workers() {
				t.Errorf("%s: error %v after producing %d and consuming %d, want %d", name, err, c.produced.Load(), c.consumed, c.want)
			}
		}
	})
}

func TestPipelineReturnsTheErrorOfTheEarlierJob(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	if Workers() < 2 {
		t.Skip("this target has one thread")
	}
	overtaken := make(chan struct{})
	p := trial{n: 10, work: func(i int) error {
		if i == 0 {
			<-overtaken
			return errFirst
		}
		close(overtaken)
		return errLater
	}}
	if err := p.run(t); err != errFirst || p.consumed != 0 {
		t.Errorf("error %v after consuming %d", err, p.consumed)
	}
}

func TestAnErrorDoesNotWaitForInput(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	if Workers() < 2 {
		t.Skip("this target has one thread")
	}
	waiting, input := make(chan struct{}), make(chan struct{})
	defer close(input)
	p := trial{n: 10, produce: func(i int) error {
		if i == 1 {
			close(waiting)
			<-input
		}
		return nil
	}, work: func(int) error {
		<-waiting
		return errFirst
	}}
	if err := p.run(t); err != errFirst {
		t.Errorf("error %v", err)
	}
}
