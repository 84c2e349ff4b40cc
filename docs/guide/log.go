package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

// writeLogs writes the log of a pump, with a row every ten minutes: eight healthy weeks, and then one with faults.
func writeLogs(random *rand.Rand) error {
	start, water, speed := time.Date(2025, time.January, 6, 0, 0, 0, 0, time.UTC), 0.0, 0
	var past, week strings.Builder
	for _, text := range []*strings.Builder{&past, &week} {
		text.WriteString("time,speed,flow,pressure,current,temperature\n")
	}
	for step := range 9 * 7 * 24 * 6 {
		text, day := &week, float64(step)/(24*6)-8*7 // 0 as the last week begins
		if day < 0 {
			text = &past
		}
		if random.IntN(12) == 0 {
			speed = random.IntN(len(usual))
		}
		water = 0.98*water + 0.2*random.NormFloat64() // its warmth changes slowly
		flow := usual[speed] + 4*random.NormFloat64()
		pressure := 5.5 - flow*flow/2000 + 0.1*random.NormFloat64()
		current := 4 + flow/10 + 0.2*random.NormFloat64()
		temperature := 25 + flow/4 + water + 0.5*random.NormFloat64()
		switch {
		case day >= 1.25 && day < 1.5: // a leak
			pressure -= 0.8
		case day >= 3 && day < 4: // a dead sensor
			flow = math.NaN()
		case day >= 5: // a bearing that wears
			temperature += 5 * (day - 5)
		}
		fmt.Fprintf(text, "%s,%s", start.Add(time.Duration(step)*10*time.Minute).Format("2006-01-02 15:04"), []string{"low", "medium", "high"}[speed])
		for _, cell := range []float64{flow, pressure, current, temperature} {
			if text.WriteByte(','); random.IntN(50) > 0 && !math.IsNaN(cell) { // one cell in 50 is lost
				fmt.Fprintf(text, "%.2f", cell)
			}
		}
		text.WriteByte('\n')
	}
	return errors.Join(write("past.csv", past.String()), write("week.csv", week.String()))
}
