// Package option holds the words that the command and the JavaScript library share: the
// names of the values of their options, and the advice that points to an option.
package option

import (
	"slices"
	"strings"

	"github.com/sbridge/sbridge/potential/distance"
	"github.com/sbridge/sbridge/potential/fit"
	"github.com/sbridge/sbridge/potential/table"
)

// Names has the name of each value of an option, at that value's index. An empty name
// stands for a default that cannot be asked for.
type Names[T ~int] []string

// A Method is a way to simulate paths.
type Method int

// The methods.
const (
	Euler Method = iota
	Exact
)

// The names of each option's values.
var (
	Covariances = Names[fit.Covariance]{fit.Diagonal: "diag", fit.Full: "full"}
	Scalings    = Names[fit.Scaling]{fit.ScaleColumns: "columns", fit.ScaleUniform: "uniform", fit.ScaleNone: "none"}
	Objectives  = Names[fit.Objective]{fit.Likelihood: "likelihood", fit.Stationary: "stationary", fit.Coupling: "coupling"}
	Optimizers  = Names[fit.Optimizer]{fit.LBFGS: "lbfgs", fit.NelderMead: "nelder-mead"}
	Relaxations = Names[fit.Relax]{fit.RelaxSource: "source", fit.RelaxTarget: "target"}
	Methods     = Names[Method]{Euler: "euler", Exact: "exact"}
	Formats     = Names[table.Format]{table.CSV: "csv", table.NPY: "npy"}

	DistanceScalings = Names[distance.Scaling]{distance.ScaleColumns: "columns", distance.ScaleNone: "none"}
)

// Find returns the value that has a name.
func (n Names[T]) Find(name string) (value T, ok bool) {
	if i := slices.Index(n, name); i >= 0 && name != "" {
		return T(i), true
	}
	return 0, false
}

// String lists the names, with commas between them.
func (n Names[T]) String() string { return strings.TrimPrefix(strings.Join(n, ", "), ", ") }
