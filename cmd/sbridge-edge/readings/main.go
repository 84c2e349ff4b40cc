// Readings writes the synthetic readings that sbridge-edge was fitted to: those of a
// machine with eight sensors and four switches, and so with sixteen operating states.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"math/bits"
	"os"

	"github.com/sbridge/sbridge/rng"
)

// A sensor reads its base, plus a step for each of its switches that is on, plus normal noise.
var sensors = []struct {
	base, step, noise float64
	switches          uint
}{
	{40, 12, 1.5, 0b0001},    // motor, °C
	{35, 6, 1, 0b0011},       // bearing, °C
	{2, 1.5, 0.15, 0b0010},   // inlet, bar
	{4, 2, 0.3, 0b0110},      // outlet, bar
	{80, 40, 4, 0b0100},      // flow, l/min
	{1, 0.8, 0.12, 0b1100},   // vibration, mm/s
	{1450, 1450, 60, 0b1000}, // shaft, rpm
	{8, 3, 0.5, 0b1111},      // current, A
}

func main() {
	n := flag.Int("n", 20000, "write `N` readings")
	seed := flag.Uint64("seed", 1, "seed the random numbers with `N`")
	flag.Parse()
	random, out := rng.New(*seed).Rand(), bufio.NewWriter(os.Stdout)
	fmt.Fprintln(out, "motor,bearing,inlet,outlet,flow,vibration,shaft,current")
	for range *n {
		state, separator := random.UintN(16), ""
		for _, s := range sensors {
			on := bits.OnesCount(state & s.switches)
			fmt.Fprintf(out, "%s%.2f", separator, s.base+s.step*float64(on)+s.noise*random.NormFloat64())
			separator = ","
		}
		fmt.Fprintln(out)
	}
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}
