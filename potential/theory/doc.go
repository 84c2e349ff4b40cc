// Package theory says how much data a Schrödinger bridge needs, by the theorem of Puchkin
// et al., "Sample complexity of Schrödinger potential estimation", and by experiment.
//
// [Assess] checks the theorem's assumptions on a model and its data, and evaluates its
// rate Υ(n, δ). The theorem hides an unknown constant, so Υ is a rate and never a
// certificate. Three studies measure what happens in real fits: [StudyRate] on a known
// truth, [StudyTable] on a table, and [StudyHorizon] between the paper's two estimators.
//
// A figure that is undefined is NaN. No result depends on the number of threads. The
// notation is that of package potential, and docs/theory.md has the derivations.
package theory
