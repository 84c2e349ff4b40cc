package theory

import (
	"math"

	"github.com/sbridge/sbridge/linalg"
	"github.com/sbridge/sbridge/ou"
	"github.com/sbridge/sbridge/potential"
)

// Truth returns a model to study, which meets every condition of the theorem. It has five
// unequal diagonal components in the plane, and so 24 parameters.
func Truth() *potential.Model { return planar(truthMixture()) }

// OutsideTruth returns [Truth] with one component tilted. No five diagonal components can
// match it, so the KL of their fit levels off.
func OutsideTruth() *potential.Model {
	v := truthMixture()
	v[0].Covariance = v[0].Covariance.Full().AddOuter(0.06, []float64{1, 0}, []float64{0, 1})
	return planar(v)
}

func truthMixture() (v potential.Mixture) {
	for _, c := range []struct{ weight, x, y, varianceX, varianceY float64 }{
		{0.25, 0, 0, 0.10, 0.10},
		{0.20, 1.5, 1.2, 0.06, 0.12},
		{0.20, -1.5, 1.2, 0.12, 0.05},
		{0.15, -1.2, -1.6, 0.05, 0.08},
		{0.20, 0.9, -1.2, 0.09, 0.06},
	} {
		v = append(v, potential.Component{LogWeight: math.Log(c.weight), Mean: []float64{c.x, c.y}, Covariance: linalg.Diagonal([]float64{c.varianceX, c.varianceY})})
	}
	return v
}

func planar(v potential.Mixture) *potential.Model {
	bridge, err := potential.NewBridge(ou.Isotropic(2, 1, 0, 4, 6), v)
	if err != nil {
		panic(err)
	}
	return inOwnCoordinates(bridge)
}
