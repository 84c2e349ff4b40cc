package potential

// Multiple returns the multiple of Step that is nearest to x, or x if there is no step.
func (k *Kind) Multiple(x float64) float64 { return k.multiple(x) }

// Clamp returns the value within Low and High that is nearest to x.
func (k *Kind) Clamp(x float64) float64 {
	low, high := k.bounds()
	return min(max(x, low), high)
}
