package fit

import (
	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/potential"
	"github.com/sbridge/sbridge/potential/fit/internal/framing"
)

// Limits on a fit, far above real use.
const (
	MaxComponents = 4096
	MaxColumns    = 1 << 20
	MaxFullDim    = 2048 // the most coordinates with full covariances
)

// A Table is a sample. The fit reads it in place, and does not change it.
type Table struct {
	Rows    []float64 // one row after another; NaN is a gap
	Width   int
	Weights []float64 // optional: one for each row, where 3 counts as three copies and 0 as none
	Columns []string  // optional: names, for messages and for the model

	// Levels is optional. For each column that is a category of text it has the names of the
	// levels, whose numbers the rows hold, and for any other column it has nil.
	Levels [][]string
}

// A Covariance is a shape for the components.
type Covariance int

const (
	ChooseCovariance Covariance = iota
	Diagonal
	Full
)

// A Scaling says how rows become the coordinates of the process.
type Scaling int

const (
	ScaleColumns Scaling = iota // centre, and divide each column by its standard deviation
	ScaleUniform                // centre, and divide all columns by one number
	ScaleNone                   // use the data's own units
)

// An Objective is what a fit minimises.
type Objective int

const (
	DefaultObjective Objective = iota // Likelihood for one table, and Coupling for two
	Likelihood                        // −mean log ρ_T(Y): the paper's exact minimiser ψ̂
	Stationary                        // the paper's approximate minimiser ψ̃, under 𝒯_∞ψ = 0
	Coupling                          // mean log c(u(X)) − mean log v(Y)
)

func (o Objective) String() string {
	return [...]string{"default", "likelihood", "stationary", "coupling"}[o]
}

// An Optimizer is the method that finishes a fit.
type Optimizer int

const (
	LBFGS      Optimizer = iota
	NelderMead           // for models of at most opt.MaxSimplexDim parameters
)

// A Relax names the side of a bridge whose proportions may change.
type Relax int

const (
	NoRelax     Relax = iota
	RelaxSource       // parts of the source may grow or shrink, and the target is met as it is
	RelaxTarget       // every start keeps its mass, and the end points need not have the target's proportions
)

// Options adjust a fit. The zero value is recommended, and chooses everything from the data.
type Options struct {
	// From is a sample of the starts. Without it they are N(0, I).
	From *Table

	// Via is a sample at the time At·T, where 0 < At < 1. The fit then chooses whichever
	// of Eps and B are not given, and M along with B, so that the bridge passes through it.
	// It needs From.
	Via *Table
	At  float64

	// Relax lets the proportions of one side change, and needs From. Reach is about the scaled
	// distance beyond which that is cheaper than moving rows; 0 means 1.
	Relax Relax
	Reach float64

	// Plain takes every column as real numbers, and refuses gaps. Otherwise the fit finds the
	// kind of each column; see FindsKinds. Categorical lists columns, from 0, whose numbers
	// are to be taken as codes, however many there are.
	Plain       bool
	Categorical []int

	Components int // 0 chooses their number on held-out rows
	Covariance Covariance
	Tail       bool // hold rows out for tail probabilities, even though Components and Covariance leave nothing to choose
	Scaling    Scaling
	PCA        int              // if positive, model only this many principal components
	Frame      *potential.Frame // the coordinates to use, in place of Scaling and PCA

	// The base process, in the scaled coordinates. By default, with one table, b is 1, Σ
	// is wide enough that ψ is bounded above, and T is the shortest that the theorem
	// allows. With two tables b is 0, T is 1, and Σ is a tenth of the variance within clusters.
	B     *float64
	M     []float64     // one level for all coordinates, or one for each; 0 by default
	Eps   float64       // Σ = Eps·I
	Sigma linalg.Square // in place of Eps
	T     float64

	Objective Objective
	Optimizer Optimizer

	// Init is a model of like data to start from. Only its components are taken over:
	// the frame and the process are chosen anew, and so is the size unless it is given.
	Init *potential.Model

	Seed     uint64         // picks the rows that are searched on and held out
	Progress func(Progress) // if set, is called often, by one goroutine at a time
}

// FindsKinds reports whether a fit with these options finds the kinds of its columns. That needs
// columns that are scaled one by one and, for one table, the default process and objective.
// One table may then have gaps and levels. Between two, end points keep the target's bounds,
// steps and spikes.
func (o *Options) FindsKinds() bool {
	if o.Plain || o.Scaling != ScaleColumns || o.PCA > 0 {
		return false
	}
	byHand := o.B != nil || o.M != nil || o.Eps != 0 || o.Sigma.N > 0 || o.T != 0 || o.Objective != DefaultObjective || o.Optimizer != LBFGS
	return o.From != nil || !byHand && o.Frame == nil && (o.Init == nil || o.Init.Kinds() != nil)
}

// Progress describes what a fit is doing.
type Progress struct {
	Stage      string // "filling", "searching", "tuning" or "finishing"
	Components int
	Loss       float64 // comparable only within one stage
}

// A Result is a fitted model, whose Fit field has the loss and why the optimiser
// stopped, and what else a user should know of the fit.
type Result struct {
	Model *potential.Model

	Wild, WildSource  []int     // rows of the target and the source that were too far out to use
	GapRows, GapCells int       // the rows of the target that have gaps, and their number
	Noise             []float64 // for two tables: the standard deviation that a draw adds to each column
	Mismatch          float64   // for two tables: the energy distance from the moved source to the target, in noise floors
	Parts             []Part    // with Relax: the main clusters of that side, from the one that grew most
	ViaDistance       float64   // with Via: the energy distance to it, in the scaled coordinates
	Notes             []potential.Note
}

// A Part is a cluster of the relaxed side of a bridge.
type Part struct {
	Center []float64 // its mean row
	Share  float64   // of that side's rows
	Growth float64   // its share of the target over its share of the source
}

// The kinds of note that a fit makes.
const (
	ConstantColumns     = framing.ConstantColumns     // some columns have one value
	LinearRelation      = framing.LinearRelation      // some columns follow from others
	PrincipalComponents = framing.PrincipalComponents // how much of the variance they hold

	ErrorCodes         potential.NoteKind = "error-codes"           // a column has a frequent value far from all others
	SampledRows        potential.NoteKind = "sampled-rows"          // a long table with kinds was fitted on a part of its rows
	DependentRows      potential.NoteKind = "dependent-rows"        // neighbouring rows are alike, so runs of them were held out
	FewerComponents    potential.NoteKind = "fewer-components"      // the rows do not bear as many as were asked for
	ObjectiveChanged   potential.NoteKind = "objective-changed"     // the likelihood was out of reach
	NotConverged       potential.NoteKind = "not-converged"         // an optimiser stopped early
	MissesTarget       potential.NoteKind = "misses-target"         // the moved source is unlike the target
	HeavyHeldOutLosses potential.NoteKind = "heavy-held-out-losses" // a few rows make most of the held-out loss
)
