package main

import "github.com/sbridge/sbridge/potential/fit"

// A partReport is a [fit.Part]: a cluster of the side whose proportions may change.
type partReport struct {
	Center []float64 `json:"center"`
	Share  float64   `json:"share"`
	Growth float64   `json:"growth"`
}

func newPartReports(parts []fit.Part) (reports []partReport) {
	for _, part := range parts {
		reports = append(reports, partReport(part))
	}
	return reports
}

// addParts lists how much each part of the population grew or shrank.
func addParts(l *lines, label string, parts []partReport) {
	for _, part := range parts {
		l.add(label, "× %-5.3g for the %.0f%% of rows around (%s)", part.Growth, 100*part.Share, firstOf(4, "%.3g", part.Center))
		label = ""
	}
}
