package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sbridge/sbridge/cmd/internal/chart"
)

const (
	defaultAlarmRate = 0.01
	scoreWidth       = 900            // pixels
	scorePeriods     = scoreWidth / 2 // a long log is drawn as one stroke, two pixels wide, for each
	ratePeriods      = 60             // fewer, so that each has enough rows for a rate
	mostScoreDots    = 2000           // more would run together
	tailDepth        = 1e-4           // the axis ends at this multiple of the threshold, so that one tail does not squeeze the rest
	namedSuspects    = 3
)

// drawScores draws the output of score over time, and marks the rows whose tail is below a threshold.
func (p *picture) drawScores(w io.Writer, file *preview, timeName string, below float64) error {
	log, err := file.readScores(timeName, below)
	switch {
	case err != nil:
		return err
	case log.values == nil:
		return fmt.Errorf("%s: no row has both a score and a time, which is a number or a date such as 2024-01-31 12:30", file.seen.Name)
	case p.given["below"] && !log.hasTail:
		return fmt.Errorf("%s: there is no column tail for -below", file.seen.Name)
	case log.skipped > 0:
		p.note("%s: left out %s with no score or no time", file.seen.Name, counted(log.skipped, "row"))
	}
	low, high := chart.Widen(slices.Min(log.times), slices.Max(log.times))
	room := (high - low) / 100
	scores := chart.Chart{Width: scoreWidth, Height: 300, Y: chart.Axis{Label: "log-density"},
		X: chart.Axis{Label: log.timeName, Dates: log.dates, Min: low - room, Max: high + room}}
	figure := chart.Figure{Title: p.title, Subtitle: counted(len(log.values), "row"), Across: 1}
	foot, _ := chart.Bulk(log.values)
	if log.hasTail {
		foot = max(below*tailDepth, min(slices.Min(log.values), below/10))
		scores.Y = chart.Axis{Label: "tail", Log: true, Min: foot / 1.5, Max: 1.5}
	}
	if slices.Min(log.values) < foot {
		scores.Notes = []string{fmt.Sprintf("Scores below %.3g are drawn there.", foot)}
	}
	layer, lowest := log.layer(foot, low, high)
	scores.Layers = []chart.Layer{layer}
	if !log.hasTail {
		figure.Charts = []chart.Chart{scores}
		return figure.WriteSVG(w)
	}

	threshold := chart.Line{Name: fmt.Sprintf("threshold, %g", below), Color: chart.Ink, Dashed: true, X: []float64{low, high}, Y: []float64{below, below}}
	alarms := chart.Points{Name: "alarms", Color: chart.Red, Diameter: 5}
	for i, v := range lowest.Y {
		if v < below {
			alarms.X, alarms.Y = append(alarms.X, lowest.X[i]), append(alarms.Y, v)
		}
	}
	scores.Layers = append(scores.Layers, threshold, alarms)
	figure.Charts = []chart.Chart{scores}
	rate, count := log.alarmRate(below, low, high)
	if len(log.values) > mostScoreDots && count < len(log.values) {
		threshold.Name, threshold.Y = "", []float64{100 * below, 100 * below}
		figure.Charts = append(figure.Charts, chart.Chart{Width: scoreWidth, Height: 110, X: scores.X, Y: chart.Axis{Label: "alarms, % of rows"}, Layers: []chart.Layer{rate, threshold}})
	}
	figure.Subtitle = fmt.Sprintf("%s in %s (%.3g%%)%s", counted(count, "alarm"), figure.Subtitle, 100*float64(count)/float64(len(log.values)), log.mainSuspects())
	return figure.WriteSVG(w)
}

// periods returns the rows in each of n equal periods from low to high.
func (l *scoreLog) periods(n int, low, high float64) [][]int {
	rows := make([][]int, n)
	for i, at := range l.times {
		k := min(int((at-low)/(high-low)*float64(n)), n-1)
		rows[k] = append(rows[k], i)
	}
	return rows
}

// layer returns a dot for each score, or for a long log a stroke from the lowest to the highest of
// each period. lowest has the dots, or the strokes' lower ends. Scores below foot are raised to it.
func (l *scoreLog) layer(foot, low, high float64) (layer chart.Layer, lowest chart.Points) {
	if len(l.values) <= mostScoreDots {
		dots := chart.Points{Name: "rows", Color: chart.Blue, X: l.times}
		for _, v := range l.values {
			dots.Y = append(dots.Y, max(v, foot))
		}
		return dots, dots
	}
	strokes := chart.Line{Name: "rows, from the lowest to the highest of each period", Color: chart.Sky}
	byValue := func(i, j int) int { return cmp.Compare(l.values[i], l.values[j]) }
	for k, rows := range l.periods(scorePeriods, low, high) {
		if rows != nil {
			at := low + (high-low)*(float64(k)+0.5)/scorePeriods
			least, most := max(l.values[slices.MinFunc(rows, byValue)], foot), max(l.values[slices.MaxFunc(rows, byValue)], foot)
			strokes.X, strokes.Y = append(strokes.X, at, at, at), append(strokes.Y, least, most, math.NaN())
			lowest.X, lowest.Y = append(lowest.X, at), append(lowest.Y, least)
		}
	}
	return strokes, lowest
}

// alarmRate returns the percentage of alarms in each period, and their number in all.
func (l *scoreLog) alarmRate(below, low, high float64) (rate chart.Line, total int) {
	rate = chart.Line{Color: chart.Red, Filled: true}
	for k, rows := range l.periods(ratePeriods, low, high) {
		count := 0
		for _, i := range rows {
			if l.values[i] < below {
				count++
			}
		}
		percent, length := 100*float64(count)/float64(max(1, len(rows))), (high-low)/ratePeriods
		rate.X, rate.Y = append(rate.X, low+float64(k)*length, low+float64(k+1)*length), append(rate.Y, percent, percent)
		total += count
	}
	return rate, total
}

// mainSuspects returns a clause that lists the columns that the alarms name most, if they name any.
func (l *scoreLog) mainSuspects() string {
	if len(l.suspects) == 0 {
		return ""
	}
	names := slices.SortedFunc(maps.Keys(l.suspects), func(a, b string) int { return cmp.Or(l.suspects[b]-l.suspects[a], cmp.Compare(a, b)) })
	names = names[:min(len(names), namedSuspects)]
	for i, name := range names {
		names[i] = fmt.Sprintf("%s (%d)", name, l.suspects[name])
	}
	return "; most often to blame: " + strings.Join(names, ", ")
}
