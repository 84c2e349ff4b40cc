package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sbridge/sbridge/linalg"
)

// A scoreLog is the output of score. Its dates and suspects are text, which a table does not keep.
type scoreLog struct {
	times, values []float64      // of the rows that have a score
	hasTail       bool           // the values are tails, and not log-densities
	timeName      string         // of the column, or "row"
	dates         bool           // the times are seconds since 1970
	skipped       int            // rows with no score or no time
	suspects      map[string]int // how many alarms name each column
}

func (p *preview) holdsScores() bool {
	names := slices.Concat(p.seen.Names, p.seen.Carried)
	return slices.Contains(names, "log_density") && slices.Contains(names, "error")
}

// readScores takes its times from the named column, or else from one that looks like a time.
func (p *preview) readScores(timeName string, below float64) (*scoreLog, error) {
	reader := csv.NewReader(p.whole)
	header, err := reader.Read()
	value := slices.Index(header, "log_density")
	if err != nil || value < 0 {
		return nil, fmt.Errorf("%s: scores must be as score writes them, with commas and with the names on the first line", p.seen.Name)
	}
	log, clock, suspect := &scoreLog{timeName: "row", suspects: make(map[string]int)}, -1, slices.Index(header, "suspect")
	if tail := slices.Index(header[value:], "tail"); tail >= 0 {
		value, log.hasTail = value+tail, true
	}
	if timeName != "" {
		picks, err := pickColumns([]string{timeName}, header, len(header), p.seen.Name)
		if err != nil {
			return nil, err
		}
		clock = picks[0]
	}
	for row := 0; ; row++ {
		cells, err := reader.Read()
		if err == io.EOF {
			return log, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", p.seen.Name, err)
		}
		v, err := strconv.ParseFloat(cells[value], 64)
		if err != nil || math.IsNaN(v) {
			log.skipped++
			continue
		}
		if log.times == nil && clock < 0 {
			clock = findClock(header, cells)
		}
		at := float64(row)
		if clock >= 0 {
			var isDate bool
			if at, isDate = parseTime(cells[clock]); log.times == nil {
				log.timeName, log.dates = header[clock], isDate
			}
			if !linalg.Finite(at) || isDate != log.dates {
				log.skipped++
				continue
			}
		}
		if suspect >= 0 && log.hasTail && v < below && cells[suspect] != "" {
			log.suspects[cells[suspect]]++
		}
		log.times, log.values = append(log.times, at), append(log.values, v)
	}
}

// findClock returns the first column of dates, or else of numbers that are named as a time, or else −1.
func findClock(header, cells []string) int {
	if j := slices.IndexFunc(cells, func(cell string) bool { _, isDate := parseTime(cell); return isDate }); j >= 0 {
		return j
	}
	for j, name := range header {
		if at, _ := parseTime(cells[j]); linalg.Finite(at) && slices.Contains([]string{"row", "time", "timestamp", "t"}, strings.ToLower(name)) {
			return j
		}
	}
	return -1
}

// dateLayouts have the year first, since 01/02/2024 has two readings.
var dateLayouts = []string{time.DateTime, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04", time.DateOnly}

// parseTime reads a number, or a date as seconds since 1970. Anything else is NaN.
func parseTime(cell string) (at float64, isDate bool) {
	cell = strings.TrimSpace(cell)
	if x, err := strconv.ParseFloat(cell, 64); err == nil {
		return x, false
	}
	cell = strings.ReplaceAll(strings.Replace(cell, "T", " ", 1), "/", "-")
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, cell); err == nil {
			return float64(t.UnixMicro()) / 1e6, true
		}
	}
	return math.NaN(), false
}
