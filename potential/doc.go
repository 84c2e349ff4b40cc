// Package potential holds a Schrödinger bridge whose potential is a Gaussian mixture,
// and uses it to generate, transport, simulate and score rows of data.
//
// A [Model] is what most programs want: package fit learns one, and package modelfile
// saves and loads it. It is a [Bridge], which has the mathematics, seen through a
// [Frame], which has the data's units.
//
// A model of a real table also has a [Kind] for each column: a category, whole numbers, a
// bounded or skewed amount. Kinds are one layer around the same mixture. In a row a gap is
// NaN, and a category of text is the number of its level.
//
// # Conventions
//
// Rows are held one after another in a plain []float64. Results go to a first
// argument dst, which must have the right length and must not overlap the input.
// Inputs are never changed. Large calls use every processor, and no result depends on
// how many there are. Models and bridges are safe for concurrent use.
//
// # Notation
//
// The base process, of package ou, has the rate b, the level m, the noise Σ, the
// horizon T, the decay a(t) and the spread τ(t). With the mixture
// v(y) = Σₖ αₖ N(y; rₖ, Cₖ), the log-potential is
//
//	ψ(y) = ½ (y − m)ᵀ(τ(T)Σ)⁻¹(y − m) + log v(y),
//
// and 𝒯ₜg(x) is the mean of g at time t of the base process started at x. The bridge
// follows the drift b(m − x) + Σ∇log 𝒯_{T−t}[e^ψ](x). A start x acts on the end point
// y only through its tilt u = G(x − m), where G = a(T)(τ(T)Σ)⁻¹ is the gain:
//
//	π(y | x) = v(y) e^(u·y) / c(u),  c(u) = Σₖ αₖ exp(u·rₖ + ½ uᵀCₖu).
package potential
