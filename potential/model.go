package potential

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/sbridge/sbridge/internal/block"
	"github.com/sbridge/sbridge/internal/parallel"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/rng"
)

// A Source says where a model's paths begin.
type Source int

const (
	NormalStart  Source = iota // at N(0, I), in the bridge's coordinates
	SampledStart               // at rows that the caller brings
)

// ErrNoLaw reports a call that needs the law of a model's end point, when the model has a sampled start.
var ErrNoLaw = errors.New("the model was fitted between two tables, so it has no law of its own and needs starting rows")

// A Model is a bridge in the data's units. With a diagonal Σ and diagonal components,
// and once it has been called, Transport, Mean, Drift or a long-horizon Score of one row
// allocates nothing.
type Model struct {
	Columns []string // the names of the columns, if they have any
	Shape   []int    // the shape of one row, if rows are images
	Missing []string // the codes that stood for gaps in the fitted table, for whoever reads the next one
	Fit     *Record  // how the model was fitted, if that is known

	frame  frameView
	bridge *Bridge
	source Source
	limit  float64 // the largest entry of a row whose squares cannot overflow on the way

	fingerprint func() uint64 // nil for common noise

	width  int
	kinds  []Kind // nil if every column is plain
	latent bool
	law    func() (*rowLaw, error)
}

// NewModel returns the model of a bridge seen through a frame, which it keeps.
func NewModel(frame Frame, bridge *Bridge, source Source) (*Model, error) {
	if err := frame.Validate(); err != nil {
		return nil, err
	}
	if source != NormalStart && source != SampledStart {
		return nil, fmt.Errorf("the source is %d, which is neither NormalStart nor SampledStart", source)
	}
	if frame.Dim() != bridge.Dim() {
		return nil, fmt.Errorf("the frame has %d coordinates and the process has %d", frame.Dim(), bridge.Dim())
	}
	limit := min(1e150, 1e120*slices.Min(frame.Scale)/max(1, bridge.gain.Trace()))
	m := &Model{frame: frame.view(), bridge: bridge, source: source, limit: limit}
	m.fingerprint = sync.OnceValue(m.newFingerprint)
	return m.with(nil, false), nil
}

// Width returns the number of columns in a row.
func (m *Model) Width() int { return m.width }

// Frame returns the model's frame, whose slices must not be changed. That of a latent model takes
// the rows that Encode gives.
func (m *Model) Frame() Frame { return m.frame.Frame }

// Bridge returns the model's bridge.
func (m *Model) Bridge() *Bridge { return m.bridge }

// Source returns where the model's paths begin.
func (m *Model) Source() Source { return m.source }

// A RowError reports a row that cannot be used. Row and Column count from 0, and
// Column is −1 if no one entry is at fault.
type RowError struct {
	Row, Column int
	Problem     string
}

func (e *RowError) Error() string {
	if e.Column < 0 {
		return fmt.Sprintf("row %d: %s", e.Row+1, e.Problem)
	}
	return fmt.Sprintf("row %d, column %d: %s", e.Row+1, e.Column+1, e.Problem)
}

// A job holds the arguments of one call, or the part of them that one block serves.
type job struct {
	n            int
	dst          []float64
	scores       []Score
	ends, from   []float64 // input rows: end points, and starts
	explanations []Explanation
	stream       rng.Stream
	time         float64
	plan         *plan
	law          *rowLaw // set if the ends may have gaps
}

// A step does the work of a job that fits in one block.
type step func(m *Model, j job, arena *block.Arena)

// run does a job in blocks of the given width, or of the usual one if that is 0.
func (m *Model) run(j *job, width int, do step) error {
	if width == 0 {
		width = m.bridge.joint.Width(len(m.bridge.mixture))
	}
	switch {
	case j.n == 0:
		return nil
	case j.n <= width:
		return m.runBlock(j, 0, do)
	}
	return m.runBlocks(*j, width, do)
}

// runBlocks is apart from run so that a single row does not pay for its closure.
func (m *Model) runBlocks(j job, width int, do step) error {
	var guard sync.Mutex
	var failure error
	failedAt := j.n
	parallel.Ranges(j.n, width, func(lo, hi int) {
		part := j
		part.n, part.stream = hi-lo, j.stream.Skip(uint64(lo))
		part.dst, part.scores = share(j.dst, lo, hi, j.n), share(j.scores, lo, hi, j.n)
		part.explanations = share(j.explanations, lo, hi, j.n)
		part.ends, part.from = share(j.ends, lo, hi, j.n), share(j.from, lo, hi, j.n)
		if err := m.runBlock(&part, lo, do); err != nil {
			guard.Lock()
			defer guard.Unlock()
			if lo < failedAt {
				failure, failedAt = err, lo
			}
		}
	})
	return failure
}

// share returns the part of all, which serves n rows, that serves those from lo up to hi.
func share[T any](all []T, lo, hi, n int) []T { return all[len(all)/n*lo : len(all)/n*hi] }

// runBlock does a job whose first row is row first of the call, and checks what goes in and what comes out.
func (m *Model) runBlock(j *job, first int, do step) error {
	for _, rows := range [...][]float64{j.ends, j.from} {
		i := firstBeyond(rows, m.limit)
		if i >= 0 && (j.law != nil || m.latent) {
			i = slices.IndexFunc(rows, func(v float64) bool { return math.Abs(v) > m.limit })
		}
		if i >= 0 {
			problem := fmt.Sprintf("%g is too large for the model to work with; the limit is ±%.0e", rows[i], m.limit)
			if math.IsNaN(rows[i]) {
				problem = "the value is missing (NaN)"
			}
			return &RowError{first + i/m.Width(), i % m.Width(), problem}
		}
	}
	arena := block.Borrow()
	do(m, *j, arena)
	arena.Return()
	bad := slices.IndexFunc(j.scores, func(s Score) bool { return !linalg.Finite(s.LogDensity) })
	if i := firstBeyond(j.dst, math.MaxFloat64); i >= 0 {
		bad = i / (len(j.dst) / j.n)
	}
	if bad >= 0 {
		return &RowError{first + bad, -1, "the result overflows: the row is too far out for this model, or the steps are too few"}
	}
	return nil
}

// firstBeyond returns the index of the first entry that is NaN or larger in size than limit, or −1.
func firstBeyond(x []float64, limit float64) int {
	if len(x) > 32 && math.Sqrt(linalg.Dot(x, x)) <= limit {
		return -1
	}
	return slices.IndexFunc(x, func(v float64) bool { return !(math.Abs(v) <= limit) })
}

// count returns the number of rows in rows.
func (m *Model) count(rows []float64) int {
	n := len(rows) / m.Width()
	checkLength(len(rows), n*m.Width())
	return n
}

// rows returns some rows as a matrix.
func (m *Model) rows(values []float64) linalg.Matrix { return linalg.View(values, m.Width()) }
