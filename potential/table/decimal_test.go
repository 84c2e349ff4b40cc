package table

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

// checkScan compares whatever scanDecimal takes of text with strconv, and returns its
// length. The digits beyond the end of the slice must not count.
func checkScan(t *testing.T, text string) int {
	x, n := scanDecimal([]byte(text + "77777777")[:len(text)], '.')
	if want, err := strconv.ParseFloat(text[:n], 64); n > 0 && (err != nil || math.Float64bits(x) != math.Float64bits(want)) {
		t.Fatalf("%q of %q: got %v, want %v, %v", text[:n], text, x, want, err)
	}
	return n
}

func TestScanDecimal(t *testing.T) {
	for text, want := range map[string]int{
		"0": 1, "-0.0": 4, "12,5": 2, "1.25,5": 4, "1.5e-07,": 7, "1.500E+02": 9, "1.5e": 3, "1.5\xb9": 3, "1.5:": 3, "1.5/": 3,
		"9007199254740993": 16, "9007199254740995": 16, "4503599627370496.5": 18, "4503599627370496.501": 20, // ties, and just above
		"9999999999999999999": 19, "0.00012345678901234567": 22, "0.000000000000000000000000000": 29,
		"": 0, "-": 0, "1.": 0, "1e+02": 0, "1e-28": 0, "18446744073709551617": 0, "1.8446744073709551617": 0,
	} {
		if n := checkScan(t, text); n != want {
			t.Errorf("took %d bytes of %q, want %d", n, text, want)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		x := random.NormFloat64() * math.Pow10(random.IntN(34)-14)
		checkScan(t, strconv.FormatFloat(x, "ef"[random.IntN(2)], random.IntN(24)-1, 64))
	}
}
