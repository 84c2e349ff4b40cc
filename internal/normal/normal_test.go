package normal

import (
	"math"
	"testing"
)

func TestKnownValues(t *testing.T) {
	for z, p := range map[float64]float64{0: 0.5, 1.959963984540054: 0.975, -1: 0.15865525393145705, -6: 9.865876450376946e-10} {
		slope := (CDF(z+1e-5) - CDF(z-1e-5)) / 2e-5
		if math.Abs(CDF(z)/p-1) > 1e-12 || math.Abs(Quantile(p)-z) > 1e-7 || math.Abs(Density(z)/slope-1) > 1e-7 {
			t.Errorf("at %v: CDF %v, quantile %v, density %v", z, CDF(z), Quantile(p), Density(z))
		}
	}
}

func TestQuantilesOfAMixture(t *testing.T) {
	one := Mixture{}.Append(2, 3, 4)
	if below, density := one.At(5); math.Abs(below-2*CDF(1)) > 1e-15 || math.Abs(density-Density(1)) > 1e-15 {
		t.Errorf("the mass is %v and the density %v", below, density)
	}
	for _, m := range []Mixture{one, one.Append(1, -1e4, 1e-6).Append(0, 0, 1), one.Append(3, 3.5, 1e-10).Append(0.1, 50, 1e4)} {
		for _, share := range []float64{1e-6, 0.01, 1. / 3, 0.5, 0.9, 1 - 1e-6} {
			if below, _ := m.At(m.Quantile(share * m.Mass)); math.Abs(below/m.Mass-share) > 1e-4*min(share, 1-share) {
				t.Errorf("%v: the quantile of %v has %v below it", m, share, below/m.Mass)
			}
		}
	}
}
