package chart

import (
	"math"
	"time"
)

const day = 24 * 60 * 60 // seconds

// dateSteps are the round intervals between ticks: some seconds, or else some months.
var dateSteps = []struct {
	seconds, months int
	layout          string
}{
	{1, 0, time.TimeOnly}, {5, 0, time.TimeOnly}, {15, 0, time.TimeOnly},
	{60, 0, "2 Jan 15:04"}, {300, 0, "2 Jan 15:04"}, {900, 0, "2 Jan 15:04"},
	{3600, 0, "2 Jan 15:04"}, {3 * 3600, 0, "2 Jan 15:04"}, {12 * 3600, 0, "2 Jan 15:04"},
	{day, 0, "2 Jan 2006"}, {2 * day, 0, "2 Jan 2006"}, {7 * day, 0, "2 Jan 2006"},
	{0, 1, "Jan 2006"}, {0, 2, "Jan 2006"}, {0, 6, "Jan 2006"},
	{0, 12, "2006"}, {0, 60, "2006"}, {0, 240, "2006"}, {0, 1200, "2006"}, {0, 24_000, "2006"},
}

// dateTicks returns as many round times as have room for their labels.
func (s scale) dateTicks() (ticks []tick) {
	for _, step := range dateSteps {
		pixels := s.length() * (float64(step.seconds) + float64(step.months)*30*day) / (s.high - s.low)
		if pixels < textWidth(step.layout, tickSize)+14 {
			continue
		}
		t := time.Unix(int64(math.Floor(s.low)), 0).UTC().Truncate(time.Duration(step.seconds) * time.Second)
		if step.months > 0 {
			months := (12*t.Year() + int(t.Month()) - 1) / step.months * step.months
			t = time.Date(0, time.Month(months+1), 1, 0, 0, 0, 0, time.UTC)
		}
		for ; float64(t.Unix()) <= s.high; t = t.AddDate(0, step.months, 0).Add(time.Duration(step.seconds) * time.Second) {
			if at := float64(t.Unix()); at >= s.low {
				ticks = append(ticks, tick{s.pixel(at), t.Format(step.layout)})
			}
		}
		break
	}
	return ticks
}
