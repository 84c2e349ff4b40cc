package theory

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/rng"
)

func withinFactor(t *testing.T, what string, got, want, factor float64) {
	t.Helper()
	if !(got <= want*factor && got >= want/factor) {
		t.Errorf("%s is %.3g, which is not within a factor of %g of %.3g", what, got, factor, want)
	}
}

// normal returns a model whose law is N(mean, variance), at a horizon that forgets the start.
func normal(mean, variance float64) *potential.Model {
	v := potential.Mixture{{Mean: []float64{mean}, Covariance: linalg.Scalar(1, variance)}}
	return inOwnCoordinates(must(potential.NewBridge(ou.Isotropic(1, 1, 0, 4, 40), v)))
}

func TestProbeMeasuresSmallAndLargeKL(t *testing.T) {
	estimator := must(newKLEstimator(normal(0, 1), rng.New(1)))
	for _, q := range [][2]float64{{1e-4, 1}, {0.01, 1.02}, {1, 0.5}, {0, 100}, {30, 1}} {
		mean, variance := q[0], q[1]
		withinFactor(t, "the KL", must(estimator.kl(normal(mean, variance))), (math.Log(variance)+(1+mean*mean)/variance-1)/2, 1.05)
	}
}

func TestRateInsideTheClass(t *testing.T) {
	expect.Long(t)
	calls := 0
	r := must(StudyRate(t.Context(), Truth(), RateOptions{Sizes: []int{250, 2000, 16000}, Repeats: 8, Progress: func(_, _ int) { calls++ }}))
	if r.D != 24 || !r.Inside || calls != 24 || !(r.Interval[0] < r.Slope && r.Slope < r.Interval[1] && r.Interval[1]-r.Interval[0] < 0.3) {
		t.Errorf("after %d fits: %+v", calls, r)
	}
	expect.Value(t, "the slope", r.Slope, -1, 0.15)
	for i, n := range r.Sizes {
		withinFactor(t, "the mean KL", r.KL[i], TypicalKL(r.D, n), 1.5)
		if r.Upper[i] <= r.KL[i] {
			t.Errorf("at %d rows the upper quantile %g is below the mean %g", n, r.Upper[i], r.KL[i])
		}
	}
}

// A Gaussian with the correlation ρ is −½ log(1 − ρ²) from the nearest diagonal one.
func TestRateOutsideTheClassLevelsOff(t *testing.T) {
	r := must(StudyRate(t.Context(), OutsideTruth(), RateOptions{Sizes: []int{8000, 16000}, Repeats: 2, Covariance: fit.Diagonal}))
	withinFactor(t, "the approximation error", r.KL[1]-TypicalKL(r.D, 16000), -0.25*math.Log(1-0.3*0.3)/2, 1.25)
	if r.Inside || r.Slope < -0.4 {
		t.Errorf("the KL does not level off: %+v", r)
	}
}

func TestApproximateMinimiserNearsTheExactOne(t *testing.T) {
	expect.Long(t)
	a := must(StudyHorizon(t.Context(), normal(0.3, 0.2), 1, nil))
	expect.Value(t, "the slope", a.Slope, -1, 0.2)
	if last := len(a.KL) - 1; a.Notes != nil || !(a.KL[last] < 1e-4*a.KL[0]) {
		t.Errorf("the laws do not meet: %+v", a)
	}
}

func TestPredictedGainIsMeasured(t *testing.T) {
	expect.Long(t)
	for name, c := range map[string]struct {
		law  law
		n, d int
	}{"inside the class": {chained, 300, 8}, "outside it": {skewed, 300, 2}} {
		all, fresh := c.law.table(10*c.n, c.d, 1), c.law.table(20_000, c.d, 2)
		tenth := fit.Table{Rows: all.Rows[:c.n*c.d], Width: c.d}
		loss := func(table fit.Table) float64 {
			score, _ := meanOf(must(logDensities(must(learn(t.Context(), table.Rows, c.d, fit.Options{})), fresh.Rows)))
			return -score
		}
		curve, before := must(StudyTable(t.Context(), tenth, fit.Options{}, nil)), loss(tenth)
		withinFactor(t, name+", the predicted gain", curve.Gain(10), before-loss(all), 2)
		expect.Value(t, name+", the last loss", curve.Loss[len(curve.Loss)-1], before, 4*curve.LevelError)
		if !slices.Equal(curve.Sizes, []int{30, 60, 120, 240}) || slices.Min(curve.Error) <= 0 || curve.Fragile {
			t.Errorf("%s: %+v", name, curve)
		}
	}
}

func TestOneStrayRowMakesACurveFragile(t *testing.T) {
	if curve := must(StudyTable(t.Context(), shifted(1000, 40).table(200, 1, 1), fit.Options{Components: 1}, nil)); !curve.Fragile {
		t.Errorf("the curve is %+v", curve)
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	run := func(threads int) []any {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		return []any{
			must(StudyRate(t.Context(), normal(0, 1), RateOptions{Sizes: []int{50, 100}, Repeats: 2})),
			must(StudyTable(t.Context(), shifted(1000, 1e9).table(103, 2, 1), fit.Options{Components: 2}, nil)),
		}
	}
	if one, four := run(1), run(4); !reflect.DeepEqual(one, four) {
		t.Errorf("one thread gives %+v and %+v, and four give %+v and %+v", one[0], one[1], four[0], four[1])
	}
}

func TestStudiesRefuse(t *testing.T) {
	for _, o := range []RateOptions{{Repeats: 1}, {Sizes: []int{100}}, {Sizes: []int{100, 100}}, {Sizes: []int{200, 100}}, {Sizes: []int{3, 4}}, {Sizes: []int{100, 1 << 30}}} {
		if _, err := StudyRate(t.Context(), Truth(), o); err == nil {
			t.Errorf("%+v is accepted", o)
		}
	}
	weighted := gaussian.table(100, 1, 1)
	weighted.Weights = linalg.Scalar(100, 1).Data
	for _, table := range []fit.Table{gaussian.table(99, 1, 1), weighted, {Rows: make([]float64, 100), Width: 1}} {
		if _, err := StudyTable(t.Context(), table, fit.Options{}, nil); err == nil {
			t.Errorf("a table of %d rows is accepted", len(table.Rows))
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := StudyRate(ctx, Truth(), RateOptions{Progress: func(_, _ int) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled study gives the error %v", err)
	}
}
