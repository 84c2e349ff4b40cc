package main

import (
	"testing"

	"github.com/sbridge/sbridge/internal/expect"
)

func TestClaimsAboutDriftHold(t *testing.T) {
	expect.Long(t)
	for i, holds := range []func(comparison) bool{
		func(e comparison) bool { return max(e.standardised, e.balanced) < e.uncorrected/10 },
		func(e comparison) bool { return max(e.quantiles, e.balanced) < 0.8*e.standardised },
		func(e comparison) bool { return min(e.standardised, e.quantiles, e.balanced) > e.relaxed+0.3 },
		func(e comparison) bool { return e.relaxed < 0.7*min(e.standardised, e.quantiles, e.balanced) },
	} {
		if e, err := changes[i].errors(); err != nil || !holds(e) {
			t.Errorf("%s: %+v, %v", changes[i].name, e, err)
		}
	}
}
