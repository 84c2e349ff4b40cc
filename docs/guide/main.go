// Guide writes the simulated tables of docs/guides.md into sbridge-demo, and then prints
// that page's comparison of four ways to correct a drifted sensor.
package main

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sbridge/sbridge/rng"
)

const (
	folder = "sbridge-demo"
	count  = 5000 // rows in a table
)

func main() {
	if err := writeTables(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%-20s %12s %16s %10s %9s %8s\n", "error in bar", "uncorrected", "re-standardised", "quantiles", "balanced", "relaxed")
	for _, c := range changes {
		e, err := c.errors()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%-20s %12.3f %16.3f %10.3f %9.3f %8.3f\n", c.name, e.uncorrected, e.standardised, e.quantiles, e.balanced, e.relaxed)
	}
}

func writeTables() error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	random := rng.New(1).Rand()
	for _, t := range []struct {
		name string
		rows []float64
	}{
		{"healthy.csv", pump(usual, random)},
		{"today.csv", pump(usual, random)},
		{"drifted.csv", misread(pump(busy, random), curved)},
	} {
		var text strings.Builder
		fmt.Fprintln(&text, "flow,pressure")
		for row := range slices.Chunk(t.rows, 2) {
			fmt.Fprintf(&text, "%.3f,%.3f\n", row[0], row[1])
		}
		if err := os.WriteFile(filepath.Join(folder, t.name), []byte(text.String()), 0o666); err != nil {
			return err
		}
	}
	return errors.Join(writeLogs(rng.New(3).Rand()), writeCourse(random))
}

// A duty lists the settings of a pump, in litres a minute, each as often as it is used.
type duty []float64

var usual, busy = duty{20, 50, 80}, duty{20, 50, 50, 80, 80, 80}

// pump returns rows of flow and pressure. The pressure falls as the flow rises.
func pump(settings duty, random *rand.Rand) (rows []float64) {
	for range count {
		flow := settings[random.IntN(len(settings))] + 6*random.NormFloat64()
		rows = append(rows, flow, 5.5-flow*flow/2000+0.1*random.NormFloat64())
	}
	return rows
}
